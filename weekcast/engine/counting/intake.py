"""From one partition's raw records to the events it should count."""

from collections import defaultdict
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field

from weekcast.engine.counting.routing import Forwarded, event_key, home_partitions, is_envelope, pack, unpack
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.codec import PartlyUsable, decode, decode_plain_posts
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Delete, Event, Tick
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

    def usable(self, events: Sized, rejected: Sized) -> int:
        """How much of it was of use: its events or, if it had none, the records that were rightly passed over."""
        return len(events) or len(self.records) - len(rejected)


Arrived = tuple[Event, int, float]
"""An event, the position of its record, and when it first arrived."""


@dataclass
class Sorted:
    """What a batch held."""

    events: list[Arrived] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    """Positions and reasons."""
    forwards: list[tuple[int, bytes]] = field(default_factory=list)
    """Records to send to other partitions, in this order."""


class Intake:
    """Decodes records, forwards what belongs elsewhere, and takes in what was forwarded here once."""

    def __init__(self, calendar: Calendar, partition: int, partitions: int, chunks: Chunks) -> None:
        self._calendar, self._partition, self._partitions = calendar, partition, partitions
        self._received: Shelf[int, tuple[int, int]] = Shelf("received", int, tuple[int, int])
        self._received.load(chunks)

    def sort(self, batch: Batch, next_offset: int) -> Sorted:
        """Records before `next_offset` have been counted already, and are skipped."""
        result, calendar = Sorted(), self._calendar
        events, forwarded_here = result.events, []
        is_new = bool(batch.records) and batch.positions[0] >= next_offset
        if plain := is_new and decode_plain_posts(batch.records, min(batch.arrivals)):
            events += zip(plain, batch.positions, batch.arrivals, strict=True)
        one_by_one = () if plain else zip(batch.records, batch.positions, batch.arrivals, strict=True)
        for record, position, arrival in one_by_one:
            if position < next_offset:
                continue
            try:
                if self._partitions > 1 and is_envelope(record):
                    forwarded_here += self._receive(record, position)
                else:
                    for event in decode(record, calendar, arrival):
                        events.append((event, position, arrival))
            except BadValue as error:
                result.problems.append((position, str(error)))
                if isinstance(error, PartlyUsable):
                    events += [(event, position, arrival) for event in error.events]
        if self._partitions > 1 and events:
            self._forward(result)
        if forwarded_here:
            result.events = sorted(result.events + forwarded_here, key=lambda arrived: arrived[1])
        return result

    def changes(self) -> dict[str, bytes | None]:
        return self._received.changes()

    def _receive(self, record: bytes, position: int) -> list[Arrived]:
        origin, events = unpack(record, self._calendar)
        seen = self._received.get(origin, (-1, -1))
        fresh = [one for one in events if one.position > seen]
        if fresh:
            self._received.put(origin, fresh[-1].position)
        return [(one.event, position, one.arrival) for one in fresh]

    def _forward(self, result: Sorted) -> None:
        here = self._partition
        homes = home_partitions([event_key(arrived[0]).encode() for arrived in result.events], self._partitions)
        if set(homes) == {here} and Delete not in {type(arrived[0]) for arrived in result.events}:
            return
        kept, leaving = [], defaultdict(list)
        previous, place = -1, 0
        for arrived, home in zip(result.events, homes, strict=True):
            event, position, arrival = arrived
            previous, place = position, place + 1 if position == previous else 0
            if type(event) is Delete and not event.author:
                kept.append(arrived)
                for other in set(range(self._partitions)) - {here}:
                    leaving[other].append(Forwarded((position, place), arrival, event))
            elif home == here or type(event) is Tick:
                kept.append(arrived)
            else:
                leaving[home].append(Forwarded((position, place), arrival, event))
        result.events = kept
        result.forwards = [(home, record) for home, events in leaving.items() for record in pack(here, events)]


def decode_batch(batch: Batch, calendar: Calendar) -> tuple[list[Event], list[Rejected]]:
    """The events of a batch from a file, and its bad records, for commands that count nothing."""
    found = Intake(calendar, 0, 1, {}).sort(batch, 0)
    rejected = [Rejected(reason, batch.source, line) for line, reason in found.problems]
    return [event for event, _, _ in found.events], rejected
