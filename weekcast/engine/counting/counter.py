"""The counting half of the engine: one `Counter` per partition turns records into partial counts.

Its state after a given offset does not depend on how the records were batched. To be exact through a crash, a driver
delivers a `Fed`'s records and then `partial()`, before it stores the `changes()` taken together with that partial.
"""

import collections
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, groupby

import numpy as np

from weekcast.engine.counting.contributions import Contributions, merged
from weekcast.engine.counting.counter_state import CounterState
from weekcast.engine.counting.forwarding import Forwarded, Forwarding
from weekcast.engine.counting.hashing_key import HashingKey
from weekcast.engine.counting.intake import Batch, Decoded, decode_records
from weekcast.engine.counting.routing import IdHasher, event_key, home_partitions, id_homes
from weekcast.engine.counting.text_counts import Outcome
from weekcast.engine.counting.text_reading import TextReading, TextTools
from weekcast.engine.event_weeks import event_week
from weekcast.engine.messages import Partial
from weekcast.engine.state import Chunks, Layout
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.events import Delete, DeleteAccount, Event, News, Official, Pageview, Post, Signal, Tick, Undo
from weekcast.schemas.outputs import Rejected
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import NEWS, PAGEVIEW, POST

_PARTICULARS = re.compile(r"""'.*?'|".*?"|\b\d[\w.,-]*""", re.DOTALL)
_KINDS_OF_REASON = 50

_Arrived = tuple[Event, int, float]
"""An event, the position of its record, and when it first arrived."""


@dataclass(frozen=True)
class Fed:
    """What became of a batch."""

    usable: int
    """How many of its records were not rejected."""
    rejected: list[Rejected]
    forwards: list[tuple[int, bytes]]
    """Partitions of the events topic, and records to send there in this order."""
    weeks: collections.Counter[int]
    """How many events each week got, for `final_tick`."""
    redefined: set[str]
    """The signals that this batch was the first to count under changed settings."""


