"""`make bench`. The last line is JSON, with messages a second under `weekcast`, `textbook` and `quix`."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import click
import msgspec

from benchmarks.throughput.ours import Deployment, megabytes, seconds_until_ready
from benchmarks.throughput.posts import VOCABULARY, simulate_posts
from tools.kafka import Broker
from tools.processes import WEEKCAST

_PEERS = Path(__file__).with_name("peers")
_ENVIRONMENT = Path(__file__).parents[2] / ".bench" / "venv"
_TOLERANCE = 0.03
"""weekcast knows more synonyms than the peers, and they occur among the random words."""


def install_peers() -> Path:
    python = _ENVIRONMENT / "bin" / "python"
    if not (_ENVIRONMENT / "bin" / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", _ENVIRONMENT], check=True)
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", _PEERS / "requirements.txt"], check=True)
    return python


def run_peer(python: Path, name: str, deployment: Deployment, truth: Counter[str], folder: Path) -> float:
    command = [python, _PEERS / f"{name}.py", deployment.settings.kafka.brokers, deployment.topic, str(deployment.size)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
    if done.returncode:
        raise click.ClickException(f"{name} failed: {done.stderr[-2000:]}")
    report = json.loads(done.stdout.splitlines()[-1])
    check(name, report["counts"], truth)
    return report["rate"]


def check(name: str, counts: dict[str, int], truth: Counter[str]) -> None:
    """Every week's total must be exact, and each concept's close."""
    for signal in ("all", *VOCABULARY["terms"]):
        keys = [key for key in truth if key.endswith(f" {signal}")]
        error = sum(abs(counts.get(key, 0) - truth[key]) for key in keys) / sum(truth[key] for key in keys)
        if error > (0 if signal == "all" else _TOLERANCE):
            raise click.ClickException(f"{name}: the weekly counts of `{signal}` are off by {error:.2%}")


def simulated(count: int) -> tuple[list[bytes], Counter[str]]:
    truth = Counter[str]()
    return list(map(msgspec.json.encode, simulate_posts(count, truth))), truth


@click.command()
@click.option("--posts", default=1_000_000, show_default=True, help="Textbook Faust gets a twentieth of them.")
def main(posts: int) -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    python, figures = install_peers(), dict[str, float]()

    def note(name: str, value: float) -> None:
        figures[name] = round(value, 1) if value < 1000 else round(value)
        click.echo(f"{name}: {figures[name]:,}", err=True)

    (records, truth), (few, few_truth) = simulated(posts), simulated(posts // 20)
    with tempfile.TemporaryDirectory() as name, Broker((folder := Path(name)) / "kafka") as broker:
        one, two, small, sent, live = (Deployment(broker.address, prefix, folder) for prefix in "abcde")
        for deployment, load in ((one, records), (two, records), (small, few)):
            deployment.load(load)
        path = folder / "posts.jsonl"
        path.write_bytes(b"\n".join(few))
        subprocess.run([*WEEKCAST, "counts", path], check=True, capture_output=True)  # Fills the caches.

        with one.workers() as (worker,):
            note("weekcast", one.rate([worker]))
            check("weekcast", one.counts(worker), truth)
            note("worker_megabytes", megabytes(worker))
            worker.stop()
        note("quix", run_peer(python, "quix", one, truth, folder))
        note("textbook", run_peer(python, "textbook", small, few_truth, folder))
        note("times_quix", figures["weekcast"] / figures["quix"])
        note("times_textbook", figures["weekcast"] / figures["textbook"])

        for fault in ("seconds_to_restart", "seconds_to_recover_from_kill"):
            with one.workers() as (worker,):
                note(fault, seconds_until_ready(worker))
        with two.workers(2) as workers:
            note("two_workers", two.rate(workers))
            check("two workers", two.counts(workers[0]), truth)
        path.write_bytes(b"\n".join(records[: posts // 4]))
        note("send", sent.send_rate(path, posts // 4))
        note("seconds_to_nowcast", live.delay_seconds())
    click.echo(json.dumps(figures))


main()
