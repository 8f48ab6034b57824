"""Which partition counts an event, and how events that land elsewhere get there exactly once."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from weekcast.schemas.codec import to_events
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Delete, Event, Official, Pageview, Post, Signal, Tick, Undo
from weekcast.schemas.sources import NEWS, own_name
from weekcast.schemas.weeks import Calendar

_ENVELOPE_START = b'{"type":"forwarded",'
_ENVELOPE_BYTES = 500_000


def event_key(event: Event) -> str:
    """The Kafka key that brings an event together with its repeats, edits and deletes.

    >>> event_key(Post("1", 0, "hello", author="ann")), event_key(Pageview(0, "it.wikipedia", "Febbre"))
    ('ann', 'it.wikipedia/Febbre')
    """
    if isinstance(event, Post | Delete):
        return event.author or event.id
    if isinstance(event, Pageview):
        return f"{event.project}/{event.page}"
    if isinstance(event, Signal):
        return f"{event.source}/{event.name}"
    if isinstance(event, Undo):
        return event.name if event.source == NEWS else f"{own_name(event.source)}/{event.name}"
    if isinstance(event, Official):
        return f"{event.target}/{event.region}"
    return "tick" if isinstance(event, Tick) else event.id


def home_partitions(keys: Sequence[bytes], partitions: int) -> list[int]:
    """Where Kafka's default partitioner puts each key."""
    from weekcast.engine.counting.kernels import murmur2

    hashes = murmur2(np.frombuffer(b"".join(keys), np.uint8), np.array(list(map(len, keys)), np.int64))
    return (hashes % partitions).tolist()


class Forwarded(NamedTuple):
    """An event on its way to its partition. Those from one origin travel in order, so a repeat is known by position."""

    position: tuple[int, int]
    """The offset of its record at the origin, and its place among that record's events."""
    arrival: float
    event: Any


class _ForwardedBatch(msgspec.Struct, tag_field="type", tag="forwarded"):
    origin: int
    events: list[Forwarded]


def pack(origin: int, events: Sequence[Forwarded]) -> Iterator[bytes]:
    """As few records as will hold the events."""
    envelope = msgspec.json.encode(_ForwardedBatch(origin, list(events)))
    if len(envelope) <= _ENVELOPE_BYTES or len(events) == 1:
        yield envelope
    else:
        yield from pack(origin, events[: len(events) // 2])
        yield from pack(origin, events[len(events) // 2 :])


def is_envelope(record: bytes) -> bool:
    return record.startswith(_ENVELOPE_START)


def unpack(record: bytes, calendar: Calendar) -> tuple[int, list[Forwarded]]:
    """The origin and the events of a record made by `pack`."""
    try:
        envelope = msgspec.json.decode(record, type=_ForwardedBatch)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadValue(f"bad forwarded record: {error}") from None
    return envelope.origin, [
        Forwarded(position, arrival, event)
        for position, arrival, fields in envelope.events
        for event in to_events(fields, calendar, arrival)
    ]
