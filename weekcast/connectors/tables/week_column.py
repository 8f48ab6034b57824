"""The week of each row: from labels, from year and week columns, or from dates."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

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
_YEARS = (
    "year",
    "mmwr year",
    "current mmwr year",
    "iso year",
    "epiyear",
    "ano",
    "année",
    "jahr",
    "meldejahr",
    "anno",
    "jaar",
)
WEEK_HEADINGS = (*_WEEKS, *_WEEKS_ABROAD, *_STARTS, *_ENDS, *_DATES, *_YEARS)

_NUMBER = r"(?:(?:w|kw|s|se|wk|week) ?)?(?P<number>\d{1,2})"
_LABELS = [
    re.compile(rf"(?P<year>\d{{4}})[-_/ ]*{_NUMBER}", re.IGNORECASE),
    re.compile(rf"{_NUMBER}[-/, ]+(?P<year>\d{{4}})", re.IGNORECASE),
]
_WEEK_NUMBER = re.compile(rf"{_NUMBER}(?:[.,]0+)?", re.IGNORECASE)
_YEAR = re.compile(r"([12])[.,'\s]?([09]\d\d)(?:[.,]0+)?")
_RANGE = re.compile(r" (?:-|–|to) ")
_SUNDAY = 6
_USUAL_SHIFT = {0: 3, 5: -3, _SUNDAY: 3}
"""Days to the middle of the week: Mondays and Sundays start one, and Saturdays end one."""
_WEEK_KEYS = frozenset(map(heading_key, WEEK_HEADINGS))
_log = logging.getLogger(__name__)


class OtherCalendar(WeekcastError):
    """A file counts the weeks of another calendar than the one in use."""

    def __init__(self, what: str, own: Calendar) -> None:
        super().__init__(
            f"{what} counts {own.name} weeks, which are not the weeks in use: "
            f'pass --calendar {own.value}, or set calendar = "{own.value}"'
        )
        self.calendar = own


@dataclass(frozen=True)
class Weeks:
    table: Table
    """Without its units, totals and notes."""
    weeks: list[int]
    columns: set[int]
    """Those that say when, and so hold no values."""
    days: list[date] | None
    """Each row's date, if the table gives dates."""
    tied: bool
    """Whether the table says which days its weeks hold. A bare label could be of either calendar."""

    def only(self, rows: Sequence[int]) -> "Weeks":
        days = self.days and [self.days[row] for row in rows]
        return replace(self, table=self.table.only(rows), weeks=[self.weeks[row] for row in rows], days=days)


def read_weeks(table: Table, calendar: Calendar, *, sundays_start: bool = False) -> Weeks:
    """The week of each row. A date stands for the week that holds it, unless it is known to start or end one."""
    column = _week_column(table)
    table = _without_notes(table, column)
    heading, first = table.header[column], table.rows[0][column].strip()
    columns = {column} | {at for at in range(len(table.header)) if _says_when(table, at, column)}
    if not _WEEK_NUMBER.fullmatch(first) and not _label(first):
        if not re.search(r"\d", first):
            raise table.error(0, f"in column `{heading}`, {first[:40]!r} is not a week or a date")
        days = _days(table, column)
        shift = timedelta(days=_days_to_middle(table, column, days, calendar, sundays_start))
        return Weeks(table, [calendar.week_of_day(day + shift) for day in days], columns, days, tied=True)
    own = next((own for name, own in _OWN_CALENDAR.items() if heading_key(name) == heading_key(heading)), None)
    if own not in (None, calendar):
        raise OtherCalendar(f"{table.source}: column `{heading}`", own)
    if _label(first):
        found = table.parsed([column], lambda cells: _from_labels(cells, calendar))
        weeks = [found[row[column]] for row in table.rows]
    else:
        weeks = _from_years(table, table.require(*_YEARS), column, calendar)
    return Weeks(table, weeks, columns, None, tied=own is not None)


