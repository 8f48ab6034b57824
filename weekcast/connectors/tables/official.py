"""Tables of official figures."""

from pathlib import Path

from weekcast.connectors.tables.layout import read_table
from weekcast.connectors.tables.series import Figure, OfficialSeries, official_series
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.week_column import WEEK_HEADINGS, read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import normal_region
from weekcast.schemas.weeks import Calendar


def read_official_series(path: Path, calendar: Calendar, column: str | None = None) -> list[OfficialSeries]:
    table, weeks, used = read_weeks(read_table(path, (*WEEK_HEADINGS, "value")), calendar)
    target, region, issued = table.find("target"), table.find("region"), table.find("issued")
    value = table.require(column or "value")
    keys = list(zip(_texts(table, target), [r and normal_region(r) for r in _texts(table, region)], strict=True))
    times = None if issued is None else [moment and moment.timestamp() for moment in table.dates(issued)]
    return official_series(table, calendar, keys, weeks, table.numbers(value), times)


def _texts(table: Table, column: int | None) -> list[str | None]:
    return [None] * len(table.rows) if column is None else list(table.texts(column))


def read_official(
    path: Path, calendar: Calendar, target: str | None = None, region: str | None = None, column: str | None = None
) -> list[Figure]:
    found = [
        s
        for s in read_official_series(path, calendar, column)
        if target in (None, s.target) and region in (None, s.region)
    ]
    if len(found) != 1:
        raise WeekcastError(f"{path}: choose a region from {listed([str(s.region) for s in found])}")
    return found[0].figures
