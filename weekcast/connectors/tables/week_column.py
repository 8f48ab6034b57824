"""The week of each row: from labels, from year and week columns, or from dates."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.dates import looks_like_date, parse_dates
from weekcast.connectors.tables.table import Table, heading_key, listed
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.weeks import Calendar

_OWN_CALENDAR = {
    "mmwr week": Calendar.MMWR,
    "iso week": Calendar.ISO,
    "year week iso": Calendar.ISO,
    "kw": Calendar.ISO,
    "kalenderwoche": Calendar.ISO,
}
_WEEKS = ("week", "year week", "epiweek", *_OWN_CALENDAR, "week number", "week no", "wk")
_WEEKS_ABROAD = ("semana", "semaine", "woche", "meldewoche", "settimana", "semana epidemiologica")
_STARTS = ("week start", "week starting", "week start date", "week beginning", "week commencing", "start date")
_ENDS = ("week ending", "week end", "week ending date", "week end date", "end date", "target end date")
_DATES = ("date", "time", "day", "fecha", "data", "datum")
_YEARS = ("year", "mmwr year", "iso year", "epiyear", "año", "ano", "année", "jahr", "meldejahr", "anno", "jaar")
WEEK_HEADINGS = (*_WEEKS, *_WEEKS_ABROAD, *_STARTS, *_ENDS, *_DATES, *_YEARS)

_NUMBER = r"(?:(?:w|kw|s|se|wk|week) ?)?(?P<number>\d{1,2})"
_LABELS = [
    re.compile(rf"(?P<year>\d{{4}})[-_/ ]*{_NUMBER}", re.IGNORECASE),
    re.compile(rf"{_NUMBER}[-/, ]+(?P<year>\d{{4}})", re.IGNORECASE),
]
_WEEK_NUMBER = re.compile(rf"{_NUMBER}(?:[.,]0+)?", re.IGNORECASE)
_YEAR = re.compile(r"(\d)[., ]?(\d{3})(?:[.,]0+)?")
_RANGE = re.compile(r" (?:-|–|to) ")
_SUNDAY = 6


class Weeks(NamedTuple):
    table: Table
    """Without the totals and notes that followed its last week."""
    weeks: list[int]
    columns: set[int]
    """Those that say when, and so hold no values."""


def read_weeks(table: Table, calendar: Calendar) -> Weeks:
    """The week of each row. A date stands for the week that holds it, unless its heading says that it starts or ends one."""
    column = _week_column(table)
    table = _without_footer(table, column)
    own = {heading_key(h): c for h, c in _OWN_CALENDAR.items()}.get(heading_key(table.header[column]), calendar)
    if own is not calendar:
        raise other_calendar(f"{table.source}: column `{table.header[column]}`", own, calendar)
    first = table.rows[0][column].strip()
    if _WEEK_NUMBER.fullmatch(first):
        weeks = _from_years(table, table.require(*_YEARS), column, calendar)
    else:
        heading = table.header[column]
        found = table.parsed(
            [column],
            lambda cells: _from_labels(cells, calendar) if _label(first) else _from_dates(cells, heading, calendar),
        )
        weeks = [found[row[column]] for row in table.rows]
    return Weeks(table, weeks, {column} | {at for at in range(len(table.header)) if _says_when(table, at, column)})


def other_calendar(what: str, own: Calendar, calendar: Calendar) -> WeekcastError:
    return WeekcastError(
        f"{what} counts {own.name} weeks, which differ from the {calendar.name} weeks in use: "
        f'pass --calendar {own.value}, or set calendar = "{own.value}"'
    )


def _week_column(table: Table) -> int:
    if not table.rows:
        raise WeekcastError(f"{table.source}: the table has a header and no rows")
    week = table.find(*_WEEKS, *_WEEKS_ABROAD)
    dated = table.find(*_STARTS, *_ENDS, *_DATES)
    lacks_year = (
        week is not None and _WEEK_NUMBER.fullmatch(table.rows[0][week].strip()) and table.find(*_YEARS) is None
    )
    if week is not None and not (lacks_year and dated is not None):
        return week
    if dated is not None:
        return dated
    for column, cell in enumerate(table.rows[0]):
        if _is_when(cell):
            if _is_when(table.header[column]):
                raise WeekcastError(f"{table.source}: the table has no header: add a first row such as week,value")
            return column
    raise WeekcastError(
        f"{table.source}: no column holds weeks or dates: head one `week`; it has {listed(table.header)}"
    )


def _is_when(cell: str) -> bool:
    return bool(_label(cell) and len(cell.strip()) > 5) or looks_like_date(cell)


def _says_when(table: Table, column: int, week_column: int) -> bool:
    """A signal may be called `day` or `year`, so the cells must agree with the heading."""
    if heading_key(table.header[column]) not in _WEEK_KEYS:
        return False
    cell = table.rows[0][column].strip()
    return _is_when(cell) or bool(_YEAR.fullmatch(cell) and column <= week_column + 1) or column < week_column


_WEEK_KEYS = frozenset(map(heading_key, WEEK_HEADINGS))


def _without_footer(table: Table, column: int) -> Table:
    end = len(table.rows)
    while end > 1 and _is_footer(table.rows[end - 1], column):
        end -= 1
    return table.only(range(end))


def _is_footer(row: list[str], column: int) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    if heading_key(filled[0]) in ("total", "totals", "grandtotal", "sum") and not re.search(r"\d", row[column]):
        return True
    return (
        not filled[0][0].isdigit()
        and not _is_when(row[column])
        and not any(re.fullmatch(r"[\d.,]+", c) for c in filled)
    )


def _label(cell: str) -> re.Match[str] | None:
    text = cell.strip()
    if text.isdecimal() and len(text) != 6:
        return None
    return _LABELS[0].fullmatch(text) or _LABELS[1].fullmatch(text)


def _from_labels(cells: Collection[str], calendar: Calendar) -> dict[str, int]:
    weeks = {}
    for cell in cells:
        if not (match := _label(cell)):
            raise BadCell(cell, "is not a week like 2024-W03")
        try:
            weeks[cell] = calendar.week(int(match["year"]), int(match["number"]))
        except BadValue as error:
            raise BadCell(cell, f"is not a week: {error}") from None
    return weeks


def _from_years(table: Table, year_column: int, week_column: int, calendar: Calendar) -> list[int]:
    pairs = list(zip(table.texts(year_column), table.texts(week_column), strict=True))
    weeks = {}
    for pair in dict.fromkeys(pairs):
        year, number = _YEAR.fullmatch(pair[0]), _WEEK_NUMBER.fullmatch(pair[1])
        if not year or not number:
            raise table.error(pairs.index(pair), f"{pair[0][:40]!r} and {pair[1][:40]!r} are not a year and a week")
        try:
            weeks[pair] = calendar.week(int(year[1] + year[2]), int(number["number"]))
        except BadValue as error:
            raise table.error(pairs.index(pair), str(error)) from None
    return [weeks[pair] for pair in pairs]


def _from_dates(cells: Collection[str], heading: str, calendar: Calendar) -> dict[str, int]:
    """A week that starts on another day than the calendar's is taken for the one with which it shares most days."""
    starts = {cell: _RANGE.split(cell)[0] for cell in cells}
    try:
        moments = parse_dates(starts.values())
    except BadCell as error:
        error.cell = next(cell for cell, start in starts.items() if start == error.cell)
        raise
    days = {cell: moments[start].date() for cell, start in starts.items()}
    is_range = any(cell != start for cell, start in starts.items())
    to_middle = timedelta(days=3 if is_range else _days_to_middle(days, heading, calendar))
    return {cell: calendar.week_of_day(day + to_middle) for cell, day in days.items()}


def _days_to_middle(days: dict[str, date], heading: str, calendar: Calendar) -> int:
    if re.search("start|begin|commenc", heading, re.IGNORECASE):
        return 3
    if re.search("(?<!cal)end", heading, re.IGNORECASE):
        return -3
    if calendar is Calendar.ISO and all(day.weekday() == _SUNDAY for day in days.values()):
        problem = "is a Sunday, which may end an ISO week or start an MMWR week"
        raise BadCell(
            next(iter(days)), f"{problem}: head the column `week ending` or `week start`, or pass --calendar mmwr"
        )
    return 0
