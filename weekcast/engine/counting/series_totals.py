"""What the values of a page or signal add up to in a week, given that the coarsest period wins."""

from math import fsum
from typing import NamedTuple

from weekcast.engine.messages import Bucket, Tally

# A series' week is divided into slots, numbered from these: 168 hours, single hits by hour, 7 days, the whole week.
HOURS, HITS, DAYS, WHOLE = 0, 168, 336, 343

SeriesKey = tuple[str, str]
"""A region and a name."""


class Total(NamedTuple):
    value: float
    daily: list[float] | None = None
    """None if the week came whole."""
    whole_days: int | None = None
    """A bit for each day that came whole. None if the week did, or single hits count."""
    hours: int = 0
    """A bit for each hour that came."""


def total_of(values: dict[int, float]) -> Total:
    """
    >>> total_of({HITS + 1: 2, HOURS + 1: 5, HITS + 2: 1, HITS + 24: 9, DAYS + 1: 100})[:2]
    (106.0, [6, 100, 0, 0, 0, 0, 0])
    """
    if WHOLE in values:
        return Total(values[WHOLE])
    by_day: list[list[float]] = [[] for _ in range(7)]
    has_hits, whole_days, hours = False, 0, 0
    for slot, value in values.items():
        day = slot - DAYS if slot >= DAYS else slot % HITS // 24
        if slot >= DAYS:
            whole_days |= 1 << day
        elif slot < HITS:
            hours |= 1 << slot
        if slot >= DAYS or not (DAYS + day in values or slot - HITS in values):
            by_day[day].append(value)
            has_hits = has_hits or HITS <= slot < DAYS
    daily = [int(views) if views.is_integer() else views for views in map(fsum, by_day)]  # Integers are stored smaller.
    return Total(fsum(value for day in by_day for value in day), daily, None if has_hits else whole_days, hours)


def tally_of(bucket: Bucket, newest: float, totals: dict[SeriesKey, Total]) -> Tally:
    tally, hours = Tally(*bucket, newest), 0
    for (region, name), total in totals.items():
        tally.counts.setdefault(region, {})[name] = total.value
        hours |= total.hours
        if total.daily is not None:
            tally.daily[name] = total.daily
            if total.whole_days is None:
                tally.hits = True
            else:
                tally.days[name] = total.whole_days
    tally.hours = [hour for hour in range(hours.bit_length()) if hours >> hour & 1]
    return tally
