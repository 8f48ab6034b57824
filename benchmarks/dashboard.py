"""How fast the views answer with 400 regions, at rest and while the process counts and reruns its models.

    python -m benchmarks.dashboard [FOLDER]

The deployment has four simulated years. Making it takes minutes, so a FOLDER keeps it for the next time. The loads are
a new week of figures for every region, which makes every model run, and then a flood of posts.
"""

import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import count, cycle, takewhile
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tools.processes import Process
from weekcast.connectors.storage.folder import has_state
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, Official, Pageview, Post, Signal
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar
from weekcast.streams.embedded.session import run_events
from weekcast.studies.simulation import flu_rates
from weekcast.web.maps.sheets import all_sheets

ISO = Calendar.ISO
WEEKS = range(ISO.week(2021, 4), ISO.week(2025, 4))
SHAPED = [code for sheet in ("FR/2", "IT/2", "ES/2", "DE/1") for code in sorted(all_sheets()[sheet].shapes)]
REGIONS = [*SHAPED, *(f"District {n}" for n in range(1, 401 - len(SHAPED)))]
PAGES, POSTS, MOST_WEEKS_APART = 20, 400, 4
PATIENCE_SECONDS, FLOOD_SECONDS, PAUSE_SECONDS, ROUNDS_AT_REST = 900, 30, 0.05, 10
TEXTS = ("I have a fever and a cough today", "The train is late again", "Making soup for the family", "What a match")
PATHS = (
    "/",
    "/?map=trend&sort=region&page=3",
    "/?region={region}",
    "/?region={region}&weeks=all",
    "/alerts.html?page=2",
    "/alert.html?id={alert}",
    "/signals.html?region={region}",
    "/signals.html?source=signal/search&from=2021-W01",
    "/data.html",
    "/nowcasts",
    "/nowcasts.csv",
    "/track.csv?region={region}",
    "/official.csv?region={region}",
    "/alerts",
    "/counts?region={region}&from=2024-W04",
    "/metrics",
    "/health",
)


def posts(week: int, numbers: range) -> list[Event]:
    return [
        Post(f"{week}-{n}", ISO.start(week) + n % 600_000, f"{TEXTS[n % 4]} {n}", f"a{n}", region=REGIONS[n // 4 % 400])
        for n in numbers
    ]


def history() -> Iterator[list[Event]]:
    """Each region has its own size, and its wave comes up to a few weeks after the first region's."""
    random = np.random.default_rng(0)
    rates = flu_rates(len(WEEKS) + MOST_WEEKS_APART + 2)
    sizes, leads = random.lognormal(2, 0.5, len(REGIONS)), random.integers(0, MOST_WEEKS_APART + 1, len(REGIONS))
    for at, week in enumerate(WEEKS):
        events, views = posts(week, range(POSTS)), 500 * rates[at + 4] * random.lognormal(0, 0.1, PAGES) // 1
        events += [
            Pageview(ISO.start(week), "fr.wikipedia", f"Page_{n}", n_views, "week")
            for n, n_views in enumerate(views.tolist())
        ]
        figures = random.poisson(sizes * rates[at + leads]).tolist()
        searches = (rates[at + 2 + leads] * random.lognormal(0, 0.1, len(REGIONS))).tolist()
        for region, figure, search in zip(REGIONS, figures, searches, strict=True):
            events += [Official("ili", region, ISO.label(week - 2), figure)]
            events += [Signal("search", "flu", search, None, ISO.label(week), region)]
        yield events


def send(worker: Process, events: list[Event]) -> None:
    worker.process.stdin.write(b"".join(encode(event) + b"\n" for event in events))
    worker.process.stdin.flush()


def flood(worker: Process) -> None:
    end = time.monotonic() + FLOOD_SECONDS
    for batch in takewhile(lambda _: time.monotonic() < end, count(1)):
        send(worker, posts(WEEKS[-1], range(batch * 2000, (batch + 1) * 2000)))


def milliseconds(worker: Process, path: str) -> float:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", worker.port)) as connection:
        connection.request("GET", path)
        reply = connection.getresponse()
        body = reply.read()
    assert reply.status == 200, body
    return 1000 * (time.perf_counter() - start)


def rounds(worker: Process, alert: str, regions: Iterable[str]) -> np.ndarray:
    paths = ([path.format(region=quote(region), alert=quote(alert)) for path in PATHS] for region in regions)
    return np.array([[milliseconds(worker, path) for path in one_round] for one_round in paths])


def until_revised(worker: Process) -> Iterator[str]:
    """Send a week's figures, and give regions in turn until the last region's nowcasts have changed."""
    last, end = f"/nowcasts?region={quote(max(REGIONS))}", time.monotonic() + PATIENCE_SECONDS
    before, week = worker.get(last), WEEKS[-1] - 1
    send(worker, [Official("ili", region, ISO.label(week), 40, ISO.start(WEEKS[-1]) + 60) for region in REGIONS])
    for region in cycle(REGIONS):
        yield region
        if worker.get(last) not in (None, before):
            return
        assert time.monotonic() < end, "the figures revised nothing"


def measure(worker: Process) -> dict[str, np.ndarray]:
    worker.ready()
    alert = worker.get("/alerts?week=" + worker.get("/alerts?kind=epidemic_threshold")[-1]["week"])[0]["id"]
    first = rounds(worker, alert, REGIONS[:1])
    resting = rounds(worker, alert, REGIONS[1 :: len(REGIONS) // ROUNDS_AT_REST])
    rerunning = rounds(worker, alert, until_revised(worker))
    records = worker.get("/health")["records"]
    (sender := threading.Thread(target=flood, args=(worker,))).start()
    counting = rounds(worker, alert, takewhile(lambda _: sender.is_alive(), cycle(REGIONS)))
    print(f"{worker.get('/health')['records'] - records:,} events were counted in about {FLOOD_SECONDS} s.")
    return {"first": first, "at rest": resting, "rerunning": rerunning, "counting": counting}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        kept, folder = Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/made"), Path(scratch, "served")
        if not has_state(kept):
            run_events(Settings(), kept, history())
        shutil.copytree(kept, folder)
        worker = Process(folder, "run", "-", "--out", folder, "--serve", stdin=subprocess.PIPE)
        try:
            phases = measure(worker)
        finally:
            worker.kill()
    print(f"{'median / longest, ms':50}", *(f"{name:>12}" for name in phases))
    for at, path in enumerate(PATHS):
        print(f"{path:50}", *(f"{np.median(ms[:, at]):6.0f} /{ms[:, at].max():4.0f}" for ms in phases.values()))
    for name, ms in phases.items():
        print(f"{name}: {(ms > 200).sum()} of {ms.size:,} answers took over 200 ms.")


if __name__ == "__main__":
    main()
