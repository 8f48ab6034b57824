"""Weekly series as read from tables, and the checks that each passes whatever its file looked like."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.days import Days, whole_weeks
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar

"""The most weeks times signals in one table, counting the weeks that it skips."""

Key = tuple[str | None, ...]


class Figure(NamedTuple):
    week: int
    issued: float | None
    value: float


@dataclass(frozen=True)
class OfficialSeries:
    """One target in one region. Either is None if the file does not say."""

    target: str | None
    region: str | None
    figures: list[Figure]
    """By week, then by issue. Missing values are left out."""
    tied: bool = False
    """Whether the file says which days its weeks hold."""


@dataclass(frozen=True)
class SignalTable:
    first_week: int
    names: list[str]
    values: NDArray[np.float64]
    """A row for every week from `first_week` on, a column for each name, and NaN where nothing is known."""
    source: str | None = None
    region: str | None = None
    tied: bool = False
    """Whether the file says which days its weeks hold."""


def long_series(
    when: Weeks,
    calendar: Calendar,
    keys: Sequence[Key],
    values: NDArray[np.float64],
    issued: Sequence[float | None] | None = None,
    days: Days | None = None,
) -> dict[Key, list[Figure]]:
    """The figures of each series, from a key, a value and perhaps a time of issue for each row."""
    _check_amounts(when.table, values)
    issues = issued or [None] * len(keys)
    if days:
        when, rows, values = whole_weeks(when, list(zip(keys, issues, strict=True)), values, days)
        keys, issues = [keys[row] for row in rows], [issues[row] for row in rows]
    table, amounts = when.table, values.tolist()
    found: dict[Key, dict[tuple[int, float | None], int]] = {}
    for row, (key, week, issue, amount) in enumerate(zip(keys, when.weeks, issues, amounts, strict=True)):
        if isnan(amount):
            continue
        if issue is not None and issue < calendar.start(week):
            raise table.error(row, f"issued on {format_time(issue)[:10]}, before {calendar.label(week)} began")
        earlier = found.setdefault(key, {}).setdefault((week, issue), row)
        if earlier != row and (amounts[earlier] != amount or _other_days(when, earlier, row)):
            what = " ".join(filter(None, (*key, calendar.label(week))))
            what += "" if issue is None else f" as issued on {format_time(issue)[:10]}"
            raise _repeated(when, earlier, row, f"two values for {what}: {amount:g} here and {amounts[earlier]:g}")
    return {
        key: sorted((Figure(*at, amounts[row]) for at, row in found[key].items()), key=_in_order)
        for key in sorted(found, key=lambda key: [part or "" for part in key])
    }


def wide_matrix(
    when: Weeks, calendar: Calendar, values: NDArray[np.float64], days: Days | None = None
) -> tuple[int, NDArray[np.float64]]:
    """The first week, and each row of `values` put at its week."""
    _check_amounts(when.table, values)
    if days:
        when, _, values = whole_weeks(when, [None] * len(values), values, days)
    rows: dict[int, int] = {}
    for row, week in enumerate(when.weeks):
        earlier = rows.setdefault(week, row)
        if earlier != row and (
            _other_days(when, earlier, row) or not np.array_equal(values[earlier], values[row], equal_nan=True)
        ):
            raise _repeated(when, earlier, row, f"two rows for {calendar.label(week)}: here and")
    matrix = empty_matrix(when.table.source, max(rows) - min(rows) + 1, values.shape[1])
    matrix[np.array(when.weeks) - min(rows)] = values
    return min(rows), matrix


def empty_matrix(source: str, weeks: int, signals: int) -> NDArray[np.float64]:
    if signals > limits.SIGNALS_PER_WEEK or weeks * signals > limits.CELLS:
        raise WeekcastError(
            f"{source}: {weeks:,} weeks of {signals:,} signals is over the limit of "
            f"{limits.SIGNALS_PER_WEEK:,} signals and {limits.CELLS:,} values"
        )
    return np.full((weeks, signals), np.nan)


def _check_amounts(table: Table, values: NDArray[np.float64]) -> None:
    """Refuse what an event could not carry."""
    bad = np.argwhere((values < 0) | (values > limits.VALUE))
    if len(bad):
        raise table.error(bad[0][0], f"{values[tuple(bad[0])]:g} is not between 0 and {limits.VALUE:g}")


def _other_days(when: Weeks, one: int, other: int) -> bool:
    return when.days is not None and when.days[one] != when.days[other]


def _repeated(when: Weeks, earlier: int, row: int, problem: str) -> WeekcastError:
    daily = "; `weekcast import --days sum` adds up daily rows" if _other_days(when, earlier, row) else ""
    return when.table.error(row, f"{problem} on line {when.table.lines[earlier]}{daily}")


def _in_order(figure: Figure) -> tuple[int, float]:
    return figure.week, -inf if figure.issued is None else figure.issued
