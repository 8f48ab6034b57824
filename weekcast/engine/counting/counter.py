"""The counting half of the engine: one `Counter` per partition turns records into partial counts.

Its state after a given offset does not depend on how the records were batched. To be exact through a crash, a driver
delivers a `Fed`'s records and then `partial()`, before it stores the `changes()` taken together with that partial.
"""

import collections
import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from msgspec import structs

from weekcast.engine.counting.intake import Arrived, Batch, Intake, Sorted
from weekcast.engine.counting.officials import OfficialFigures
from weekcast.engine.counting.seen_ids import Contribution, SeenIds
from weekcast.engine.counting.series_counts import SeriesCounts
from weekcast.engine.counting.text_counts import TextCounts, TextTools
from weekcast.engine.event_weeks import event_week
from weekcast.engine.messages import Partial, Progress
from weekcast.engine.state import Chunks, Layout, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Delete, News, Official, Pageview, Post, Signal, Tick, Undo
from weekcast.schemas.outputs import Rejected
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import NEWS, PAGEVIEW, POST
from weekcast.schemas.times import WEEK_SECONDS

_PARTICULARS = re.compile(r""":.*|'.*?'|".*?"|\b\d[\w.,-]*""", re.DOTALL)
_KINDS_OF_REASON = 50
_IDS_PER_PARTITION = 2_000_000_000
"""The table of ids numbers its rows in 32 bits."""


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


