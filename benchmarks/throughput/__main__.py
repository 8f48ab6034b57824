"""`make bench`. The last line is JSON, with messages per CPU second under `weekcast`, `textbook` and `quix`."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import click

from benchmarks.throughput import platforms
from benchmarks.throughput.ours import FIRST_WEEK, Deployment, megabytes, seconds_until_ready
from benchmarks.throughput.posts import CONCEPTS, Sent, simulate_posts
from tools.kafka import Broker
from tools.processes import wait_for

_PEERS = Path(__file__).with_name("peers")
_ENVIRONMENT = Path(__file__).parents[2] / ".bench" / "venv"
_TOLERANCE = 0.05
"""weekcast knows more synonyms than the peers, which occur among the random words, and language ID can err."""

Messages = list[tuple[int, bytes]]


def install_peers() -> Path:
    python = _ENVIRONMENT / "bin" / "python"
    if not (_ENVIRONMENT / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", _ENVIRONMENT], check=True)
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", _PEERS / "requirements.txt"], check=True)
    return python


def peer_rate(python: Path, name: str, deployment: Deployment, count: int, folder: Path) -> float:
    messages, truth = simulated(count, platforms.jetstream)
    deployment.load(messages)
    command = [python, _PEERS / f"{name}.py", deployment.settings.kafka.brokers, deployment.topic, str(count)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900, check=False)
    if done.returncode:
        raise click.ClickException(f"{name} failed: {done.stderr[-2000:]}")
    report = json.loads(done.stdout.splitlines()[-1])
    check(name, report["counts"], truth)
    return report["rate"]


def check(name: str, counts: dict[str, int], truth: Counter[str]) -> None:
    """Every week's total must be exact, and each concept's close."""
    for signal in ("all", *set(CONCEPTS.values())):
        keys = [key for key in truth if key.endswith(f" {signal}")]
        error = sum(abs(counts.get(key, 0) - truth[key]) for key in keys) / max(1, sum(truth[key] for key in keys))
        if error > (0 if signal == "all" else _TOLERANCE):
            raise click.ClickException(f"{name}: the weekly counts of `{signal}` are off by {error:.2%}")


def check_ours(name: str, counts: Callable[[], dict[str, int]], truth: Counter[str]) -> None:
    """The views follow the counting by some seconds."""
    with suppress(AssertionError):
        wait_for(lambda: all(counts().get(key) == truth[key] for key in truth if key.endswith(" all")))
    check(name, counts(), truth)


@lru_cache(maxsize=1)
def simulated(count: int, platform: Callable[[Sent], bytes]) -> tuple[Messages, Counter[str]]:
    truth = Counter[str]()
    return [(post.number, platform(post)) for post in simulate_posts(count, FIRST_WEEK, truth)], truth


class Figures(dict[str, float]):
    def note(self, name: str, value: float) -> None:
        self[name] = round(value, 1) if value < 1000 else round(value)
        click.echo(f"{name}: {self[name]:,}", err=True)


def measure_headline(figures: Figures, deployment: Callable[[str], Deployment], count: int, folder: Path) -> None:
    python, ours = install_peers(), deployment("ours")
    messages, truth = simulated(count, platforms.jetstream)
    ours.load_history()
    with ours.workers() as workers:
        ours.settle(workers, closed=FIRST_WEEK - 2)
        figures.note("weekcast", ours.rate(workers, messages, closed=FIRST_WEEK))
        check_ours("weekcast", partial(ours.counts, workers[0]), truth)
        figures.note("worker_megabytes", megabytes(workers[0]))
        workers[0].stop()
    figures.note("quix", peer_rate(python, "quix", deployment("quix"), count, folder))
    figures.note("textbook", peer_rate(python, "textbook", deployment("textbook"), count // 40, folder))
    figures.note("times_quix", figures["weekcast"] / figures["quix"])
    figures.note("times_textbook", figures["weekcast"] / figures["textbook"])


def measure_others(figures: Figures, deployment: Callable[[str], Deployment], count: int, folder: Path) -> None:
    """No model runs in these. Each input is sent in two parts, of which the first loads what it needs."""
    for fault in ("seconds_to_restart", "seconds_to_recover_from_kill"):
        with deployment("ours").workers() as (worker,):
            figures.note(fault, seconds_until_ready(worker))
    views = Counter[str]()
    hits = list(enumerate(platforms.single_hits(count, FIRST_WEEK, views)))
    for name, workers, source, (messages, truth) in (
        ("pageviews", 1, "pageview", (hits, views)),
        ("twitter", 1, "post", simulated(count, platforms.twitter)),
        ("mastodon", 1, "post", simulated(count, platforms.mastodon)),
        ("two_workers", 2, "post", simulated(count, platforms.jetstream)),
    ):
        with (own := deployment(name)).workers(workers) as started:
            own.rate(started, messages[: count // 10])
            figures.note(name, own.rate(started, messages[count // 10 :]))
            check_ours(name, partial(own.counts, started[0], source), truth)
    (path := folder / "posts.jsonl").write_bytes(b"\n".join(message for _, message in messages))
    figures.note("send", deployment("send").send_rate(path, count))
    figures.note("seconds_to_nowcast", deployment("live").delay_seconds())


@click.command()
@click.option("--posts", default=1_000_000, show_default=True, help="Textbook Faust gets a fortieth of them.")
@click.option("--headline", is_flag=True, help="Measure only Jetstream objects, beside the peers.")
def main(posts: int, headline: bool) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    figures = Figures()
    with tempfile.TemporaryDirectory() as name, Broker((folder := Path(name)) / "kafka") as broker:
        deployment = partial(Deployment, broker.address, folder=folder)
        measure_headline(figures, deployment, posts, folder)
        if not headline:
            measure_others(figures, deployment, posts // 4, folder)
    click.echo(json.dumps(figures))


main()
