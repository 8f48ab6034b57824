"""Weekly values of pageviews and ready-made signals in one partition."""

from collections.abc import Callable
from functools import cache
from math import inf

from msgspec import Struct

from weekcast.engine.counting.region_limit import RegionLimit
from weekcast.engine.counting.series_totals import DAYS, HITS, HOURS, WHOLE, SeriesKey, Total, tally_of, total_of
from weekcast.engine.counting.single_hits import SingleHits
from weekcast.engine.event_weeks import PERIOD_SECONDS, pageview_middle
from weekcast.engine.messages import UNPLACED, Bucket, Tally, own_region
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Pageview, Signal, Undo
from weekcast.schemas.regions import normal_region
from weekcast.schemas.sources import PAGEVIEW, SIGNAL, own_name
from weekcast.schemas.strata import split_stratum, with_stratum
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS
from weekcast.schemas.weeks import Calendar

_FIRST_SLOTS = {"hour": HOURS, "day": DAYS, "week": WHOLE}
_BUCKETS_KEPT_PER_SOURCE = 2

Slots = dict[int, tuple[float, float]]
"""Each slot's value, and when that arrived. Single hits are kept apart."""


class _Week(Struct, array_like=True):
    newest: float
    series: dict[tuple[str, str], Slots] = {}
    """By region and name."""
    replaced: dict[str, dict[tuple[tuple[str, str], int], list[tuple[float, float | None]]]] = {}
    """By page or signal, then series and slot: the imports that changed it, oldest first, and what each replaced."""


