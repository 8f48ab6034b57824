"""Tables of weekly signals: wide, with a column for each signal, or long, with a row for each value."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from weekcast.connectors.tables import columns
from weekcast.connectors.tables.choice import in_region
from weekcast.connectors.tables.days import Days
from weekcast.connectors.tables.layout import read_table
from weekcast.connectors.tables.names import unquoted
from weekcast.connectors.tables.publishers import HEADINGS, official_publisher
from weekcast.connectors.tables.publishers.trends import is_trends, read_trends
from weekcast.connectors.tables.series import Figure, Key, SignalTable, empty_matrix, long_series, wide_matrix
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.week_column import Weeks, read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.weeks import Calendar


def read_signals(path: Path, calendar: Calendar, region: str | None = None) -> SignalTable:
    """The signals as one table. If the file has several regions, `region` picks its own and its country's."""
    table = read_table(path, HEADINGS)
    found = signals_in(table, calendar)
    if len(regions := {part.region for part in found}) > 1:
        if not region:
            raise WeekcastError(f"{table.source}: choose a region with --region: {listed(sorted(map(str, regions)))}")
        wider = [part for part in found if part.region in (None, country_of(region)) and part.region != region]
        found = wider if wider and region not in regions else in_region(found, table.source, region) + wider
    return found[0] if len(found) == 1 else _joined(found, table.source)


def signals_in(
    table: Table, calendar: Calendar, column: str | None = None, days: Days | None = None
) -> list[SignalTable]:
    """A table for each source and region in the file. `column` keeps only the values under that heading."""
    if publisher := official_publisher(table):
        raise WeekcastError(f"{table.source}: these are official figures from {publisher.name}, not signals")
    if is_trends(table):
        return read_trends(table, calendar)
    when = read_weeks(table, calendar)
    table = when.table
    source, region, name = (columns.label_column(when, *names) for names in (("source",), columns.REGION, columns.NAME))
    candidates = columns.value_columns(when, source, region, name)
    keys = list(zip(columns.labels(table, source), columns.regions(table, region), strict=True))
    if name is not None:
        named = [(*key, label) for key, label in zip(keys, columns.labels(table, name), strict=True)]
        values = table.numbers(columns.value_column(when, candidates, column))
        return _from_long(long_series(when, calendar, named, values, days=days), when)
    return _from_wide(when, calendar, keys, [table.require(column)] if column else candidates, days)


def _from_wide(
    when: Weeks, calendar: Calendar, keys: list[tuple[str | None, str | None]], chosen: list[int], days: Days | None
) -> list[SignalTable]:
    table = when.table
    names = [unquoted(table.header[column]) for column in chosen]
    if not names:
        raise WeekcastError(f"{table.source}: no column holds numbers; it has {listed(table.header)}")
    if len(set(names)) < len(names):
        raise WeekcastError(f"{table.source}: two columns are headed `{Counter(names).most_common(1)[0][0]}`")
    values = table.matrix(chosen)
    groups: dict[tuple[str | None, str | None], list[int]] = {}
    for row, key in enumerate(keys):
        groups.setdefault(key, []).append(row)
    found = []
    for (source, region), rows in groups.items():
        first_week, matrix = wide_matrix(when.only(rows), calendar, values[rows], days)
        found.append(SignalTable(first_week, names, matrix, source, _placed(region), when.tied))
    return found


def _from_long(series: dict[Key, list[Figure]], when: Weeks) -> list[SignalTable]:
    if not series:
        raise WeekcastError(f"{when.table.source}: every value is missing")
    groups: dict[Key, dict[str, list[Figure]]] = {}
    for (source, region, name), figures in series.items():
        groups.setdefault((source, region), {})[name or "value"] = figures
    found = []
    for (source, region), named in groups.items():
        first, last = min(f[0].week for f in named.values()), max(f[-1].week for f in named.values())
        matrix = empty_matrix(when.table.source, last - first + 1, len(named))
        for at, figures in enumerate(named.values()):
            matrix[[figure.week - first for figure in figures], at] = [figure.value for figure in figures]
        found.append(SignalTable(first, list(named), matrix, source, _placed(region), when.tied))
    return found


def _placed(region: str | None) -> str | None:
    return None if region == ALL else region


def _joined(parts: list[SignalTable], source: str) -> SignalTable:
    """Side by side. A name that several parts have is told apart by its source and region."""
    first = min(part.first_week for part in parts)
    uses = Counter(name for part in parts for name in part.names)
    matrix = empty_matrix(source, max(part.first_week + len(part.values) for part in parts) - first, uses.total())
    names: list[str] = []
    for part in parts:
        rows = slice(part.first_week - first, part.first_week - first + len(part.values))
        matrix[rows, len(names) : len(names) + len(part.names)] = part.values
        names += [
            name if uses[name] == 1 else ":".join(filter(None, (part.source, part.region, name))) for name in part.names
        ]
    return replace(parts[0], first_week=first, names=names, values=matrix, source=None, region=None)
