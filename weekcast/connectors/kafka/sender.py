"""Send events with kafka-python."""

import collections
import time
from collections.abc import Iterable
from types import TracebackType
from typing import Any, Self

from kafka import KafkaProducer

from weekcast.connectors.kafka.connection import MESSAGE_BYTES, explained, sync_options
from weekcast.connectors.kafka.topics import ensure_topics
from weekcast.connectors.storage.store import EVENTS
from weekcast.engine.counting.intake import Batch, decode_records
from weekcast.engine.counting.routing import event_key, home_partitions
from weekcast.engine.event_weeks import event_weeks, final_tick
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Event, Signal
from weekcast.schemas.outputs import Rejected
from weekcast.schemas.settings import Settings

_UNCONFIRMED_RECORDS = 50_000
"""kafka-python buffers without limit, so a slow broker has to slow the caller here."""
_DELIVERY_SECONDS = 60


class Sender:
    """Checks, normalises and keys events, and writes them to the events topic, which it creates if need be.

    Events are safely on the topic once `flush` has returned, or the `with` block has ended.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings()
        self.topic = settings.kafka.topic(EVENTS)
        self.sent = 0
        self._partitions = ensure_topics(settings, [EVENTS])[EVENTS]
        self._weeks: collections.Counter[int] = collections.Counter()
        self._unconfirmed: collections.deque[Any] = collections.deque()
        with explained(settings.kafka):
            self._producer = KafkaProducer(
                **sync_options(settings.kafka),
                compression_type="lz4",
                batch_size=256 * 1024,
                linger_ms=100,
                max_request_size=MESSAGE_BYTES,
                delivery_timeout_ms=_DELIVERY_SECONDS * 1000,
                reconnect_backoff_max_ms=2_000,
                metrics_enabled=False,
            )

    def send(self, events: Iterable[object]) -> list[Rejected]:
        """Send dicts, event structs or JSON. Return the bad ones, each with its place among them as its `line`."""
        records = [e if isinstance(e, bytes) else e.encode() if isinstance(e, str) else encode(e) for e in events]
        batch = Batch.numbered(records, "events", time.time())
        return self.send_batch(batch)[1]

    def send_batch(self, batch: Batch) -> tuple[int, list[Rejected]]:
        """Return how many records were usable, and the others."""
        calendar = self._settings.calendar
        found = decode_records(batch, calendar)
        events = found.events
        self._weeks += event_weeks(events, calendar)
        # A signal's `time` is for the deployment to turn into a week, in its own calendar.
        originals = dict(zip(batch.positions, batch.records, strict=True))
        placed = zip(events, found.positions, strict=True)
        self._produce(events, [originals[at] if type(event) is Signal else encode(event) for event, at in placed])
        rejected = [Rejected(reason, batch.source, line) for line, reason in found.problems]
        return batch.usable(events, rejected), rejected

    def close_last_week(self) -> None:
        """Say that the last week of what was sent is whole."""
        if tick := final_tick(self._weeks, self._settings.calendar, time.time()):
            self.flush()
            self._produce([tick], [encode(tick)])

    def flush(self) -> None:
        """Wait until the brokers have every event, and raise `WeekcastError` if any was not delivered."""
        with explained(self._settings.kafka):
            self._producer.flush(2 * _DELIVERY_SECONDS)
            self._confirm(0)

    def close(self) -> None:
        self._producer.close(timeout=1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            if not isinstance(error, Exception):
                self.flush()
        finally:
            self.close()

    def _produce(self, events: list[Event], values: list[bytes]) -> None:
        keys = [event_key(event).encode() for event in events]
        homes = home_partitions(keys, self._partitions) if keys else []
        send, topic = self._producer.send, self.topic
        with explained(self._settings.kafka):
            self._confirm(_UNCONFIRMED_RECORDS)
            self._unconfirmed.extend(
                [send(topic, value, key, partition=home) for value, key, home in zip(values, keys, homes, strict=True)]
            )
        self.sent += len(events)

    def _confirm(self, leave: int) -> None:
        unconfirmed = self._unconfirmed
        while len(unconfirmed) > leave or (unconfirmed and unconfirmed[0].is_done):
            unconfirmed.popleft().get(2 * _DELIVERY_SECONDS)
