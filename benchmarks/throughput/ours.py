"""Measurements of weekcast, through its commands and views."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pycountry

from benchmarks.throughput.topic import PARTITIONS, produce
from tools.processes import WEEKCAST, Process, wait_for
from weekcast.client import KafkaSettings, Sender, Settings, tail
from weekcast.connectors.kafka.topics import ensure_topics
from weekcast.schemas.events import Official
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import simulate

SERIES, _HISTORY_WEEKS = 50, 104
FIRST_WEEK = Calendar.ISO.week(2021, 32) + _HISTORY_WEEKS
"""The week after the history."""

_PATIENCE_SECONDS = 900
_IDLE_SECONDS, _IDLE_SHARE = 3.0, 0.08


class Deployment:
    """One topic prefix with default settings."""

    def __init__(self, broker: str, prefix: str, folder: Path) -> None:
        self.settings = Settings(kafka=KafkaSettings(brokers=broker, prefix=prefix, partitions=PARTITIONS))
        self.topic = self.settings.kafka.topic("events")
        self._flags, self._folder = ["--broker", broker, "--prefix", prefix], folder
        ensure_topics(self.settings)

    def load(self, messages: Iterable[tuple[int, bytes]]) -> None:
        produce(self.settings.kafka.brokers, self.topic, messages)

    def load_history(self) -> None:
        """Two years of posts, pageviews, news and official figures, for a series in each of 50 states."""
        states = sorted(one.code for one in pycountry.subdivisions.get(country_code="US") if one.type == "State")
        with Sender(self.settings) as sender:
            for events in simulate(weeks=_HISTORY_WEEKS, posts_per_week=4 * SERIES, regions=states):
                sender.send(events)

    def send_rate(self, path: Path, messages: int) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([*WEEKCAST, "send", path, *self._flags], check=True, capture_output=True)
        return messages / (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    @contextmanager
    def workers(self, count: int = 1, *flags: object) -> Iterator[list[Process]]:
        started = [Process(self._folder, "worker", *self._flags, *flags) for _ in range(count)]
        try:
            yield started
        finally:
            for worker in started:
                worker.kill()

    def rate(self, workers: list[Process], messages: list[tuple[int, bytes]], closed: int | None = None) -> float:
        """Messages per CPU second of whole workers, from before the first is sent until they are idle again."""
        before = sum(map(cpu_seconds, workers))
        self.load(messages)
        return len(messages) / (self.settle(workers, closed) - before)

    def settle(self, workers: list[Process], closed: int | None = None) -> float:
        """Wait until all is counted, and every series has a nowcast of the `closed` week. Return the CPU seconds."""

        def is_read() -> bool:
            lags = [lag for worker in workers for lag in (worker.get("/ready") or {}).get("lag", {}).values()]
            return len(lags) == PARTITIONS and not any(lags)

        def is_modelled() -> bool:
            nowcasts = workers[0].get("/nowcasts") or ()
            return len({one["region"] for one in nowcasts if (one["week"], one["horizon"]) == (label, 0)}) == SERIES

        def is_idle() -> bool:
            marks.append(sum(map(cpu_seconds, workers)))
            time.sleep(_IDLE_SECONDS)
            is_quiet = sum(map(cpu_seconds, workers)) - marks[-1] < _IDLE_SHARE * _IDLE_SECONDS * len(workers)
            return is_quiet and is_read() and (closed is None or is_modelled())

        marks, label = list[float](), Calendar.ISO.label(closed or 0)
        wait_for(is_idle, lambda: workers[0].log, _PATIENCE_SECONDS)
        return marks[-1]

    def counts(self, worker: Process, source: str = "post") -> dict[str, int]:
        rows = worker.get(f"/counts?source={source}&region=all&from={Calendar.ISO.label(FIRST_WEEK)}")
        return {f"{row['week']} {row['signal']}": row["count"] for row in rows}

    def delay_seconds(self) -> float:
        """The median time from sending a new official figure to reading the nowcast that it revises."""
        events = [event for week in simulate(weeks=120, posts_per_week=50) for event in week]
        newest, delays = [event for event in events if isinstance(event, Official)][-2], []
        with self.workers() as (worker,), Sender(self.settings) as sender:
            sender.send(events)
            sender.flush()
            for _ in range(5):
                worker.wait_until(lambda: worker.get("/nowcasts"))
                time.sleep(4)
                sent = sum(1 for _ in tail("nowcasts", self.settings, follow=False))
                nowcasts = tail("nowcasts", self.settings)
                next(islice(nowcasts, sent - 1, None))
                newest.value, newest.issued, started = newest.value * 1.2, newest.issued + 60, time.monotonic()
                sender.send([newest])
                sender.flush()
                next(nowcasts)
                delays.append(time.monotonic() - started)
        return statistics.median(delays)


def seconds_until_ready(worker: Process) -> float:
    started = time.monotonic()
    worker.ready()
    return time.monotonic() - started


def megabytes(worker: Process) -> float:
    """The most memory that it has had resident. Only Linux keeps that; elsewhere, what it has now."""
    status = Path(f"/proc/{worker.process.pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(worker.process.pid)])) / 1024


def cpu_seconds(worker: Process) -> float:
    """Of all its threads, in user and system mode."""
    stat = Path(f"/proc/{worker.process.pid}/stat")
    if stat.exists():
        return sum(map(int, stat.read_text().rpartition(")")[2].split()[11:13])) / os.sysconf("SC_CLK_TCK")
    minutes, seconds = subprocess.check_output(["ps", "-o", "time=", "-p", str(worker.process.pid)]).split(b":")
    return 60 * int(minutes) + float(seconds)
