"""Google Trends' interest over time: weeks from Sunday to Saturday, scaled so that the highest is 100."""

import re

from msgspec import structs

from weekcast.connectors.tables.across import Given, melted
from weekcast.connectors.tables.cells import heading_key
from weekcast.connectors.tables.dates import looks_like_date
from weekcast.connectors.tables.publishers.publisher import has_headings
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.connectors.tables.when.columns import Dated, without_notes
from weekcast.connectors.tables.when.dated import SUNDAY, read_dates
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions

SOURCE = "google-trends"

_TERM_AND_PLACE = re.compile(r"(.+?)\s?[:：] ?[(（](.+)[)）]")
_BELOW_ONE = re.compile(r"\s*([<＜]\s*1|1\s*未満)\s*")
_INDEX = frozenset({"", "<1", *map(str, range(101))})
_is_gtrendsr = has_headings("date", "hits", "keyword", "geo")
"""The R package gtrendsR saves a row for each term, place and week."""


def is_trends(table: Table) -> bool:
    """By the site's headings or, for a file put together from several downloads, by its dates and scale."""
    if len(table.header) < 2 or not len(table.rows):
        return False
    if any(map(_TERM_AND_PLACE.fullmatch, table.header[:2])) or table.header[-1] == "isPartial" or _is_gtrendsr(table):
        return True
    if heading_key(table.header[0]) != "week" or len(table.header) < 3 or not looks_like_date(table.rows[0, 0]):
        return False
    cells: set[str] = set()
    for row in table.rows:
        cells.update(map(str.strip, row[1:]))
        if not cells <= _INDEX:
            return False
    return not cells.isdisjoint({"100", "<1"})


def tidy_trends(table: Table, given: Given, options: TableOptions) -> tuple[Table, Given, TableOptions]:
    """As a plain table. `<1` is read as a half, days are averaged, and a week marked as partial is left out."""
    if heading_kind(table.header[0]) == "month":
        raise WeekcastError(f"{table.source}: Google Trends gives months for over five years: download a shorter time")
    dates = next((at for at, cell in enumerate(table.rows[len(table.rows) // 2]) if looks_like_date(cell)), 0)
    table = without_notes(table, dates)
    if (partial := table.find("isPartial")) is not None:
        table = table.only(table.coded(partial).array(lambda flag: flag.lower() != "true", bool))
    others = [at for at in range(len(table.header)) if at != dates]
    table = table.with_cells(others, lambda cell: "0.5" if _BELOW_ONE.fullmatch(cell) else cell)
    weekday = read_dates(table, Dated(dates, None), are_days=False).weekday
    given = {"start" if weekday == SUNDAY else "date": [table.header[dates]]} | given
    options = structs.replace(options, days="mean") if weekday is None else options
    if _is_gtrendsr(table):
        return table, {"value": ["hits"], "name": ["keyword"], "country": ["geo"]} | given, options
    terms = [at for at, heading in enumerate(table.header) if _TERM_AND_PLACE.fullmatch(heading)]
    if not terms:
        return table, given, options
    table, given = melted(table, given, [table.require(*given["value"])] if "value" in given else terms, "name")
    headings = table.coded(table.require(*given["name"]))
    names, places = headings.array(_parts, object).T
    table = table.with_columns({"(term)": names, "(place)": places})
    return table, given | {"name": ["(term)"], "region": ["(place)"]}, options


def _parts(heading: str) -> tuple[str, ...]:
    """
    >>> _parts("flu: (United States)")
    ('flu', 'United States')
    """
    return match.groups() if (match := _TERM_AND_PLACE.fullmatch(heading)) else (heading, "")
