"""How fast the views answer on ten simulated years of 50 regions, while the process counts and reruns its models.

    python -m benchmarks.dashboard

The load is a correction to ten-year-old views, which makes every model start over, and then a flood of posts.
"""

import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import count, cycle, takewhile
from pathlib import Path

import numpy as np

from tools.processes import Process
from weekcast.connectors.tables.regions import FIPS
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, Official, Pageview, Post, Signal
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar
from weekcast.streams.embedded.session import run_events
from weekcast.studies.simulation import flu_rates

ISO = Calendar.ISO
WEEKS = range(ISO.week(2015, 32), ISO.week(2025, 32))
REGIONS = list(FIPS.values())[:50]
PAGES, SEARCHES, POSTS = 200, 5, 200
PATIENCE_SECONDS, FLOOD_SECONDS, PAUSE_SECONDS = 300, 30, 0.05
TEXTS = ("I have a fever and a cough today", "The train is late again", "Making soup for the family", "What a match")
PATHS = (
    "/?region={region}",
    "/?region={region}&weeks=all",
    "/nowcasts",
    "/track?region={region}",
    "/track.csv?region={region}",
    "/official.csv?region={region}",
    "/alerts",
    "/counts?region={region}&from=2024-W32",
    "/counts.csv?source=pageview&from=2025-W19",
    "/metrics",
    "/health",
)


def posts(week: int, numbers: range) -> list[Event]:
    return [
        Post(
            f"{week}-{n}",
            ISO.start(week) + n % 600_000,
            f"{TEXTS[n % 4]} {n}",
            f"a{n}",
            region=REGIONS[n // 4 % len(REGIONS)],
        )
        for n in numbers
    ]


def history() -> Iterator[list[Event]]:
    random = np.random.default_rng(0)
    for week, rate in zip(WEEKS, flu_rates(len(WEEKS)).tolist(), strict=True):
        events, noisy = posts(week, range(POSTS)), iter((rate * random.lognormal(0, 0.1, 1000)).tolist())
        events += [
            Pageview(ISO.start(week), "en.wikipedia", f"Page_{n}", 500 * next(noisy) // 1, "week") for n in range(PAGES)
        ]
        for region in REGIONS:
            events += [Official("ili", region, ISO.label(week - 2), next(noisy))]
            events += [
                Signal("search", f"term {n}", next(noisy), None, ISO.label(week), region) for n in range(SEARCHES)
            ]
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


def rounds(worker: Process, regions: Iterable[str]) -> np.ndarray:
    return np.array([[milliseconds(worker, path.format(region=region)) for path in PATHS] for region in regions])


def until_revised(worker: Process) -> Iterator[str]:
    """Correct an early week, and give regions in turn, with a post each, until the oldest nowcasts have changed."""
    oldest, end = f"/track?region={REGIONS[0]}&to=2016-W30", time.monotonic() + PATIENCE_SECONDS
    before = worker.get(oldest)
    send(worker, [Pageview(ISO.start(WEEKS[25]), "en.wikipedia", f"Page_{n}", 9000, "week") for n in range(50)])
    for n, region in enumerate(cycle(REGIONS), start=POSTS):
        if worker.get(oldest) != before:
            return
        assert time.monotonic() < end, "the correction revised nothing"
        send(worker, posts(WEEKS[-1], range(n, n + 1)))
        yield region


def measure(worker: Process) -> dict[str, np.ndarray]:
    worker.ready()
    first = rounds(worker, REGIONS[:1])
    rerunning = rounds(worker, until_revised(worker))
    records = worker.get("/health")["records"]
    (sender := threading.Thread(target=flood, args=(worker,))).start()
    counting = rounds(worker, takewhile(lambda _: sender.is_alive(), cycle(REGIONS)))
    print(f"{worker.get('/health')['records'] - records:,} events were counted in about {FLOOD_SECONDS} s.")
    return {"first": first, "rerunning": rerunning, "counting": counting}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_events(Settings(), Path(folder), history())
        worker = Process(Path(folder), "run", "-", "--out", folder, "--serve", stdin=subprocess.PIPE)
        try:
            phases = measure(worker)
        finally:
            worker.kill()
    print(f"{'median / longest, ms':44}", *(f"{name:>12}" for name in phases))
    for at, path in enumerate(PATHS):
        print(f"{path:44}", *(f"{np.median(ms[:, at]):6.0f} /{ms[:, at].max():4.0f}" for ms in phases.values()))
    busy = np.concatenate([phases["rerunning"], phases["counting"]])
    print(f"{(busy > 200).sum()} of {busy.size:,} answers under load took over 200 ms.")


if __name__ == "__main__":
    main()
