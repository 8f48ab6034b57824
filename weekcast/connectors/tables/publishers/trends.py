"""Google Trends' interest over time: weeks from Sunday to Saturday, scaled so that the highest is 100."""

import re
from dataclasses import replace

import numpy as np

from weekcast.connectors.tables.columns import value_columns
from weekcast.connectors.tables.dates import looks_like_date
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.series import SignalTable, wide_matrix
from weekcast.connectors.tables.table import Table, heading_key
from weekcast.connectors.tables.week_column import read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

SOURCE = "google-trends"

_TERM_AND_PLACE = re.compile(r"(.+?)\s?[:：] ?[(（](.+)[)）]")
_BELOW_ONE = re.compile(r"\s*<\s*1\s*")
_INDEX = frozenset({"", "<1", *map(str, range(101))})
_NOWHERE = ("worldwide",)


def is_trends(table: Table) -> bool:
    """By the site's headings or, for a file put together from several downloads, by its dates and scale."""
    if len(table.header) < 2 or not table.rows:
        return False
    if _TERM_AND_PLACE.fullmatch(table.header[1]) or table.header[-1] == "isPartial":
        return True
    if heading_key(table.header[0]) != "week" or len(table.header) < 3 or not looks_like_date(table.rows[0][0]):
        return False
    cells: set[str] = set()
    for row in table.rows:
        cells.update(map(str.strip, row[1:]))
        if not cells <= _INDEX:
            return False
    return not cells.isdisjoint({"100", "<1"})


def read_trends(table: Table, calendar: Calendar) -> list[SignalTable]:
    """One table for each place. `<1` is read as a half, and a week marked as partial is left out."""
    if heading_key(table.header[0]) == "month":
        raise WeekcastError(f"{table.source}: Google Trends gives months for over five years: download a shorter time")
    rows = [["0.5" if _BELOW_ONE.fullmatch(cell) else cell for cell in row] for row in table.rows]
    when = read_weeks(replace(table, rows=rows), calendar, sundays_start=True)
    table, columns = when.table, value_columns(when)
    values = table.matrix(columns)
    if (partial := table.find("isPartial")) is not None:
        values[[flag.lower() == "true" for flag in table.texts(partial)]] = np.nan
    is_daily = len({day.weekday() for day in when.days or ()}) == 7
    first_week, matrix = wide_matrix(when, calendar, values, "mean" if is_daily else None)
    places: dict[str | None, dict[str, int]] = {}
    for at, column in enumerate(columns):
        match = _TERM_AND_PLACE.fullmatch(table.header[column])
        place = match[2] if match and match[2].lower() not in _NOWHERE else None
        places.setdefault(place, {})[match[1] if match else table.header[column]] = at
    codes = iso_regions(filter(None, places))
    return [
        SignalTable(first_week, list(terms), matrix[:, list(terms.values())], SOURCE, place and codes[place], tied=True)
        for place, terms in places.items()
    ]