def _week_column(table: Table) -> int:
    if not table.rows:
        raise WeekcastError(f"{table.source}: the table has a header and no rows")
    week = table.find(*_WEEKS, *_WEEKS_ABROAD)
    if week is not None and (_is_when(table.rows[0][week]) or table.find(*_YEARS) is not None):
        return week
    dated = table.find(*_STARTS, *_ENDS, *_DATES)
    if dated is not None:
        return dated
    if week is not None:
        return week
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
    """A signal may be called `day` or `year`, so the cells or the place must agree with the heading."""
    if heading_key(table.header[column]) not in _WEEK_KEYS:
        return False
    cell = table.rows[0][column].strip()
    is_year = column == week_column + 1 and _YEAR.fullmatch(cell)
    return column < week_column or bool(is_year) or (_is_when(cell) and not cell.isdecimal())


def _without_notes(table: Table, column: int) -> Table:
    """Drop a row of units under the header, and totals and notes at the end."""
    start, end = int(len(table.rows) > 1 and _is_note(table.rows[0], column)), len(table.rows)
    while end > start + 1 and _is_note(table.rows[end - 1], column):
        end -= 1
    return table.only(range(start, end))


def _is_note(row: list[str], column: int) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    if _is_when(row[column]) or filled[0][0].isdigit():
        return False
    if heading_key(filled[0]) in ("total", "totals", "grandtotal", "sum"):
        return not (_WEEK_NUMBER.fullmatch(row[column].strip()) and any(map(_YEAR.fullmatch, filled)))
    return not any(re.fullmatch(r"[\d.,]+", cell) for cell in filled)


def _label(cell: str) -> re.Match[str] | None:
    text = re.sub(r"^(\d{3})[.,'\s]?(\d{3})(?:[.,]0+)?$", r"\1\2", cell.strip())  # 202403 formatted as a number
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
    years, numbers = zip(*map(calendar.year_and_number, weeks.values()), strict=True)
    if max(numbers) == 12 and len(set(years)) > 1 and not any(re.search("[ws]", cell.lower()) for cell in cells):
        raise BadCell(next(iter(cells)), "looks like a month, as no year goes past 12: write weeks as 2024-W03")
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


def _days(table: Table, column: int) -> list[date]:
    """Of a range of dates, the first."""
    starts = [[_RANGE.split(row[column])[0]] for row in table.rows]
    moments = replace(table, header=[table.header[column]], rows=starts).parsed([0], parse_dates)
    days = [moments[start].date() for (start,) in starts]
    if len(set(days)) > 2 and (all(day.day == 1 for day in days) or all((day + timedelta(1)).day == 1 for day in days)):
        raise table.error(0, "the dates are a month or more apart, and weekcast needs weeks")
    return days


def _days_to_middle(table: Table, column: int, days: list[date], calendar: Calendar, sundays_start: bool) -> int:
    """A week that starts on another day than the calendar's is taken for the one with which it shares most days."""
    heading, weekdays = table.header[column].lower(), {day.weekday() for day in days}
    if re.search("start|begin|commenc", heading) or _RANGE.search(table.rows[0][column]):
        shift = 3
    elif re.search("(?<!cal)end", heading):
        shift = -3
    elif weekdays == {_SUNDAY} and calendar is Calendar.ISO and not sundays_start:
        problem = "the dates are Sundays, which may end ISO weeks or start MMWR weeks"
        raise table.error(0, f"{problem}: head the column `week ending` or `week start`, or pass --calendar mmwr")
    else:
        shift = _USUAL_SHIFT.get(min(weekdays), 0) if len(weekdays) == 1 else 0
    first_day = days[0] + timedelta(days=shift - 3)
    if shift and calendar.first_day(calendar.week_of_day(first_day)) != first_day:
        _log.warning(
            "%s: its weeks start on %s; each is read as the %s week that shares most of its days",
            table.source,
            f"{first_day:%A}",
            calendar.name,
        )
    return shift
