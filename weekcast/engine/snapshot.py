"""A whole deployment's state at one moment, which can be laid out on any number of partitions.

This is the one place that works on the counters and the board together, and it does so through their messages.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf

from msgspec import Struct, structs

from weekcast.engine.board.board import Board
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.counter_state import CounterState
from weekcast.engine.counting.intake import Batch
from weekcast.engine.counting.rehoming import rehome
from weekcast.engine.messages import Partial
from weekcast.engine.state import Chunks, Layout, applied
from weekcast.schemas.settings import Settings
from weekcast.schemas.wording import series_name

NewBoard = Callable[[int], Board]
"""Makes an empty board for a number of partitions."""


class Snapshot(Struct):
    """The board has taken in all that the counters have counted, and no event is on its way between them."""

    counters: list[dict[str, bytes]]
    board: dict[str, bytes]

    @property
    def key_fingerprint(self) -> str:
        return next(filter(None, map(Layout.stored, self.counters))).key_fingerprint


def settle(
    stored: Snapshot,
    new_counter: Callable[[int, Chunks], Counter],
    new_board: NewBoard,
    partials: Iterable[Partial],
    events: Sequence[Iterable[Batch]],
) -> Snapshot:
    """Bring checkpoints of different moments to the same one, by doing in memory what the workers have yet to store.

    `partials` are those after the board's checkpoint, and `events` each partition's after its own. The events must
    have been read last, so that they reach at least as far as the partial counts.
    """
    board = new_board(len(stored.counters))
    board.load(stored.board)
    for partial in partials:
        board.apply(partial)

    counters = [new_counter(partition, chunks) for partition, chunks in enumerate(stored.counters)]
    forwards: deque[tuple[int, bytes, float]] = deque()

    def feed(partition: int, batch: Batch) -> None:
        forwards.extend((home, record, batch.arrivals[-1]) for home, record in counters[partition].feed(batch).forwards)

    for partition, batches in enumerate(events):
        for batch in batches:
            feed(partition, batch)
    while forwards:
        home, record, arrival = forwards.popleft()
        feed(home, Batch([record], [counters[home].next_offset], [arrival], "forwards"))
    for counter in counters:
        board.apply(counter.partial())
    return Snapshot(
        [applied(chunks, counter.changes()) for chunks, counter in zip(stored.counters, counters, strict=True)],
        applied(stored.board, board.changes()),
    )


def laid_out(snapshot: Snapshot, settings: Settings, new_board: NewBoard, partitions: int) -> Snapshot:
    """The same state on a number of partitions that have yet to be read."""
    states = rehome(settings, snapshot.counters, partitions)
    chunks = {name: chunk for name, chunk in snapshot.board.items() if name != Layout.CHUNK}
    board = new_board(partitions)
    board.load(chunks)
    partials = [state.partial() for state in states]
    vanished = range(partitions, len(snapshot.counters))
    emptied = [Partial(partition, structs.replace(partials[0].progress), whole=True) for partition in vanished]
    arrivals = dict(board.arrivals.by_source)
    for partial in (*partials, *emptied):
        board.apply(partial)
    board.arrivals.by_source.update(arrivals)  # Moving brings no new data.
    for partition in vanished:
        board.closing.progress.drop(partition)
    return Snapshot([applied({}, state.changes()) for state in states], applied(chunks, board.changes()))


def remembers_ids(snapshot: Snapshot, settings: Settings) -> bool:
    """If not, nothing in it depends on the hashing key."""
    return any(len(state.seen.rows()[0]) for state in _states(snapshot, settings))


def under_new_key(snapshot: Snapshot, settings: Settings, new_board: NewBoard, fingerprint: str) -> Snapshot:
    """The same counts. Their ids will not be known again, so each week takes only events later than it has."""
    board = new_board(len(snapshot.counters))
    board.load(snapshot.board)
    newest = {(source, week): at for source, own in board.counts.activity.items() for week, (_, at) in own.items()}
    counters = []
    for chunks, state in zip(snapshot.counters, _states(snapshot, settings), strict=True):
        state.seen.lose_ids(lambda bucket: newest.get(bucket, -inf))
        state.layout = structs.replace(state.layout, key_fingerprint=fingerprint)
        counters.append(applied(chunks, state.changes()))
    return Snapshot(counters, snapshot.board)


def _states(snapshot: Snapshot, settings: Settings) -> Iterator[CounterState]:
    layout = Layout(settings.calendar.value, len(snapshot.counters), snapshot.key_fingerprint)
    return (CounterState(settings, layout, partition, chunks) for partition, chunks in enumerate(snapshot.counters))


def disagreements(settings: Settings, counters: Sequence[Chunks], board: Board) -> list[str]:
    """The sources and series of which the board lacks what the counters have. This spoils `board` for other use.

    The counters' checkpoints must be older than the board's. A partition that the board is behind on is passed over.
    """
    found: set[str] = set()
    for partition, chunks in enumerate(counters):
        layout, known = Layout.stored(chunks), board.closing.progress.get(partition)
        if layout and known and not layout.has_ids_by_author:
            state = CounterState(settings, layout, partition, chunks)
            if state.progress.stamp <= known.stamp:
                state.resend_all()
                partial = state.partial()
                # Single hits are sent at a slower pace, so the board may rightly lack the newest.
                paced = {(tally.source, tally.week) for tally in partial.tallies if tally.hits}
                held = {(one.source, one.week): board.counts.week(one.source, one.week) for one in partial.tallies}
                changed = board.counts.apply(partial) - paced
                found |= {bucket[0] for bucket in changed if board.counts.week(*bucket) != held.get(bucket)}
                found |= set(map(series_name, board.figures.apply(partial)))
    return sorted(found)
