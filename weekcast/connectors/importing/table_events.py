"""Tables as `official` and `signal` events."""

from collections.abc import Iterator

import numpy as np

from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.rules import following_rule
from weekcast.connectors.tables import columns
from weekcast.connectors.tables.choice import in_region
from weekcast.connectors.tables.layout import parse_table
from weekcast.connectors.tables.official import choose_official, official_in
from weekcast.connectors.tables.publishers import HEADINGS, official_publisher
from weekcast.connectors.tables.publishers.trends import is_trends
from weekcast.connectors.tables.series import OfficialSeries, SignalTable
from weekcast.connectors.tables.signals import signals_in
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.week_column import read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event, Official, Signal
from weekcast.schemas.times import DAY_SECONDS, format_time

DEFAULT_SOURCE = "table"
_SURELY_SIGNALS = 4
"""Columns of numbers. A table with fewer could as well hold official figures and their bounds."""


def table_events(text: str, source: str, options: ImportOptions) -> list[Event]:
    table = parse_table(text, source, HEADINGS)
    if not (is_trends(table) and options.rule.target):  # A rule for official figures says nothing of these.
        options = following_rule(options)
    if _is_official(table, options):
        found = official_in(table, options.calendar, options.column, options.days)
        chosen = choose_official(found, source, options.target, options.region)
        return [event for series in chosen for event in _official_events(series, source, options)]
    parts = in_region(signals_in(table, options.calendar, options.column, options.days), source, options.region)
    return [event for part in parts for event in _signal_events(part, options)]


def _is_official(table: Table, options: ImportOptions) -> bool:
    if official_publisher(table):
        return True
    if is_trends(table) and not (options.target and options.column):
        return False
    if options.target and options.source:
        raise WeekcastError(f"{table.source}: --target makes it official figures and --source signals: give only one")
    if options.target or options.rule.target or options.source:
        return not options.source
    when = read_weeks(table, options.calendar)
    if columns.label_column(when, *columns.TARGET) is not None:
        return True
    if columns.label_column(when, *columns.NAME) is None and len(columns.value_columns(when)) < _SURELY_SIGNALS:
        choice = "--target NAME for official figures, --source NAME for signals"
        raise WeekcastError(f"{table.source}: say what the table holds: {choice}")
    return False


def _official_events(series: OfficialSeries, source: str, options: ImportOptions) -> Iterator[Official]:
    target = series.target or options.rule.target
    if target is None or series.region is None:
        flag = "--target, such as --target flu" if target is None else "--region, such as --region IT"
        raise WeekcastError(f"{source}: the table does not say what its figures are of: give {flag}")
    calendar = options.calendar
    for week, issued, value in series.figures:
        if issued is None and (issued := options.issued) is not None and issued < calendar.start(week):
            raise WeekcastError(f"{source}: --issued {format_time(issued)[:10]} is before {calendar.label(week)} began")
        yield Official(target, series.region, calendar.label(week), value, issued, calendar if series.tied else None)


def _signal_events(part: SignalTable, options: ImportOptions) -> Iterator[Signal]:
    """A week whose days are known is given by its middle, which means the same under either calendar."""
    source, calendar = options.source or part.source or DEFAULT_SOURCE, options.calendar
    for week, row in enumerate(part.values, part.first_week):
        time, label = (calendar.start(week) + 3 * DAY_SECONDS, None) if part.tied else (None, calendar.label(week))
        known = np.flatnonzero(~np.isnan(row))
        for at, value in zip(known.tolist(), row[known].tolist(), strict=True):
            yield Signal(source, part.names[at], value, time, label, part.region)
