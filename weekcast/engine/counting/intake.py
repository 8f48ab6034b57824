"""From raw records to events."""

from bisect import bisect_left
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

import numpy as np

from weekcast.engine.counting.forwarding import ENVELOPE_START
from weekcast.schemas.codec import PartlyUsable, decode, decode_plain_posts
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
    found, rows = Decoded(), list(zip(batch.records, batch.positions, batch.arrivals, strict=True))
    if any(map(bytes.startswith, batch.records, repeat(ENVELOPE_START))):
        found.envelopes = [(record, position) for record, position, _ in rows if record.startswith(ENVELOPE_START)]
        rows = [row for row in rows if not row[0].startswith(ENVELOPE_START)]
    if not rows:
        return found
    records, positions, arrivals = zip(*rows, strict=True)
    if plain := decode_plain_posts(records, min(arrivals)):
        found.events, found.positions, found.arrivals = plain, list(positions), list(arrivals)
        return found
    by_record: list[list[Event]] = []
    for record, position, arrival in rows:
        try:
            by_record.append(decode(record, calendar, arrival))
        except BadValue as error:
            found.problems.append((position, str(error)))
            by_record.append(error.events if isinstance(error, PartlyUsable) else [])
    sizes = list(map(len, by_record))
    found.events = list(chain.from_iterable(by_record))
    found.positions, found.arrivals = np.repeat(positions, sizes).tolist(), np.repeat(arrivals, sizes).tolist()
    return found


def decode_batch(batch: Batch, calendar: Calendar) -> tuple[list[Event], list[Rejected]]:
    """The events of a batch from a file, and its bad records, for commands that count nothing."""
    found = decode_records(batch, calendar)
    return found.events, [Rejected(reason, batch.source, line) for line, reason in found.problems]
