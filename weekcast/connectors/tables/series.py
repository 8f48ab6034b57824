"""Weekly series as read from tables, and the checks that each passes whatever its file looked like."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.table import Table
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar

MOST_CELLS = 50_000_000
"""The most weeks times signals in one table, counting the weeks that it skips."""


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


@dataclass(frozen=True)
class SignalTable:
    first_week: int
    names: list[str]
    values: NDArray[np.float64]
    """A row for every week from `first_week` on, a column for each name, and NaN where nothing is known."""
    source: str | None = None
    region: str | None = None


def check_amounts(table: Table, values: NDArray[np.float64]) -> None:
    """Refuse what an event could not carry. `values` has a row, or one value, for each row of the table."""
    bad = np.argwhere((values < 0) | (values > limits.VALUE))
    if len(bad):
        raise table.error(bad[0][0], f"{values[tuple(bad[0])]:g} is not between 0 and {limits.VALUE:g}")


def official_series(
    table: Table,
    calendar: Calendar,
    keys: Sequence[tuple[str | None, str | None]],
    weeks: Sequence[int],
    values: NDArray[np.float64],
    issued: Sequence[float | None] | None = None,
) -> list[OfficialSeries]:
    """Group a table's figures by their (target, region) keys. Each argument has an item for each row."""
    check_amounts(table, values)
    amounts = values.tolist()
    rows: dict[tuple[str | None, str | None], dict[tuple[int, float | None], int]] = {}
    for row, (key, week, issue) in enumerate(zip(keys, weeks, issued or [None] * len(weeks), strict=True)):
        if isnan(amounts[row]):
            continue
        if issue is not None and issue < calendar.start(week):
            raise table.error(row, f"issued on {format_time(issue)[:10]}, before {calendar.label(week)} began")
        earlier = rows.setdefault(key, {}).setdefault((week, issue), row)
        if amounts[earlier] != amounts[row]:
            what = " ".join(filter(None, (*key, calendar.label(week))))
            what += f" as issued on {format_time(issue)[:10]}" if issue is not None else ""
            hint = "" if issued else ". Give one row a week, and revisions an `issued` column"
            raise table.error(
                row,
                f"two values for {what}: {amounts[row]:g}, and {amounts[earlier]:g} on line {table.lines[earlier]}{hint}",
            )
    return [
        OfficialSeries(*key, sorted((Figure(*when, amounts[row]) for when, row in found.items()), key=_in_order))
        for key, found in sorted(rows.items(), key=lambda item: (item[0][0] or "", item[0][1] or ""))
    ]


def _in_order(figure: Figure) -> tuple[int, float]:
    return figure.week, -np.inf if figure.issued is None else figure.issued


def empty_matrix(table: Table, weeks: Sequence[int], signals: int) -> NDArray[np.float64]:
    span = max(weeks) - min(weeks) + 1
    if signals > limits.SIGNALS_PER_WEEK or span * signals > MOST_CELLS:
        raise WeekcastError(
            f"{table.source}: {span:,} weeks of {signals:,} signals is over the limit of "
            f"{limits.SIGNALS_PER_WEEK:,} signals and {MOST_CELLS:,} values"
        )
    return np.full((span, signals), np.nan)


def wide_matrix(
    table: Table, calendar: Calendar, weeks: Sequence[int], values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Put each row of `values` at its week."""
    check_amounts(table, values)
    rows: dict[int, int] = {}
    for row, week in enumerate(weeks):
        earlier = rows.setdefault(week, row)
        if earlier != row and not np.array_equal(values[earlier], values[row], equal_nan=True):
            raise table.error(row, f"a second row for {calendar.label(week)}, which line {table.lines[earlier]} has")
    matrix = empty_matrix(table, weeks, values.shape[1])
    matrix[np.array(weeks) - min(weeks)] = values
    return matrix
