"""Read the columns that say when, and let them check each other."""

from calendar import day_name
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables.coded import Indexes, Mask
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.connectors.tables.when.columns import WhenColumns, own_calendar, when_columns, without_notes
from weekcast.connectors.tables.when.dated import HOLDS, STARTS, Dates, Days, read_dates, weekdays, weeks_of
from weekcast.connectors.tables.when.numbered import Numbered, check_same_weeks, disagreement, read_numbered
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.weeks import Calendar

_LATEST_REPORT_WEEKS = 3
"""A date this long after its row's week may be the day on which the row was written."""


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
    weeks: NDArray[Any]
    days: Days | None = None
    """Each row's date, if the rows may be days."""
    tied: bool = True
    """Whether the table says which days its weeks hold. A bare label could be of either calendar."""
    own: Calendar | None = None
    """The calendar whose weeks the table's dates start or end."""

    def only(self, rows: Indexes | Mask) -> "Weeks":
        days = None if self.days is None else self.days[rows]
        return replace(self, table=self.table.only(rows), weeks=self.weeks[rows], days=days)


def read_weeks(table: Table, calendar: Calendar) -> Weeks:
    """The week of each row of a table, which comes back without its units, totals and notes."""
    when = when_columns(table, calendar, {})
    return complete(weeks_in(without_notes(table, when.used[0]), when, calendar), when, calendar)


def weeks_in(table: Table, when: WhenColumns, calendar: Calendar, are_days: bool = False) -> Weeks:
    """NaN for a row with no week, or with one that its year lacks. `are_days` is for rows of single days or cases."""
    dates = read_dates(table, when.dates[0], are_days) if when.dates else None
    if dates and len(when.dates) > 1:
        _check_length(table, dates, read_dates(table, when.dates[1], are_days))
    if dates and (not when.weeks or (are_days and dates.weekday is None)):
        return _from_dates(table, dates, calendar)
    column = when.weeks[0]
    own = own_calendar(table.header[column])
    if own not in (None, calendar):
        raise OtherCalendar(f"{table.source}: column `{table.header[column]}`", own)
    numbered = read_numbered(table, column, when.year)
    if dates and (checked := _checked(table, column, numbered, dates, calendar, when.dates[0].edge is not None)):
        return checked
    check_same_weeks(table, column, numbered, when.weeks[1:])
    return Weeks(table, numbered.array(lambda label: _week(label, calendar)), tied=own is not None, own=own)


def complete(found: Weeks, when: WhenColumns, calendar: Calendar) -> Weeks:
    """With its weeks as integers, or an error at the first row that has none."""
    table = found.table
    for row in np.flatnonzero(np.isnan(found.weeks))[:1].tolist():
        numbered = read_numbered(table, when.weeks[0], when.year) if when.weeks else None
        if numbered and (label := numbered.values[numbered.codes[row]]):
            try:
                calendar.week(*label)
            except BadValue as error:
                raise table.error(row, "its year has no such week" if table.is_private else str(error)) from None
        empty = next((at for at in when.used if not table.rows[row, at].strip()), when.used[0])
        raise table.cell_error(row, empty, "is not a week or a date")
    return replace(found, weeks=found.weeks.astype(np.int64))


def _week(label: tuple[int, int] | None, calendar: Calendar) -> float:
    try:
        return calendar.week(*label) if label else np.nan
    except BadValue:
        return np.nan


def _from_dates(table: Table, dates: Dates, calendar: Calendar) -> Weeks:
    heading = table.header[dates.column]
    if len(dates.shifts) > 1 and calendar is Calendar.ISO:
        problem = f"the dates in `{heading}` are Sundays, which may end ISO weeks or start MMWR weeks"
        raise table.error(0, f'{problem}: give --map "end={heading}", or --calendar mmwr')
    shift = dates.shifts[0]
    days = dates.days
    if (first := dates.first_weekday(shift)) is not None:
        # A stray date counts for the week that holds it, if it is also nearest to that week's usual date.
        start = days - (weekdays(days) - first) % 7
        for row in np.flatnonzero(np.abs(days + shift - (start + 3)) > 3)[:1].tolist():
            problem = f"is no {day_name[dates.weekday or 0]} as the other dates are, so its week is unclear"
            raise table.cell_error(row, dates.column, problem)
        days = start + 3 - shift
    return _dated(table, weeks_of(days + shift, calendar), dates, shift, calendar)


