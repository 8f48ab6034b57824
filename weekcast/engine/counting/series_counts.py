"""Weekly values of pageviews and ready-made signals in one partition."""

from math import fsum

from msgspec import Struct

from weekcast.engine.event_weeks import PERIOD_SECONDS, pageview_middle
from weekcast.engine.messages import UNPLACED, Bucket, Tally, own_region
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Pageview, Signal
from weekcast.schemas.regions import normal_region
from weekcast.schemas.sources import PAGEVIEW, SIGNAL
from weekcast.schemas.strata import with_stratum
from weekcast.schemas.times import HOUR_SECONDS
from weekcast.schemas.weeks import Calendar

# A series' week is divided into slots, numbered from these: 168 hours, single hits by hour, 7 days, the whole week.
_HOURS, _HITS, _DAYS, _WHOLE = 0, 168, 336, 343
_FIRST_SLOTS = {"hour": _HOURS, "day": _DAYS, "week": _WHOLE}

Slots = dict[int, tuple[float, float]]
"""Each slot's value, and when that arrived."""


class _Week(Struct, array_like=True):
    newest: float
    series: dict[tuple[str, str], Slots] = {}
    """By region and name."""


class SeriesCounts:
    """Keeps each period's latest value, and lets the coarsest period win where periods overlap."""

    def __init__(self, calendar: Calendar, chunks: Chunks) -> None:
        self._calendar = calendar
        self._weeks: Shelf[Bucket, _Week] = Shelf("series", Bucket, _Week)
        self._weeks.load(chunks)
        for week in self._weeks.values():  # Format 1 may hold `UK` beside `GB`.
            week.series = {(region and normal_region(region), name): one for (region, name), one in week.series.items()}
        self._sources = {source for source, _ in self._weeks}
        self._unsent: set[Bucket] = set()

    def add_pageview(self, view: Pageview, week: int, arrival: float) -> None:
        start = self._calendar.start(week)
        first, seconds = (
            (_FIRST_SLOTS[view.period], PERIOD_SECONDS[view.period]) if view.period else (_HITS, HOUR_SECONDS)
        )
        number = int((pageview_middle(view) - start) // seconds)
        time = start + number * seconds if view.period else view.time
        self._set((PAGEVIEW + view.project, week), time, (UNPLACED, view.page), first + number, view.views, arrival)

    def add_signal(self, signal: Signal, week: int, arrival: float) -> None:
        series = (own_region(signal.region), with_stratum(signal.name, signal.stratum))
        self._set((SIGNAL + signal.source, week), self._calendar.start(week), series, _WHOLE, signal.value, arrival)

    def unsent(self) -> list[Tally]:
        """The tallies that changed since the last call."""
        buckets, self._unsent = self._unsent, set()
        return [_tally(bucket, self._weeks[bucket]) for bucket in buckets]

    def changes(self) -> dict[str, bytes | None]:
        return self._weeks.changes()

    def _set(
        self, bucket: Bucket, time: float, series: tuple[str, str], slot: int, value: float, arrival: float
    ) -> None:
        week = self._weeks.get(bucket) or self._open(bucket, time)
        slots = week.series.get(series)
        if slots is None:
            if len(week.series) >= limits.SIGNALS_PER_WEEK:
                raise BadValue(f"over the limit of {limits.SIGNALS_PER_WEEK:,} series a week from one source")
            slots = week.series[series] = {}
        if slot in slots:
            old, old_arrival = slots[slot]
            if _HITS <= slot < _DAYS:
                value += old
            elif arrival < old_arrival:  # It was overtaken while being forwarded from another partition.
                return
        slots[slot] = (value, arrival)
        week.newest = max(week.newest, time)
        self._weeks.touch(bucket)
        self._unsent.add(bucket)

    def _open(self, bucket: Bucket, time: float) -> _Week:
        if bucket[0] not in self._sources and len(self._sources) >= limits.SOURCES:
            raise BadValue(f"over the limit of {limits.SOURCES:,} projects and sources")
        self._sources.add(bucket[0])
        return self._weeks.setdefault(bucket, _Week(time))


def _tally(bucket: Bucket, week: _Week) -> Tally:
    tally, hours = Tally(*bucket, week.newest), set[int]()
    for (region, name), slots in week.series.items():
        if _WHOLE in slots:
            value = slots[_WHOLE][0]
        else:
            value = fsum(value for slot, (value, _) in slots.items() if not _covered(slot, slots))
            hours.update(slot for slot in slots if slot < _HITS)
            if any(_HITS <= slot < _DAYS and not _covered(slot, slots) for slot in slots):
                tally.hits = True
            else:
                tally.days[name] = sum(1 << slot - _DAYS for slot in slots if slot >= _DAYS)
        tally.counts.setdefault(region, {})[name] = value
    tally.hours = sorted(hours)
    return tally


def _covered(slot: int, slots: Slots) -> bool:
    """A coarser period holds this slot's views too."""
    hour = slot % _HITS
    return slot < _DAYS and (_DAYS + hour // 24 in slots or (slot >= _HITS and hour in slots))
