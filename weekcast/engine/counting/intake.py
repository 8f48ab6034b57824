"""From raw records to events."""

from bisect import bisect_left
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import Any

from weekcast.engine.counting.forwarding import ENVELOPE_START
from weekcast.schemas.codec import PartlyUsable, decode, decode_quickly
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Event
from weekcast.schemas.outputs import Rejected
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Batch:
    """Consecutive records of one partition or file. The three sequences run in parallel."""

    records: Sequence[bytes]
    positions: Sequence[int]
    """Kafka offsets, or line numbers."""
    arrivals: Sequence[float]
    source: str
    """The topic or file."""
    is_file: bool = False
    """Positions are line numbers, which say nothing about what has been read before."""
    is_from_feed: bool = False
    """Its events do no harm if they come again, so what was read need not be remembered."""

    @classmethod
    def numbered(cls, records: Sequence[bytes], source: str, arrival: float, first: int = 1) -> "Batch":
        """Records that arrive together, numbered like the lines of a file."""
        return cls(records, range(first, first + len(records)), [arrival] * len(records), source, is_file=True)

    def starting_at(self, position: int) -> "Batch":
        if not (first := bisect_left(self.positions, position)):
            return self
        return Batch(self.records[first:], self.positions[first:], self.arrivals[first:], self.source, self.is_file)

    def usable(self, events: Sized, rejected: Sized) -> int:
        """How much of it was of use: its events or, if it had none, the records that were rightly passed over."""
        return len(events) or len(self.records) - len(rejected)


@dataclass
class Decoded:
    """What a batch held. The first three lists run in parallel."""

    events: list[Any] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    """Positions and reasons."""
    envelopes: list[tuple[bytes, int]] = field(default_factory=list)
    """Records that a counter forwarded, and their positions."""


def decode_records(batch: Batch, calendar: Calendar) -> Decoded:
    found, records, positions, arrivals = Decoded(), batch.records, batch.positions, batch.arrivals
    is_envelope = list(map(bytes.startswith, records, repeat(ENVELOPE_START)))
    if any(is_envelope):
        found.envelopes = list(zip(compress(records, is_envelope), compress(positions, is_envelope), strict=True))
        others = [not one for one in is_envelope]
        records, positions = list(compress(records, others)), list(compress(positions, others))
        arrivals = list(compress(arrivals, others))
    quick, done = decode_quickly(records, min(arrivals)) if records else (), 0
    for at in [*(at for at, event in enumerate(quick) if event is None), len(quick)]:
        if done < at:
            found.events += quick[done:at]
            found.positions += positions[done:at]
            found.arrivals += arrivals[done:at]
        if at < len(quick):
            _add_record(records[at], positions[at], arrivals[at], calendar, found)
        done = at + 1
    return found


def _add_record(record: bytes, position: int, arrival: float, calendar: Calendar, found: Decoded) -> None:
    try:
        events = decode(record, calendar, arrival)
    except BadValue as error:
        found.problems.append((position, str(error)))
        events = error.events if isinstance(error, PartlyUsable) else []
    for event in events:
        found.events.append(event)
        found.positions.append(position)
        found.arrivals.append(arrival)


def decode_batch(batch: Batch, calendar: Calendar) -> tuple[list[Event], list[Rejected]]:
    """The events of a batch from a file, and its bad records, for commands that count nothing."""
    found = decode_records(batch, calendar)
    return found.events, [Rejected(reason, batch.source, line) for line, reason in found.problems]
