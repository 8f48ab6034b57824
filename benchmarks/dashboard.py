"""How fast the views answer on ten simulated years of 50 regions, while the process counts and reruns its models.

    python -m benchmarks.dashboard

The load is posts as fast as they are taken, and a correction to ten-year-old views, which makes every model start over.
"""

import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import count, cycle, takewhile
from pathlib import Path

import numpy as np

from tools.processes import Process
from weekcast.connectors.tables.regions import FIPS
from weekcast.engine.simulation import flu_rates
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, Official, Pageview, Post, Signal
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar
from weekcast.streams.session import run_events

ISO = Calendar.ISO
WEEKS = range(ISO.week(2015, 32), ISO.week(2025, 32))
REGIONS = list(FIPS.values())[:50]
PAGES, SEARCHES, POSTS, ROUNDS = 200, 5, 200, 10
BUSY_SECONDS, PAUSE_SECONDS = 90, 0.05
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
        Post(f"{week}-{n}", ISO.start(week) + n % 600_000, f"{TEXTS[n % 4]} {n}", f"a{n}", region=REGIONS[n // 4 % 50])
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


def keep_busy(worker: Process) -> None:
    with suppress(BrokenPipeError), worker.process.stdin as pipe:
        for batch in count(1):
            correction = Pageview(ISO.start(WEEKS[25]), "en.wikipedia", "Page_0", 1000 * (1 + batch % 7), "week")
            events = [correction, *posts(WEEKS[-1], range(batch * 2000, (batch + 1) * 2000))]
            pipe.write(b"".join(encode(event) + b"\n" for event in events))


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


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_events(Settings(), Path(folder), history())
        outputs = Path(folder) / "nowcasts.jsonl"
        worker = Process(Path(folder), "run", "-", "--out", folder, "--serve", stdin=subprocess.PIPE)
        try:
            worker.ready()
            idle, before = rounds(worker, REGIONS[:ROUNDS]), worker.get("/health")["records"]
            threading.Thread(target=keep_busy, args=(worker,), daemon=True).start()
            sent, end = outputs.stat().st_size, time.monotonic() + BUSY_SECONDS
            busy = rounds(worker, takewhile(lambda _: time.monotonic() < end, cycle(REGIONS)))
            revised = outputs.read_bytes()[sent:].count(b"\n")
            counted = worker.wait_until(lambda: worker.get("/health")["records"] - before)
        finally:
            worker.kill()
    print(f"{'ms':44}{'first':>8}{'idle':>8}{'busy':>8}{'busy 95%':>10}{'busy max':>10}")
    for path, calm, loaded in zip(PATHS, idle.T, busy.T, strict=True):
        medians = f"{calm[0]:8.0f}{np.median(calm):8.0f}{np.median(loaded):8.0f}"
        print(f"{path:44}{medians}{np.percentile(loaded, 95):10.0f}{loaded.max():10.0f}")
    print(f"{busy.size:,} requests while busy, {(busy > 200).sum()} of them over 200 ms.")
    print(f"Meanwhile {counted:,} events were counted and {revised:,} nowcasts revised.")


if __name__ == "__main__":
    main()
