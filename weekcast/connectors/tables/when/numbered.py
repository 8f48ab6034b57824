"""Weeks from labels such as `2024-W03`, or from week numbers and their years or seasons."""

from collections.abc import Collection
from typing import NoReturn

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.coded import Coded, zipped
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import heading_kind, words
from weekcast.connectors.tables.when.labels import form_of, is_spelled, week_number, year_and_week, years
from weekcast.connectors.tables.when.seasons import first_weeks
from weekcast.schemas.errors import WeekcastError

Numbered = Coded[tuple[int, int] | None]
"""Each row's year and week number, which the calendar may lack."""

_MONTHS = 12


def read_numbered(table: Table, column: int, year_column: int | None, *, may_be_months: bool = True) -> Numbered:
    if year_column is None:
        found = table.parsed(column, _labels)
        if may_be_months:
            _check_not_months(table, column, found)
        return table.coded(column).map(found.get)
    numbers = table.coded(column).map(table.parsed(column, _numbers).get)
    seasons = table.coded(year_column).map(table.parsed(year_column, _years).get)
    pairs = zipped(seasons, numbers)
    starts = first_weeks(pair for pair in pairs.values if None not in pair)
    if starts is None:
        raise WeekcastError(
            f"{table.source}: column `{table.header[column]}` does not show at which week a season starts: "
            "put the weeks in the season's order, such as 40 to 52 and then 1 to 39, or add a column of years"
        )
    return pairs.map(lambda pair: None if None in pair else (pair[0][pair[1] < starts.get(pair[0], 0)], pair[1]))


def check_same_weeks(table: Table, column: int, numbered: Numbered, others: Collection[int]) -> None:
    """Refuse a table in which another column with a known heading gives other weeks."""
    for other in (at for at in others if heading_kind(table.header[at]) == "week"):
        is_label = form_of(table.sample(other)) != "number"
        pairs = zipped(numbered, table.coded(other).map(year_and_week if is_label else week_number))
        for pair in pairs.values:
            if None not in pair and pair[1] != (pair[0] if is_label else pair[0][1]):
                raise disagreement(table, pairs.first_row(pair), column, other)


def disagreement(table: Table, row: int, week: int, other: int) -> WeekcastError:
    one, two = table.header[week], table.header[other]
    cells = "" if table.is_private else f" ({table.rows[row, week].strip()} and {table.rows[row, other].strip()})"
    advice = f'read one alone with --map "week={one}" or --map "week={two}"'
    return table.error(row, f"columns `{one}` and `{two}` give different weeks{cells}: {advice}")


def _labels(cells: Collection[str]) -> dict[str, tuple[int, int]]:
    return {cell: year_and_week(cell) or _refuse(cell, "is not a week like 2024-W03") for cell in cells}


def _numbers(cells: Collection[str]) -> dict[str, int]:
    found = {cell: week_number(cell) for cell in cells}
    return {cell: _refuse(cell, "is not a week number") if n is None else n for cell, n in found.items()}


def _years(cells: Collection[str]) -> dict[str, tuple[int, int]]:
    return {cell: years(cell) or _refuse(cell, "is not a year or a season") for cell in cells}


def _refuse(cell: str, problem: str) -> NoReturn:
    raise BadCell(cell, problem)


def _check_not_months(table: Table, column: int, found: dict[str, tuple[int, int]]) -> None:
    """`2024-03` is a week only if the heading says so, or another label goes past 12."""
    if not found or any(map(is_spelled, found)) or max(number for _, number in found.values()) > _MONTHS:
        return
    heading, labels = table.header[column], set(found.values())
    says_week = "week" in {heading_kind(heading), *map(heading_kind, words(heading))}
    runs_over = any((year - 1, _MONTHS) in labels for year, number in labels if number == 1)
    if runs_over or not says_week:
        problem = "looks like a month, as none goes past 12: weekcast needs weeks, written as 2024-W03"
        raise table.cell_error(table.coded(column).first_row(next(iter(found))), column, problem)
