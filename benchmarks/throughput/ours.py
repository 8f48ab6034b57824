"""Measurements of weekcast, through its commands and views."""

import asyncio
import statistics
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import orjson
from aiokafka import AIOKafkaProducer

from tools.processes import WEEKCAST, Process
from weekcast.client import KafkaSettings, Sender, Settings, tail
from weekcast.connectors.kafka.topics import ensure_topics
from weekcast.engine.counting.routing import home_partitions
from weekcast.schemas.events import Official
from weekcast.studies.simulation import simulate

PARTITIONS = 4


class Deployment:
    """One topic prefix with default settings."""

    def __init__(self, broker: str, prefix: str, folder: Path) -> None:
        self.settings = Settings(kafka=KafkaSettings(brokers=broker, prefix=prefix, partitions=PARTITIONS))
        self.topic, self.size = self.settings.kafka.topic("events"), 0
        self._flags, self._folder = ["--broker", broker, "--prefix", prefix], folder

    def load(self, records: Iterable[bytes]) -> None:
        """Put posts on the topic as they are, keyed by author, so that every system reads the same bytes."""
        ensure_topics(self.settings)
        asyncio.run(self._load(iter(records)))

    def send_rate(self, path: Path, posts: int) -> float:
        started = time.monotonic()
        subprocess.run([*WEEKCAST, "send", path, *self._flags], check=True, capture_output=True)
        return posts / (time.monotonic() - started)

    @contextmanager
    def workers(self, count: int = 1, *flags: object) -> Iterator[list[Process]]:
        started = [Process(self._folder, "worker", *self._flags, *flags) for _ in range(count)]
        try:
            yield started
        finally:
            for worker in started:
                worker.kill()

    def progress(self, workers: list[Process]) -> Iterator[tuple[float, int]]:
        """Times, and how many posts had been counted by then, until all have."""
        done, advanced = 0, time.monotonic()
        while done < self.size:
            time.sleep(0.2)
            lag = {key: n for worker in workers for key, n in (worker.get("/ready") or {}).get("lag", {}).items()}
            if len(lag) == PARTITIONS and self.size - sum(lag.values()) > done:
                done, advanced = self.size - sum(lag.values()), time.monotonic()
                yield advanced, done
            assert time.monotonic() - advanced < 180, workers[0].log

    def rate(self, workers: list[Process]) -> float:
        """Posts a second after the first fifth."""
        (start, first), *_, (end, last) = [one for one in self.progress(workers) if one[1] >= self.size // 5]
        return (last - first) / (end - start)

    def counts(self, worker: Process) -> dict[str, int]:
        worker.wait_until(lambda: (worker.get("/health") or {}).get("records") == self.size)
        return {f"{row['week']} {row['signal']}": row["count"] for row in worker.get("/counts?source=post&region=all")}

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

    async def _load(self, records: Iterator[bytes]) -> None:
        producer = AIOKafkaProducer(
            bootstrap_servers=self.settings.kafka.brokers, compression_type="lz4", max_batch_size=1 << 20
        )
        async with producer:
            while values := list(islice(records, 3_000)):
                keys = [orjson.loads(value)["author"].encode() for value in values]
                batches = [producer.create_batch() for _ in range(PARTITIONS)]
                for key, value, home in zip(keys, values, home_partitions(keys, PARTITIONS), strict=True):
                    batches[home].append(key=key, value=value, timestamp=None)
                filled = [(number, batch) for number, batch in enumerate(batches) if batch.record_count()]
                await asyncio.gather(*[await producer.send_batch(b, self.topic, partition=n) for n, b in filled])
                self.size += len(values)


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