def _checked(
    table: Table, column: int, numbered: Numbered, dates: Dates, calendar: Calendar, is_edge: bool
) -> Weeks | None:
    """Weeks from labels and dates together. None if the dates turn out to be of something else.

    The dates say which days are meant, so they win where the publisher numbers a year's weeks in its own way, or gives
    the date's year at New Year. The label wins where a date is not on the usual weekday.
    """
    ways = [(own, shift) for own in sorted(Calendar, key=lambda one: one is not calendar) for shift in dates.shifts]
    ways = [way for way in ways if len(dates.shifts) == 1 or (way[0] is Calendar.MMWR) == (way[1] == STARTS)]
    offsets = {way: _offsets(numbered, dates.days + way[1], way[0]) for way in ways}
    own, shift = max(ways, key=lambda way: np.sum(offsets[way] == 0))
    offset = offsets[own, shift]
    both = offset[~np.isnan(offset)]
    if not len(both):
        return None
    if not is_edge and 2 * np.sum(both == 0) < len(both):
        is_later = both.min() >= 0 and (both.max() <= _LATEST_REPORT_WEEKS or len(np.unique(dates.days)) == 1)
        if is_later or heading_kind(table.header[dates.column]) != "date":
            return None
        raise disagreement(table, int(np.nanargmax(np.abs(offset))), column, dates.column)
    for row in np.flatnonzero(np.abs(offset) > 1)[:1].tolist():
        raise disagreement(table, row, column, dates.column)
    by_label = dates.is_stray() | np.isnan(dates.days)
    if shift == HOLDS and own is not calendar and dates.weekday is not None:
        own = calendar
    labelled = numbered.array(lambda label: _week(label, own))
    dated = weeks_of(dates.days + shift, calendar)
    # A week has the same index in both calendars, since the two share six of its days.
    weeks = np.where(np.isnan(offset), np.where(np.isnan(dated), labelled, dated), dated - offset * by_label)
    if differing := int(np.sum(~np.isnan(offset) & (offset != 0) & ~by_label)):
        heading = table.header[dates.column]
        table = table.noting(f"rows whose week number is one off, read by `{heading}`: {differing:,}")
    if strays := int(np.sum(dates.is_stray() & ~np.isnan(offset))):
        table = table.noting(f"rows with a stray date, read by `{table.header[column]}`: {strays:,}")
    return _dated(table, weeks, dates, shift, calendar)


def _offsets(numbered: Numbered, middles: Days, calendar: Calendar) -> Days:
    """How many weeks each date lies after its label. Around New Year, the label's year may be the date's."""

    def offsets(years_later: int) -> Days:
        def week(label: tuple[int, int] | None) -> float:
            if not label or not limits.EARLIEST_YEAR < label[0] < limits.END_YEAR - 1:
                return np.nan
            year, number = label
            fits = {0: True, 1: number <= 1, -1: number >= 52}[years_later]
            return calendar.first_week(year + years_later) + number - 1 if fits else np.inf

        return np.asarray(weeks_of(middles, calendar) - numbered.array(week))

    found = offsets(0)
    for years_later in (1, -1):
        found = np.where(np.abs(other := offsets(years_later)) <= 1, other, found)
    return found


def _dated(table: Table, weeks: Days, dates: Dates, shift: int, calendar: Calendar) -> Weeks:
    """A week that starts on another day than the calendar's is taken for the one with which it shares most days."""
    first = dates.first_weekday(shift)
    own = next((one for one in Calendar if one.first_day(0).weekday() == first), None)
    if first is not None and own is not calendar:
        note = f"its weeks start on {day_name[first]}; each is read as the {calendar.name} week that shares most days"
        table = table.noting(note)
    return Weeks(table, weeks, dates.days, own=own)


def _check_length(table: Table, one: Dates, other: Dates) -> None:
    """Between a start and an end. One wrong date is left to the checks on stray dates."""
    lengths = np.abs(one.days - other.days)
    if 2 * np.sum(lengths > 7) > np.sum(~np.isnan(lengths)) or np.sum(lengths >= 27) > 1:
        row, headings = int(np.nanargmax(lengths)), [table.header[dates.column] for dates in (one, other)]
        problem = "from `{}` to `{}` is more than a week: weekcast needs weeks and not months".format(*headings)
        raise table.error(row, f"{problem}; --where may leave such rows out")
