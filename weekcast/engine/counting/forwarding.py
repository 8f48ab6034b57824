"""How what lands in one partition gets to its home in another, in records of the events topic itself.

Posts travel as their contributions, and their ids make a repeat harmless. Other events travel whole, in order and with
their positions, by which the receiver knows a repeat.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from weekcast.engine.counting.contributions import ROW, Contributions, Effect
from weekcast.engine.counting.routing import id_homes
from weekcast.engine.counting.seen_ids import DELETED
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.codec import to_events
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Event
from weekcast.schemas.sources import POST
from weekcast.schemas.weeks import Calendar

ENVELOPE_START = b'{"type":"forwarded",'
UNMARKED = "unmarked"
"""A chunk that says that format 1 began this deployment, so the forwards with no mark are its own."""

_ENVELOPE_BYTES = 500_000


class Forwarded(NamedTuple):
    """An event on its way."""

    position: tuple[int, int]
    """The offset of its record at the origin, and its place among that record's events."""
    arrival: float
    event: Any


class _Envelope(msgspec.Struct, tag_field="type", tag="forwarded", omit_defaults=True):
    origin: int
    """The sender's partition. For events that go by their id it is -1 minus that: they keep an order of their own."""
    deployment: str = ""
    events: list[Forwarded] = []
    effects: bytes = b""
    rows: bytes = b""


_read_envelope = msgspec.json.Decoder(_Envelope).decode
_read_effects = msgspec.msgpack.Decoder(list[Effect]).decode


class Forwarding:
    """One partition's side. `mark` tells the deployment's forwards from those of a topic that was copied into it."""

    def __init__(self, calendar: Calendar, partition: int, partitions: int, mark: str, chunks: Chunks) -> None:
        self._calendar, self._partition, self._partitions, self._mark = calendar, partition, partitions, mark
        self._own_marks = {mark, ""} if UNMARKED in chunks else {mark}
        self._received: Shelf[int, tuple[int, int]] = Shelf("received", int, tuple[int, int])
        self._received.load(chunks)
        self._leaving: dict[tuple[int, int], list[Forwarded]] = defaultdict(list)
        self._records: list[tuple[int, bytes]] = []

    def receive(self, record: bytes, position: int) -> Contributions | list[tuple[Event, float]]:
        """Contributions, or the events that are new with their times of arrival.

        Another deployment's forwards give nothing: the records that they were made from are on the topic too.
        """
        try:
            envelope = _read_envelope(record)
            if envelope.deployment not in self._own_marks:
                return []
            if envelope.rows:
                return _unpacked(envelope, position)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise BadValue(f"bad forwarded record: {error}") from None
        seen = self._received.get(envelope.origin, (-1, -1))
        fresh = [one for one in envelope.events if one.position > seen]
        events = [(event, arrival) for _, arrival, raw in fresh for event in to_events(raw, self._calendar, arrival)]
        if fresh:
            self._received.put(envelope.origin, fresh[-1].position)
        return events

    def send_event(self, home: int, by_id: bool, event: Forwarded) -> None:
        self._leaving[home, -1 - self._partition if by_id else self._partition].append(event)

    def send_away(self, batch: Contributions) -> Contributions:
        """Forward the rows that have another home, and return the rest."""
        if self._partitions == 1:
            return batch
        homes = id_homes(batch.rows["key"], self._partitions)
        for home in set(homes.tolist()) - {self._partition}:
            self._records += ((home, record) for record in self._packed_rows(batch.where(homes == home)))
        return batch.where(homes == self._partition)

    def records(self) -> list[tuple[int, bytes]]:
        """What has been sent since the last call: partitions, and records to put there in this order."""
        records, self._records = self._records, []
        for (home, origin), events in self._leaving.items():
            records += ((home, record) for record in self._packed_events(origin, events))
        self._leaving.clear()
        return records

    def changes(self) -> dict[str, bytes | None]:
        return self._received.changes()

    def _packed_events(self, origin: int, events: Sequence[Forwarded]) -> Iterator[bytes]:
        record = msgspec.json.encode(_Envelope(origin, self._mark, list(events)))
        if len(record) <= _ENVELOPE_BYTES or len(events) == 1:
            yield record
        else:
            yield from self._packed_events(origin, events[: len(events) // 2])
            yield from self._packed_events(origin, events[len(events) // 2 :])

    def _packed_rows(self, batch: Contributions) -> Iterator[bytes]:
        effects, rows = msgspec.msgpack.encode(batch.effects), batch.rows.tobytes()
        record = msgspec.json.encode(_Envelope(self._partition, self._mark, effects=effects, rows=rows))
        if len(record) <= _ENVELOPE_BYTES or len(batch.rows) == 1:
            yield record
        else:
            yield from self._packed_rows(batch.where(slice(len(batch.rows) // 2)))
            yield from self._packed_rows(batch.where(slice(len(batch.rows) // 2, None)))


def _unpacked(envelope: _Envelope, position: int) -> Contributions:
    effects, rows = _read_effects(envelope.effects), np.frombuffer(envelope.rows, ROW)
    if rows["effect"].max() >= len(effects) or not {one.contribution.source for one in effects} <= {POST, DELETED}:
        raise ValueError("its rows and effects do not match")
    return Contributions(effects, rows, np.full(len(rows), position))
