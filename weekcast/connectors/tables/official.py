"""Tables of official figures: a publisher's own, or any plain table of weeks and values."""

from dataclasses import replace
from pathlib import Path

from weekcast.connectors.files import display_name
from weekcast.connectors.tables import columns
from weekcast.connectors.tables.choice import in_region, with_name
from weekcast.connectors.tables.days import Days
from weekcast.connectors.tables.layout import read_table
from weekcast.connectors.tables.publishers import HEADINGS, official_publisher
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.series import Figure, Key, OfficialSeries, long_series
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.week_column import OtherCalendar, Weeks, read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of
from weekcast.schemas.weeks import Calendar


def read_official(
    path: Path, calendar: Calendar, target: str | None = None, region: str | None = None, column: str | None = None
) -> list[Figure]:
    """The figures of one series. `target` and `region` choose it if the file has several."""
    source = display_name(path)
    found = choose_official(read_official_series(path, calendar, column), source, target, region)
    for flag, names in (("--target", {s.target for s in found}), ("--region", {s.region for s in found})):
        if len(names) > 1:
            raise WeekcastError(
                f"{source}: it has several series; choose with {flag}: {listed(sorted(map(str, names)))}"
            )
    return found[0].figures


def read_official_series(path: Path, calendar: Calendar, column: str | None = None) -> list[OfficialSeries]:
    """Every series in the file, by target and region. `column` is the heading of the values."""
    return official_in(read_table(path, HEADINGS), calendar, column)


def official_in(
    table: Table, calendar: Calendar, column: str | None = None, days: Days | None = None
) -> list[OfficialSeries]:
    publisher = official_publisher(table)
    if publisher and publisher.calendar is not calendar:
        raise OtherCalendar(f"{table.source}: {publisher.name}", publisher.calendar)
    when = read_weeks(table, calendar)
    found = publisher.read(when, column) if publisher else _plain(when, calendar, column, days)
    if not found:
        raise WeekcastError(f"{table.source}: every value is missing")
    tied = when.tied or publisher is not None
    return [OfficialSeries(target, region, figures, tied) for (target, region), figures in found.items()]


def choose_official(
    found: list[OfficialSeries], source: str, target: str | None, region: str | None
) -> list[OfficialSeries]:
    """Keep the series of that target and region. A file with one target takes the name, as one with no region does."""
    if target and len({series.target for series in found}) == 1:
        found = [replace(series, target=target) for series in found]
    elif target:
        found = with_name(found, [series.target for series in found], target, f"{source}: it has no target")
    return in_region(found, source, region)


def _plain(when: Weeks, calendar: Calendar, column: str | None, days: Days | None) -> dict[Key, list[Figure]]:
    table = when.table
    target, region, issued = (table.find(*names) for names in (columns.TARGET, columns.REGION, columns.ISSUED))
    candidates = columns.value_columns(when, target, region, issued)
    times = None if issued is None else [moment.timestamp() if moment else None for moment in table.dates(issued)]
    by_region = _region_headings(table, candidates) if region is None and not column else {}
    places = {at: [code] * len(table.rows) for at, code in by_region.items()} or {
        columns.value_column(when, candidates, column): columns.regions(table, region)
    }
    found: dict[Key, list[Figure]] = {}
    for at, regions in places.items():
        keys = list(zip(columns.labels(table, target), regions, strict=True))
        found |= long_series(when, calendar, keys, table.numbers(at), times, days)
    return found


def _region_headings(table: Table, candidates: list[int]) -> dict[int, str | None]:
    """The region of each column, if the table has a column for each region."""
    if len(candidates) < 2 or table.find("value") is not None:
        return {}
    codes = iso_regions(table.header[at] for at in candidates)
    if len(set(codes.values())) < len(candidates) or sum(bool(country_of(c)) for c in codes.values()) < 0.8 * len(
        codes
    ):
        return {}
    return {at: codes[table.header[at]] for at in candidates}
