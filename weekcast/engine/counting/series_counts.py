"""Weekly values of pageviews and ready-made signals in one partition."""

from math import fsum, inf

from msgspec import Struct

from weekcast.engine.event_weeks import PERIOD_SECONDS, pageview_middle
from weekcast.engine.messages import UNPLACED, Bucket, Tally, own_region
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Pageview, Signal, Undo
from weekcast.schemas.regions import normal_region
from weekcast.schemas.sources import PAGEVIEW, SIGNAL
from weekcast.schemas.strata import split_stratum, with_stratum
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS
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
    replaced: dict[str, dict[tuple[tuple[str, str], int], list[tuple[float, float | None]]]] = {}
    """By page or signal, then series and slot: the imports that changed it, oldest first, and what each replaced."""


class SeriesCounts:
    """Keeps each period's latest value, and lets the coarsest period win where periods overlap."""

    def __init__(self, calendar: Calendar, chunks: Chunks) -> None:
        self._calendar = calendar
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

    def add_pageview(self, view: Pageview, week: int, arrival: float) -> None:
        start = self._calendar.start(week)
        first, seconds = (
            (_FIRST_SLOTS[view.period], PERIOD_SECONDS[view.period]) if view.period else (_HITS, HOUR_SECONDS)
        )
        number = int((pageview_middle(view) - start) // seconds)
        time = start + number * seconds if view.period else view.time
        self._set(
            (PAGEVIEW + view.project, week),
            time,
            (UNPLACED, view.page),
            first + number,
            view.views,
            arrival,
            view.imported if view.period else None,
        )

    def add_signal(self, signal: Signal, week: int, arrival: float) -> None:
        series = (own_region(signal.region), with_stratum(signal.name, signal.stratum))
        self._set(
            (SIGNAL + signal.source, week),
            self._calendar.start(week),
            series,
            _WHOLE,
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
                if not imports:
                    del week.replaced[undo.name][series, slot]
                self._weeks.touch(bucket)
                self._unsent.add(bucket)
                self._shrunk.add(bucket)

    def unsent(self) -> list[Tally]:
        """The tallies that changed since the last call."""
        self._settle_newest()
        buckets, self._unsent = self._unsent, set()
        return [_tally(bucket, self._weeks[bucket]) for bucket in buckets]

    def changes(self) -> dict[str, bytes | None]:
        self._settle_newest()
        return self._weeks.changes()

    def _settle_newest(self) -> None:
        while self._shrunk:
            week = self._weeks[bucket := self._shrunk.pop()]
            slots = {slot for slots in week.series.values() for slot in slots}
            latest = self._calendar.start(bucket[1]) + max(map(_latest_start_seconds, slots), default=-inf)
            week.newest = min(week.newest, latest)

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
        if imported is not None:
            _note_import(week, series, slot, imported, value)
        elif week.replaced:
            week.replaced.get(split_stratum(series[1])[0], {}).pop((series, slot), None)
        slots[slot] = (value, arrival)
        week.newest = max(week.newest, time)
        self._weeks.touch(bucket)
        self._unsent.add(bucket)

    def _open(self, bucket: Bucket, time: float) -> _Week:
        if bucket[0] not in self._buckets and len(self._buckets) >= limits.SOURCES:
            raise BadValue(f"over the limit of {limits.SOURCES:,} projects and sources")
        self._buckets.setdefault(bucket[0], []).append(bucket)
        return self._weeks.setdefault(bucket, _Week(time))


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
    elif not slots:
        del week.series[series]


def _latest_start_seconds(slot: int) -> float:
    """How long after the week's start an event in this slot starts, at the latest."""
    if slot >= _DAYS:
        return 0 if slot == _WHOLE else (slot - _DAYS) * DAY_SECONDS
    return (slot if slot < _HITS else slot - _HITS + 1) * HOUR_SECONDS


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