class Counter:
    """Every partition has the same `secret`, which keys the hashes of ids, authors and texts, and the same `mark`."""

    def __init__(
        self,
        settings: Settings,
        secret: bytes,
        load_tools: Callable[[], TextTools],
        partition: int = 0,
        partitions: int = 1,
        chunks: Chunks | None = None,
        mark: str = "local",
    ) -> None:
        chunks, key = chunks or {}, HashingKey.of(secret)
        layout = Layout(settings.calendar.value, partitions, key.fingerprint)
        self._state = CounterState(settings, layout, partition, chunks)
        if (stored := Layout.stored(chunks)) and stored.has_ids_by_author:
            raise WeekcastError("a worker of weekcast 0.1.0 has stored counts here: stop it, and start this one again")
        self._calendar, self._partition, self._partitions = settings.calendar, partition, partitions
        self._ids = IdHasher(key.id_seed)
        self._reading = TextReading(settings, key.for_texts, self._ids, load_tools)
        self._keeps_links, self._deleted_accounts = bool(settings.alerts.link_days), list[int]()
        self._forwarding = Forwarding(settings.calendar, partition, partitions, mark, chunks)

    @property
    def next_offset(self) -> int:
        """Where to go on reading. For files it only counts the records read."""
        return self._state.progress.offset

    def feed(self, batch: Batch) -> Fed:
        progress, outcome = self._state.progress, Outcome()
        batch = batch if batch.is_file else batch.starting_at(progress.offset)
        if fresh := len(batch.records):
            progress.offset = progress.offset + fresh if batch.is_file else batch.positions[-1] + 1
            progress.arrived = max(progress.arrived, max(batch.arrivals))
            self._count(decode_records(batch, self._calendar), outcome)
        rejected = [self._reject(batch, position, reason) for position, reason in sorted(outcome.problems)]
        usable = max(fresh - len(dict(outcome.problems)), bool(outcome.weeks))
        return Fed(usable, rejected, self._forwarding.records(), outcome.weeks, outcome.redefined)

    def note_forwarded(self, now: float) -> None:
        """Forwards are about to be delivered. The board waits for them before it closes a week."""
        self._state.progress.forwarded = now

    def resend_all(self) -> None:
        """See `CounterState.resend_all`."""
        self._state.resend_all()

    def partial(self, caught_up_at: float | None = None, thrifty: bool = False) -> Partial:
        """See `CounterState.partial`."""
        partial = self._state.partial(caught_up_at, thrifty)
        partial.deleted_accounts, self._deleted_accounts = self._deleted_accounts, []
        return partial

    def changes(self) -> dict[str, bytes | None]:
        """The chunks of state that changed since the last call."""
        return self._state.changes() | self._forwarding.changes()

    def _count(self, found: Decoded, outcome: Outcome) -> None:
        outcome.problems += found.problems
        parts = self._open_envelopes(found, outcome)
        events, positions, now = found.events, found.positions, self._state.progress.arrived
        is_post = [type(event) is Post and not event.repost for event in events]
        own = []
        if posts := list(compress(events, is_post)):
            self._state.texts.read_under(POST, self._reading.definitions(POST), outcome)
            own.append(self._reading.posts(posts, list(compress(positions, is_post))))
        rest = np.flatnonzero(np.logical_not(is_post)).tolist()
        if deletes := [i for i in rest if type(events[i]) is Delete]:
            own.append(self._reading.deletes([events[i] for i in deletes], [positions[i] for i in deletes], now))
        if own:
            parts.append(self._forwarding.send_away(merged(own)))
        if parts:
            self._state.texts.add(merged(parts), now, outcome)
        others = [(events[i], positions[i], found.arrivals[i]) for i in rest if type(events[i]) not in (Post, Delete)]
        if others:
            self._count_whole(self._at_home(sorted(others, key=lambda arrived: arrived[1]), outcome), outcome)

    def _open_envelopes(self, found: Decoded, outcome: Outcome) -> list[Contributions]:
        """Return the contributions that were forwarded here, and add the events that were to `found`."""
        parts = []
        for record, position in found.envelopes:
            try:
                received = self._forwarding.receive(record, position)
            except BadValue as error:
                outcome.problems.append((position, str(error)))
                continue
            if isinstance(received, Contributions):
                parts.append(received)
            else:
                found.events += (event for event, _ in received)
                found.positions += [position] * len(received)
                found.arrivals += (arrival for _, arrival in received)
        return parts

    def _at_home(self, events: list[_Arrived], outcome: Outcome) -> list[_Arrived]:
        """Forward the events that have another home. A hit with an id goes to its id's, and if new to its page's."""
        here, keys = self._partition, [self._ids.key_of(event) for event, _, _ in events]
        by_id = by_key = [here] * len(events)
        if self._partitions > 1:
            by_id = id_homes(np.array([key or 0 for key in keys], np.uint64), self._partitions).tolist()
            by_key = home_partitions([event_key(event).encode() for event, _, _ in events], self._partitions)
        kept, previous, place = [], -1, 0
        for arrived, key, id_home, key_home in zip(events, keys, by_id, by_key, strict=True):
            event, position, arrival = arrived
            previous, place = position, place + 1 if position == previous else 0
            home = key_home if key is None else id_home
            if key is not None and home == here and type(event) is Pageview:
                if not self._is_new_hit(event, key, position, arrival, outcome):
                    continue
                event.id, home = None, key_home
            if home == here or type(event) in (Tick, DeleteAccount):
                kept.append(arrived)
            else:
                self._forwarding.send_event(home, key is not None, Forwarded((position, place), arrival, event))
        return kept

    def _is_new_hit(self, hit: Pageview, key: int, position: int, arrival: float, outcome: Outcome) -> bool:
        week = event_week(hit, self._calendar)
        try:
            is_new = self._state.seen.claim_one(key, (PAGEVIEW + hit.project, week), hit.time, arrival)
        except BadValue as error:
            outcome.problems.append((position, str(error)))
            return False
        outcome.weeks[week] += not is_new
        return is_new

    def _count_whole(self, events: list[_Arrived], outcome: Outcome) -> None:
        """Articles are read together, but none is moved past an undo: its import may be made again."""
        state = self._state
        for _, run in groupby(events, key=lambda arrived: type(arrived[0]) is Undo):
            news, positions = [], []
            for event, position, arrival in run:
                if type(event) is News:
                    news.append(event)
                    positions.append(position)
                    continue
                try:
                    self._count_one(event, arrival, outcome.weeks)
                except BadValue as error:
                    outcome.problems.append((position, str(error)))
            if news:
                state.texts.read_under(NEWS, self._reading.definitions(NEWS), outcome)
                state.texts.add(self._reading.news(news, positions), state.progress.arrived, outcome)

    def _count_one(self, event: Event, arrival: float, weeks: collections.Counter[int]) -> None:
        state, progress = self._state, self._state.progress
        if isinstance(event, DeleteAccount):
            if self._keeps_links:
                self._deleted_accounts.append(self._reading.reports.account(event.author))
            return
        if isinstance(event, Undo):
            if (key := self._ids.key_of(event)) is None:
                state.series.undo(event)
            else:
                state.texts.undo_article(key, event.imported)
            return
        week = event_week(event, self._calendar)
        if isinstance(event, Pageview):
            state.series.add_pageview(event, week, arrival)
        elif isinstance(event, Signal):
            state.series.add_signal(event, week, arrival)
        elif isinstance(event, Official):
            state.officials.add(event, arrival)
        elif isinstance(event, Tick):
            progress.tick = event.time if progress.tick is None else max(progress.tick, event.time)
            if event.final:
                progress.final_week = week if progress.final_week is None else max(progress.final_week, week)
        weeks[week] += 1

    def _reject(self, batch: Batch, position: int, reason: str) -> Rejected:
        counts, kind = self._state.progress.rejected, _kind_of(reason)
        kind = kind if kind in counts or len(counts) < _KINDS_OF_REASON else "other"
        counts[kind] = counts.get(kind, 0) + 1
        if batch.is_file:
            return Rejected(reason, batch.source, line=position)
        return Rejected(reason, batch.source, partition=self._partition, offset=position)


def _kind_of(reason: str) -> str:
    """The reason without its values. What is wrong with a field stays, since that is what its producer must change.

    >>> _kind_of("bad post: Expected `str`, got `null` - at `text`")
    'bad post: Expected `str`, got `null` - at `text`'
    >>> _kind_of("broken JSON: unexpected character at character 2"), _kind_of("2021 has no week 53")
    ('broken JSON', '… has no week …')
    """
    return _PARTICULARS.sub("…", reason if reason.startswith("bad ") else reason.partition(":")[0])