class Counter:
    """One partition's counts. `secret` keys the hashes of ids, authors and texts: every partition has the same."""

    def __init__(
        self,
        settings: Settings,
        secret: bytes,
        load_tools: Callable[[], TextTools],
        partition: int = 0,
        partitions: int = 1,
        chunks: Chunks | None = None,
    ) -> None:
        chunks, key = chunks or {}, blake2b(secret, digest_size=32).digest()
        derived = blake2b(b"ids", key=key, digest_size=16).digest()
        self._layout = Layout(settings.calendar.value, partitions, derived[8:].hex())
        self._layout.check(chunks)
        self._settings, self._partition = settings, partition
        self._intake = Intake(settings.calendar, partition, partitions, chunks)
        self._seen = SeenIds(int.from_bytes(derived[:8]), chunks)
        self._texts = TextCounts(settings.calendar, key, self._seen, load_tools, chunks)
        self._series = SeriesCounts(settings.calendar, chunks)
        self._officials = OfficialFigures(settings, chunks)
        self._named_regions: Shelf[str, bool] = Shelf("regions", str, bool)
        self._named_regions.load(chunks)
        self._stored: Shelf[int, Progress] = Shelf("progress", int, Progress)
        self._stored.load(chunks)
        self._progress = self._stored.setdefault(partition, Progress())

    @property
    def next_offset(self) -> int:
        """Where to go on reading. For files it only counts the records read."""
        return self._progress.offset

    def feed(self, batch: Batch) -> Fed:
        progress = self._progress
        first = 0 if batch.is_file else progress.offset
        fresh = sum(position >= first for position in batch.positions)
        found, weeks = self._intake.sort(batch, first), collections.Counter[int]()
        if fresh:
            progress.offset = progress.offset + fresh if batch.is_file else batch.positions[-1] + 1
            progress.arrived = max(progress.arrived, *batch.arrivals)
            self._count(found, weeks)
        rejected = [self._reject(batch, position, reason) for position, reason in sorted(found.problems)]
        return Fed(max(fresh - len(dict(found.problems)), bool(weeks)), rejected, found.forwards, weeks)

    def partial(self, caught_up_at: float | None = None) -> Partial:
        """What changed since the last partial. `caught_up_at` is a time at which nothing was left to read."""
        progress, settings = self._progress, self._settings
        progress.through = max(progress.through, progress.arrived, caught_up_at or 0.0)
        unused_since = progress.through - settings.retention_weeks * WEEK_SECONDS
        max_ids = min(settings.max_ids // self._layout.partitions, _IDS_PER_PARTITION)
        for bucket in self._seen.forget(unused_since, max_ids):
            self._texts.mark_forgotten(bucket)
        tallies, reports = self._texts.unsent()
        snapshot = structs.replace(progress, rejected=dict(progress.rejected))
        tallies += self._series.unsent()
        return Partial(
            self._partition, snapshot, tallies, reports, self._officials.unsent(), self._texts.unsent_articles()
        )

    def changes(self) -> dict[str, bytes | None]:
        """The chunks of state that changed since the last call."""
        self._stored.touch(self._partition)
        parts = (
            self._intake,
            self._seen,
            self._texts,
            self._series,
            self._officials,
            self._named_regions,
            self._stored,
        )
        return self._layout.chunk() | {name: chunk for part in parts for name, chunk in part.changes().items()}

    def _count(self, found: Sorted, weeks: collections.Counter[int]) -> None:
        """Events are counted a type at a time, but none is moved past an undo: its import may be made again."""
        by_type: dict[type, list[Arrived]] = collections.defaultdict(list)
        for arrived in found.events:
            if type(event := arrived[0]) is not Undo:
                by_type[type(event)].append(arrived)
                continue
            if by_type:
                self._count_by_type(by_type, found, weeks)
                by_type.clear()
            if event.source == NEWS:
                self._texts.undo_article(event)
            else:
                self._series.undo(event)
        self._count_by_type(by_type, found, weeks)

    def _count_by_type(
        self, by_type: dict[type, list[Arrived]], found: Sorted, weeks: collections.Counter[int]
    ) -> None:
        now = self._progress.arrived
        posts: list[Any] = by_type.pop(Post, [])
        for source, group, add in (
            (POST, [arrived for arrived in posts if not arrived[0].repost], self._texts.add_posts),
            (NEWS, by_type.pop(News, []), self._texts.add_news),
        ):
            items, item_weeks = self._admit_texts(source, group, found.problems)
            if items:
                add(items, item_weeks, now)
                weeks.update(item_weeks)
        deletes: list[Any] = by_type.pop(Delete, [])
        if deletes:
            self._texts.delete([arrived[0] for arrived in deletes], now)
        for group in by_type.values():
            for event, position, arrival in group:
                week = event_week(event, self._settings.calendar)
                try:
                    self._count_one(event, week, arrival)
                    weeks[week] += 1
                except BadValue as error:
                    found.problems.append((position, str(error)))

    def _count_one(self, event: object, week: int, arrival: float) -> None:
        progress = self._progress
        if isinstance(event, Pageview):
            if event.period or event.id is None or self._is_new_hit(event.project, event.id, week, arrival):
                self._series.add_pageview(event, week, arrival)
        elif isinstance(event, Signal):
            self._check_region(event.region)
            self._series.add_signal(event, week, arrival)
        elif isinstance(event, Official):
            self._officials.add(event, arrival)
        elif isinstance(event, Tick):
            progress.tick = event.time if progress.tick is None else max(progress.tick, event.time)
            if event.final:
                progress.final_week = week if progress.final_week is None else max(progress.final_week, week)

    def _admit_texts(
        self, source: str, group: list[Any], problems: list[tuple[int, str]]
    ) -> tuple[list[Any], list[int]]:
        """The posts or articles that can be counted, and their weeks."""
        items = [arrived[0] for arrived in group]
        times = np.array([item.time for item in items])
        weeks = ((times + self._settings.calendar.shift_seconds) // WEEK_SECONDS).astype(int).tolist()
        known_regions = {item.region for item in items} - {None} <= self._named_regions.keys()
        if known_regions and not any(self._seen.is_forgotten(source, week) for week in set(weeks)):
            return items, weeks
        admitted = []
        for i, (item, position, _) in enumerate(group):
            try:
                self._check_remembered(source, weeks[i])
                self._check_region(item.region)
                admitted.append(i)
            except BadValue as error:
                problems.append((position, str(error)))
        return [items[i] for i in admitted], [weeks[i] for i in admitted]

    def _is_new_hit(self, project: str, hit_id: str, week: int, arrival: float) -> bool:
        seen, source = self._seen, PAGEVIEW + project
        self._check_remembered(source, week)
        codes = np.array([seen.code(Contribution(source, week))], np.int32)
        return bool(seen.claim(seen.keys(source, [hit_id]), codes, arrival)[1])

    def _check_remembered(self, source: str, week: int) -> None:
        if self._seen.is_forgotten(source, week):
            label = self._settings.calendar.label(week)
            raise BadValue(
                f"past the retention: the ids of {label} are forgotten, so this cannot be told from a duplicate"
            )

    def _check_region(self, region: str | None) -> None:
        if region is not None and region not in self._named_regions:
            if len(self._named_regions) >= limits.REGIONS:
                raise BadValue(f"over the limit of {limits.REGIONS:,} regions")
            self._named_regions.put(region, True)

    def _reject(self, batch: Batch, position: int, reason: str) -> Rejected:
        counts, kind = self._progress.rejected, _kind_of(reason)
        kind = kind if kind in counts or len(counts) < _KINDS_OF_REASON else "other"
        counts[kind] = counts.get(kind, 0) + 1
        if batch.is_file:
            return Rejected(reason, batch.source, line=position)
        return Rejected(reason, batch.source, partition=self._partition, offset=position)


def _kind_of(reason: str) -> str:
    """
    >>> _kind_of("broken JSON: unexpected character at character 2"), _kind_of("2021 has no week 53")
    ('broken JSON', '… has no week …')
    """
    return _PARTICULARS.sub(lambda match: "" if match[0][0] == ":" else "…", reason)
