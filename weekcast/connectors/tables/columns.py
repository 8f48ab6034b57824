"""What the columns of a plain table are for."""

import re

from weekcast.connectors.tables.cells import MISSING
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.table import Table, heading_key, listed
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.errors import WeekcastError

TARGET = ("target", "disease")
_REGION_ABROAD = ("regione", "região", "regio", "estado", "uf", "provincia", "bundesland", "país", "pays")
REGION = (
    *("region", "location", "geo value", "fips", "state", "state code", "area", "jurisdiction", "country"),
    *_REGION_ABROAD,
)
ISSUED = ("issued", "issue date", "as of", "published", "release date", "report time", "version")
NAME = ("name", "signal", "page", "term", "keyword", "query")

_LEADING_COLUMNS = 6
_NUMBER = re.compile(r"\s*['<>+-]?[.,]?\d[\d\s.,'’]*(?:[eE][+-]?\d+)?%?\s*")
_UNNAMED = re.compile(r"|Unnamed: \d+")


def value_columns(when: Weeks, *others: int | None) -> list[int]:
    """The columns with a heading that hold numbers or nothing, and say neither when nor what `others` say."""
    table, used = when.table, when.columns.union(others)
    return [
        column
        for column, heading in enumerate(table.header)
        if column not in used and not _UNNAMED.fullmatch(heading) and not _is_text(table, column)
    ]


def value_column(when: Weeks, candidates: list[int], chosen: str | None) -> int:
    """The column that the user chose, or the one headed `value`, or the only one with numbers."""
    table = when.table
    column = table.require(chosen) if chosen else table.find("value")
    filled = [at for at in candidates if any(row[at].strip() for row in table.rows)]
    if column is not None or len(filled) == 1:
        return filled[0] if column is None else column
    if not filled:
        raise WeekcastError(f"{table.source}: no column holds numbers; it has {listed(table.header)}")
    raise WeekcastError(
        f"{table.source}: choose the values with --column: {listed([table.header[at] for at in filled])}"
    )


def label_column(when: Weeks, *headings: str) -> int | None:
    """A column that tells series apart. A signal may itself be called `region`: it holds numbers, one a week."""
    table, keys = when.table, set(map(heading_key, headings))
    weeks_repeat = len(set(when.days or when.weeks)) <= 0.75 * len(table.rows)
    for column, heading in enumerate(table.header[:_LEADING_COLUMNS]):
        if heading_key(heading) in keys and (weeks_repeat or _is_text(table, column)):
            return column
    return None


def _is_text(table: Table, column: int) -> bool:
    """Whether it has words and no number."""
    if any(_NUMBER.fullmatch(row[column]) for row in table.rows):
        return False
    return any(row[column].strip().lower() not in MISSING for row in table.rows)


def labels(table: Table, column: int | None) -> list[str | None]:
    """The column's texts, none of which may be empty. All None if there is no such column."""
    if column is None:
        return [None] * len(table.rows)
    texts = table.texts(column)
    if "" in texts and any(texts):
        raise table.error(texts.index(""), f"column `{table.header[column]}` is empty")
    return [text or None for text in texts]


def regions(table: Table, column: int | None, country: str | None = None) -> list[str | None]:
    """As `labels`, with ISO codes for the names that have one."""
    names = labels(table, column)
    if column is None:
        return names
    try:
        codes = iso_regions(filter(None, dict.fromkeys(names)), country=country, heading=table.header[column])
    except WeekcastError as error:
        raise WeekcastError(f"{table.source}: {error}") from None
    return [name and codes[name] for name in names]
