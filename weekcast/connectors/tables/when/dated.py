"""Weeks from a column of dates. Days are counted from 1 January 1970."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.when.columns import Dated
from weekcast.connectors.tables.when.labels import RANGE
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

Days = NDArray[np.float64]
"""NaN where a row has none."""

MONDAY, SATURDAY, SUNDAY = 0, 5, 6
STARTS, HOLDS, ENDS = 3, 0, -3
"""Days from a date to the middle of its week. A date that is neither edge stands for the week that holds it."""

_EPOCH = date(1970, 1, 1)
_SHORTEST_MONTH = 28


@dataclass(frozen=True)
class Dates:
    column: int
    days: Days
    weekday: int | None
    """The weekday of most of them. None for daily rows."""
    shifts: tuple[int, ...]
    """How they may lie in their weeks. Only a bare Sunday has two ways."""

    def first_weekday(self, shift: int) -> int | None:
        """The day on which the table's weeks start, if the dates show it."""
        return None if self.weekday is None or shift == HOLDS else (self.weekday + shift - 3) % 7

    def is_stray(self) -> NDArray[np.bool_]:
        return np.zeros(len(self.days), bool) if self.weekday is None else weekdays(self.days) != self.weekday


def read_dates(table: Table, dated: Dated, are_days: bool) -> Dates:
    """`are_days` says that each date is the day of a case or of a count, unless all fall on one weekday."""
    found = table.parsed(dated.column, _first_days)
    days = table.coded(dated.column).array(lambda text: found.get(text, np.nan))
    distinct = np.unique(days[~np.isnan(days)])
    counts = np.bincount(weekdays(distinct).astype(int), minlength=7)
    is_weekly = counts.max() == len(distinct) > 4 if are_days else 3 * counts.max() >= 2 * len(distinct) > 0
    weekday = int(counts.argmax()) if is_weekly else None
    if len(distinct) > 2 and weekday is None and _are_months(distinct, are_days):
        raise table.error(0, "the dates are a month or more apart, and weekcast needs weeks")
    is_daily = weekday is None and (are_days or (len(distinct) > 1 and np.median(np.diff(distinct)) < 6))
    if dated.edge and not is_daily:
        shifts: tuple[int, ...] = (STARTS if dated.edge == "start" else ENDS,)
    else:
        usual: dict[int | None, tuple[int, ...]] = {MONDAY: (STARTS,), SATURDAY: (ENDS,), SUNDAY: (STARTS, ENDS)}
        shifts = usual.get(weekday, (HOLDS,))
    return Dates(dated.column, days, weekday, shifts)


def weeks_of(days: Any, calendar: Calendar) -> Any:
    """The week that holds each day."""
    return (days + calendar.shift_seconds // DAY_SECONDS) // 7


def last_days(weeks: Any, calendar: Calendar) -> Any:
    return 7 * weeks + 6 - calendar.shift_seconds // DAY_SECONDS


def weekdays(days: Days) -> Days:
    return (days + _EPOCH.weekday()) % 7


def as_date(day: float) -> date:
    return _EPOCH + timedelta(days=int(day))


def _first_days(cells: Collection[str]) -> dict[str, int]:
    """Of a range of dates, the first."""
    starts = {cell: RANGE.split(cell)[0] for cell in cells}
    try:
        moments = parse_dates(dict.fromkeys(starts.values()))
    except BadCell as error:
        raise BadCell(next(cell for cell in cells if starts[cell] == error.cell), error.problem) from None
    return {cell: (moments[start].date() - _EPOCH).days for cell, start in starts.items()}


def _are_months(distinct: Days, are_days: bool) -> bool:
    if not are_days:
        return bool(np.diff(distinct).min() >= _SHORTEST_MONTH)
    return any(all(as_date(day + later).day == 1 for day in distinct) for later in (0, 1))
