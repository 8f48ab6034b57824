"""The range and the ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, count

from weekcast.schemas.weeks import Calendar
from weekcast.web.words import ENGLISH, Language


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]

    def fraction(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def number_axis(values: Sequence[float], most_ticks: int, language: Language = ENGLISH) -> Axis:
    """An axis that covers `values` and ends on round ticks.

    >>> list(number_axis([0, 0.87], 6).ticks.values()), list(number_axis([0, 52_000], 5).ticks.values())
    (['0.0', '0.2', '0.4', '0.6', '0.8', '1.0'], ['0', '20k', '40k', '60k'])
    """
    low, high = float(min(values)), float(max(values))
    if math.isclose(low, high, rel_tol=1e-6, abs_tol=1e-12):
        high = low + max(abs(low) / 2, 1)
    smallest = math.floor(math.log10((high - low) / most_ticks))
    for step in (digit * 10.0**power for power in count(smallest) for digit in (1, 2, 5)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first < max(most_ticks, 3):
            break
    size = max(abs(first), abs(last)) * step
    units = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
    unit, suffix = next((u for u in units if size >= 10_000 and step >= u[0]), (1, ""))
    decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    ticks = {
        n * step: language.number(n * step / unit, decimals) + (suffix if n else "") for n in range(first, last + 1)
    }
    return Axis(first * step, last * step, ticks)


def week_axis(weeks: Sequence[float], calendar: Calendar, most_ticks: int, language: Language = ENGLISH) -> Axis:
    """An axis of weeks, marked at years, months or the first days of weeks, as its length allows.

    >>> [list(week_axis([2800, last], Calendar.ISO, 3).ticks.values()) for last in (2960, 2840, 2804)]
    [['2024', '2025', '2026'], ['Oct', '2024', 'Apr'], ['25 Sep', '11 Sep', '28 Aug']]
    """
    first, last = int(min(weeks)), int(max(weeks))
    months = _months(first, last, calendar)
    if len(months) < 3:
        every_few = range(last, first - 1, -math.ceil((last + 1 - first) / most_ticks))
        ticks = {float(week): language.day(calendar.first_day(week), "short") for week in every_few}
        return Axis(first - 0.5, last + 0.5, ticks)
    step = next(n for n in chain((1, 2, 3, 4, 6), count(12, 12)) if len(months) <= n * (most_ticks + 0.5))
    ticks = {
        place: str(day.year) if day.month == 1 else language.day(day, "month")
        for place, day in months.items()
        if (12 * day.year + day.month - 1) % step == 0
    }
    return Axis(first - 0.5, last + 0.5, ticks)


def month_axis(weeks: Sequence[float], calendar: Calendar, language: Language = ENGLISH) -> Axis:
    """An axis of about a year of weeks, marked where each month begins, and with no year.

    >>> list(month_axis([2800, 2810], Calendar.ISO).ticks.values())
    ['Sep', 'Oct', 'Nov']
    """
    first, last = int(min(weeks)), int(max(weeks))
    ticks = {place: language.day(day, "month") for place, day in _months(first, last, calendar).items()}
    return Axis(first - 0.5, last + 0.5, ticks)


def _months(first: int, last: int, calendar: Calendar) -> dict[float, date]:
    """The first day of each month in these weeks, by its place on their axis."""
    start, end = calendar.first_day(first), calendar.last_day(last)
    days = (date(year, month, 1) for year in range(start.year, end.year + 1) for month in range(1, 13))
    return {first - 0.5 + (day - start).days / 7: day for day in days if start <= day <= end}