class SeriesCounts:
    """Keeps each period's latest value, and lets the coarsest period win where periods overlap."""

    def __init__(self, calendar: Calendar, regions: RegionLimit, chunks: Chunks) -> None:
        self._calendar, self._regions = calendar, regions
        self._weeks: Shelf[Bucket, _Week] = Shelf("series", Bucket, _Week)
        self._weeks.load(chunks)
        for week in self._weeks.values():  # Format 1 may hold `UK` beside `GB`.
            week.series = {(region and normal_region(region), name): one for (region, name), one in week.series.items()}
        self._buckets: dict[str, list[Bucket]] = {}
        for bucket in self._weeks:
            self._buckets.setdefault(bucket[0], []).append(bucket)
        self._shrunk: set[Bucket] = set()
        """Those whose `newest` may be the time of a value that was taken back."""
        self._unsent: set[Bucket] = set()
        self._totals: dict[Bucket, dict[SeriesKey, Total]] = {}
        """Of the series that have not changed, in the buckets that were sent last."""
        self._regions_in_use: dict[Bucket, set[str]] = {}
        """Only for buckets that are large enough to reach the limit."""
        self._hits = SingleHits(chunks)
        self._newest: Shelf[Bucket, float] = Shelf("newest-hits", Bucket, float)
        self._newest.load(chunks)
        self._move_hits_out_of_slots()

    def add_pageview(self, view: Pageview, week: int, arrival: float) -> None:
        bucket, series, start = (PAGEVIEW + view.project, week), (UNPLACED, view.page), self._calendar.start(week)
        if view.period:
            number = int((pageview_middle(view) - start) // PERIOD_SECONDS[view.period])
            time, slot = start + number * PERIOD_SECONDS[view.period], _FIRST_SLOTS[view.period] + number
            self._set(bucket, time, series, slot, view.views, arrival, view.imported)
            return
        self._with_series(bucket, series)
        self._hits.add(bucket, int((view.time - start) // HOUR_SECONDS), view.page, view.views, arrival)
        if view.time > self._newest.get(bucket, -inf):
            self._newest.put(bucket, view.time)
        self._totals.get(bucket, {}).pop(series, None)

    def add_signal(self, signal: Signal, week: int, arrival: float) -> None:
        series = (own_region(signal.region), with_stratum(signal.name, signal.stratum))
        self._set(
            (SIGNAL + signal.source, week),
            self._calendar.start(week),
            series,
            WHOLE,
            signal.value,
            arrival,
            signal.imported,
        )

    def undo(self, undo: Undo) -> None:
        """Put back what the import replaced, except where something else has replaced the import's value since."""
        for bucket in self._buckets.get(undo.source, ()):
            week = self._weeks[bucket]
            for (series, slot), imports in list(week.replaced.get(undo.name, {}).items()):
                at = next((at for at, (imported, _) in enumerate(imports) if imported == undo.imported), None)
                if at is None:
                    continue
                _, old = imports.pop(at)
                if at < len(imports):  # Undoing the later import must not bring this one's value back.
                    imports[at] = (imports[at][0], old)
                else:
                    _restore(week, series, slot, old)
                    if not week.series[series] and not self._hits.slots(bucket, series[1]):
                        del week.series[series]
                    self._totals.pop(bucket, None)
                    self._regions_in_use.pop(bucket, None)
                if not imports:
                    del week.replaced[undo.name][series, slot]
                self._weeks.touch(bucket)
                self._unsent.add(bucket)
                self._shrunk.add(bucket)

    def move_to(self, home_of: Callable[[str], "SeriesCounts"]) -> None:
        """Give each page and signal to the partition of its Kafka key."""
        home_of = cache(home_of)
        for bucket, week in self._weeks.items():
            source, newest = own_name(bucket[0]), self._newest_time(bucket)
            for series, slots in week.series.items():
                name = split_stratum(series[1])[0]
                own = home_of(f"{source}/{name}")._with_series(bucket, series, limited=False)
                own.newest = max(own.newest, newest)
                own.series[series].update(slots)
                if name in week.replaced:
                    own.replaced[name] = week.replaced[name]
            for hour, pages in self._hits.hours(bucket).items():
                for page, views in pages.items():
                    home_of(f"{source}/{page}")._hits.add(bucket, hour, page, views, 0.0)

    def drop(self, is_unwanted: Callable[[str, str], bool]) -> set[str]:
        """Remove the values of some sources and regions, and return the sources that had any."""
        sources = set()
        for bucket, week in self._weeks.items():
            if gone := {series for series in week.series if is_unwanted(bucket[0], series[0])}:
                week.series = {series: slots for series, slots in week.series.items() if series not in gone}
                for name, replaced in week.replaced.items():
                    week.replaced[name] = {key: imports for key, imports in replaced.items() if key[0] not in gone}
                if not week.series:
                    week.newest = -inf
                    self._newest.put(bucket, -inf)
                    self._hits.drop(bucket)
                self._totals.pop(bucket, None)
                self._regions_in_use.pop(bucket, None)
                self._weeks.touch(bucket)
                self._unsent.add(bucket)
                sources.add(bucket[0])
        return sources

    def resend_all(self) -> None:
        self._unsent.update(self._weeks)

    def unsent(self, now: float, thrifty: bool) -> list[Tally]:
        """The tallies that changed since the last call. With `thrifty`, those that only hits changed may wait."""
        self._settle_newest()
        due = self._hits.due(now, lambda bucket: len(self._weeks[bucket].series) if thrifty else 0)
        buckets, self._unsent = self._unsent.union(due), set()
        return [self._tally(bucket) for bucket in sorted(buckets)]

    def changes(self) -> dict[str, bytes | None]:
        self._settle_newest()
        return self._weeks.changes() | self._hits.changes() | self._newest.changes()

    def _tally(self, bucket: Bucket) -> Tally:
        totals = self._totals.pop(bucket, {})
        for series, slots in self._weeks[bucket].series.items():
            if series not in totals:
                values = {slot: value for slot, (value, _) in slots.items()}
                totals[series] = total_of(values | self._hits.slots(bucket, series[1]))
        self._totals[bucket] = totals
        if len(self._totals) > _BUCKETS_KEPT_PER_SOURCE * len(self._buckets):
            del self._totals[next(iter(self._totals))]
        return tally_of(bucket, self._newest_time(bucket), totals)

    def _newest_time(self, bucket: Bucket) -> float:
        return max(self._weeks[bucket].newest, self._newest.get(bucket, -inf))

    def _settle_newest(self) -> None:
        while self._shrunk:
            week = self._weeks[bucket := self._shrunk.pop()]
            slots = {slot for slots in week.series.values() for slot in slots}
            latest = self._calendar.start(bucket[1]) + max(map(_latest_start_seconds, slots), default=-inf)
            week.newest = min(week.newest, latest)

    def _move_hits_out_of_slots(self) -> None:
        """Format 1 has a week's hits in one chunk with its other values."""
        for bucket, week in self._weeks.items():
            for (_, page), slots in week.series.items():
                for slot in [slot for slot in slots if HITS <= slot < DAYS]:
                    self._hits.add(bucket, slot - HITS, page, *slots.pop(slot))
                    self._newest.put(bucket, week.newest)
                    self._weeks.touch(bucket)

    def _set(
        self,
        bucket: Bucket,
        time: float,
        series: tuple[str, str],
        slot: int,
        value: float,
        arrival: float,
        imported: float | None,
    ) -> None:
        week = self._with_series(bucket, series)
        slots = week.series[series]
        if slot in slots and arrival < slots[slot][1]:  # It was overtaken while being forwarded from another partition.
            return
        if imported is not None:
            _note_import(week, series, slot, imported, value)
        elif week.replaced:
            week.replaced.get(split_stratum(series[1])[0], {}).pop((series, slot), None)
        slots[slot] = (value, arrival)
        week.newest = max(week.newest, time)
        self._weeks.touch(bucket)
        self._unsent.add(bucket)
        self._totals.get(bucket, {}).pop(series, None)

    def _with_series(self, bucket: Bucket, series: SeriesKey, limited: bool = True) -> _Week:
        """The bucket's week, in which the series is made if need be."""
        week = self._weeks.get(bucket) or _Week(-inf)
        if series not in week.series:
            if limited:
                self._check_room(bucket, week, series[0])
            if bucket not in self._weeks:
                self._buckets.setdefault(bucket[0], []).append(bucket)
            week.series[series] = {}
            self._weeks.put(bucket, week)
            if bucket in self._regions_in_use:
                self._regions_in_use[bucket].add(series[0])
        return week

    def _check_room(self, bucket: Bucket, week: _Week, region: str) -> None:
        if bucket[0] not in self._buckets and len(self._buckets) >= limits.SOURCES:
            raise BadValue(f"over the limit of {limits.SOURCES:,} projects and sources")
        if len(week.series) >= limits.SIGNALS_PER_WEEK:
            raise BadValue(f"over the limit of {limits.SIGNALS_PER_WEEK:,} series a week from one source")
        if len(week.series) >= limits.REGIONS:
            if bucket not in self._regions_in_use:
                self._regions_in_use[bucket] = {region for region, _ in week.series}
            self._regions.check(region, self._regions_in_use[bucket])


def _note_import(week: _Week, series: tuple[str, str], slot: int, imported: float, value: float) -> None:
    """A value that only repeats the one held belongs to whatever brought that."""
    old = week.series[series].get(slot, (None,))[0]
    if old != value:
        imports = week.replaced.setdefault(split_stratum(series[1])[0], {}).setdefault((series, slot), [])
        if all(earlier != imported for earlier, _ in imports):
            imports.append((imported, old))


def _restore(week: _Week, series: tuple[str, str], slot: int, old: float | None) -> None:
    slots = week.series[series]
    _, arrival = slots.pop(slot)
    if old is not None:
        slots[slot] = (old, arrival)


def _latest_start_seconds(slot: int) -> float:
    """How long after the week's start an event in this slot starts, at the latest."""
    if slot >= DAYS:
        return 0 if slot == WHOLE else (slot - DAYS) * DAY_SECONDS
    return slot * HOUR_SECONDS
