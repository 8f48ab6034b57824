"""The range and the ticks of a chart's axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]

    def fraction(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def number_axis(values: Sequence[float], most_ticks: int) -> Axis:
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
    ticks = {n * step: f"{n * step / unit:,.{decimals}f}{suffix if n else ''}" for n in range(first, last + 1)}
    return Axis(first * step, last * step, ticks)


def week_axis(weeks: Sequence[float], calendar: Calendar, most_ticks: int) -> Axis:
    """An axis of weeks, marked at years, quarters or every few weeks, as its length allows.

    >>> list(week_axis([2800, 2960], Calendar.ISO, 5).ticks.values())
    ['2024', '2025', '2026']
    """
    first, last = int(min(weeks)), int(max(weeks))
    dated = {week: calendar.year_and_number(week) for week in range(first, last + 1)}
    ticks: dict[float, str]
    if len(dated) > 26 * most_ticks:
        step = math.ceil(len(dated) / 52 / most_ticks)
        ticks = {week: str(year) for week, (year, number) in dated.items() if number == 1 and year % step == 0}
    elif len(dated) > 8 * most_ticks:
        numbers = (1, 27) if len(dated) > 13 * most_ticks else (1, 14, 27, 40)
        ticks = {week: calendar.label(week) for week, (_, number) in dated.items() if number in numbers}
    else:
        ticks = {week: calendar.label(week) for week in range(last, first - 1, -math.ceil(len(dated) / most_ticks))}
    return Axis(first - 0.5, last + 0.5, ticks)


def month_axis(weeks: Sequence[float], calendar: Calendar) -> Axis:
    """An axis of about a year of weeks, marked where each month begins.

    >>> list(month_axis([2800, 2810], Calendar.ISO).ticks.values())
    ['Sep', 'Oct', 'Nov']
    """
    first, last = int(min(weeks)), int(max(weeks))
    days = (calendar.first_day(first) + timedelta(days=n) for n in range(7 * (last + 1 - first)))
    ticks = {first - 0.5 + n / 7: f"{day:%b}" for n, day in enumerate(days) if day.day == 1}
    return Axis(first - 0.5, last + 0.5, ticks)
