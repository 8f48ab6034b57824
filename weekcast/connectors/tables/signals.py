"""Tables of weekly signals: wide, with a column for each signal, or long, with a row for each value."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.tables import roles
from weekcast.connectors.tables.across import CELLS
from weekcast.connectors.tables.damage import checked
from weekcast.connectors.tables.formats import open_table
from weekcast.connectors.tables.keys import Key
from weekcast.connectors.tables.names import unquoted
from weekcast.connectors.tables.plan import plan_of
from weekcast.connectors.tables.publishers import official_publisher
from weekcast.connectors.tables.publishers.trends import SOURCE, is_trends, tidy_trends
from weekcast.connectors.tables.regions import region_among
from weekcast.connectors.tables.selection import given_by, select
from weekcast.connectors.tables.series import SignalTable, TableReading
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.values import Values, read_values, weekly
from weekcast.connectors.tables.vocabulary import is_label
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

_PLAIN = TableOptions()


def read_signals(path: Path | Table, calendar: Calendar, region: str | None = None) -> SignalTable:
    """The signals as one table. If the file has several regions, `region` picks its own and its country's."""
    table = open_table(path, _PLAIN)
    return signals_for(signals_in(table, calendar).logged(), table.source, region)


def signals_for(found: list[SignalTable], source: str, region: str | None) -> SignalTable:
    """As `read_signals`, from the parts of the table named `source`."""
    if len(regions := {part.region for part in found}) > 1:
        names = sorted(filter(None, regions))
        if not region:
            raise WeekcastError(f"{source}: choose a region with --region: {listed(names)}")
        region = region_among(region, names)
        own = [part for part in found if part.region == region]
        found = own + [part for part in found if part.region in (None, country_of(region)) and part.region != region]
        if not found:
            raise WeekcastError(f"{source}: it has no region `{region}`, only {listed(names)}")
    return found[0] if len(found) == 1 else _joined(found, source)


def signals_in(table: Table, calendar: Calendar, options: TableOptions = _PLAIN) -> TableReading[SignalTable]:
    """A table for each source, region and stratum that `options` ask for."""
    given, source = given_by(options), None
    if publisher := official_publisher(table):
        if publisher.is_always_official:
            raise WeekcastError(f"{table.source}: these are official figures from {publisher.name}, not signals")
        table, given = publisher.tidy(table, given)
    if is_trends(table):
        (table, given, options), source = tidy_trends(table, given, options), SOURCE
    chosen = select(table, calendar, options, given, is_official=False)
    table = chosen.table
    if not (columns := chosen.roles.get("value")) and chosen.roles.get("name"):
        columns = [roles.value_column(table, roles.value_columns(table, chosen.used), None)]
    columns = columns or roles.number_columns(table, chosen.used)
    names = ["value" if table.header[at] == CELLS else unquoted(table.header[at]) for at in columns]
    if not names:
        raise WeekcastError(f"{table.source}: no column holds numbers; it has {listed(table.header)}")
    if len(set(names)) < len(names):
        raise WeekcastError(f"{table.source}: two columns are headed `{Counter(names).most_common(1)[0][0]}`")
    chosen = replace(chosen, roles=chosen.roles | {"value": columns})
    values = weekly(checked(read_values(chosen, columns, calendar, options)), calendar, options.days)
    found = _tables(values, names, source)
    weeks, keys = values.chosen.weeks.weeks, [Key(None, part.region, part.stratum, None, None) for part in found]
    holds = "signals (Google Trends)" if source else "signals"
    return TableReading(
        found, plan_of(values.chosen, holds, calendar, (int(weeks.min()), int(weeks.max())), keys, options)
    )


def _tables(values: Values, headings: list[str], source: str | None) -> list[SignalTable]:
    """From rows in order of series and week."""
    keys, when = values.chosen.keys, values.chosen.weeks
    bounds = np.searchsorted(keys.codes, np.arange(len(keys.values) + 1))
    groups: dict[Key, dict[str | None, slice]] = defaultdict(dict)
    for at, key in enumerate(keys.values):
        groups[key._replace(name=None)][key.name] = slice(bounds[at], bounds[at + 1])
    found, cells = [], 0
    for key, named in groups.items():
        first = min(int(when.weeks[rows.start]) for rows in named.values())
        last = max(int(when.weeks[rows.stop - 1]) for rows in named.values())
        names = headings if None in named else sorted(filter(None, named))
        matrix = _empty_matrix(when.table.source, last - first + 1, len(names), cells)
        cells += matrix.size
        for columns, rows in [(slice(None), named[None])] if None in named else _by_name(names, named):
            matrix[when.weeks[rows] - first, columns] = values.amounts[rows]
        region = None if key.region == ALL or is_label(key.region or "", "world") else key.region
        found.append(SignalTable(first, names, matrix, key.source or source, region, when.tied, key.stratum))
    return found


def _by_name(names: list[str], named: dict[str | None, slice]) -> list[tuple[slice, slice]]:
    return [(slice(at, at + 1), named[name]) for at, name in enumerate(names)]


def _empty_matrix(source: str, weeks: int, signals: int, other_cells: int = 0) -> NDArray[np.float64]:
    if signals > limits.SIGNALS_PER_WEEK or weeks * signals + other_cells > limits.CELLS:
        raise WeekcastError(
            f"{source}: {weeks:,} weeks of {signals:,} signals is over the limit of "
            f"{limits.SIGNALS_PER_WEEK:,} signals and {limits.CELLS:,} values"
        )
    return np.full((weeks, signals), np.nan)


def _joined(parts: list[SignalTable], source: str) -> SignalTable:
    """Side by side. A name that several parts have is told apart by its source, region and stratum."""
    first = min(part.first_week for part in parts)
    uses = Counter(name for part in parts for name in part.names)
    matrix = _empty_matrix(source, max(part.first_week + len(part.values) for part in parts) - first, uses.total())
    names: list[str] = []
    for part in parts:
        rows = slice(part.first_week - first, part.first_week - first + len(part.values))
        matrix[rows, len(names) : len(names) + len(part.names)] = part.values
        whose = list(filter(None, (part.source, part.region, part.stratum)))
        names += [name if uses[name] == 1 else ":".join([*whose, name]) for name in part.names]
    return SignalTable(first, names, matrix, tied=parts[0].tied)
