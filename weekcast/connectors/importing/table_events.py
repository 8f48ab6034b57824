"""Tables as `official` and `signal` events."""

from collections.abc import Callable, Iterator
from functools import cache
from math import isnan

import numpy as np
from msgspec import structs

from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.rules import following_rule
from weekcast.connectors.tables import OfficialSeries, SignalTable, Table, official_in, signals_in
from weekcast.connectors.tables.publishers import official_publisher
from weekcast.connectors.tables.publishers.trends import is_trends
from weekcast.connectors.tables.vocabulary import heading_kind
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event, Official, Signal
from weekcast.schemas.times import DAY_SECONDS, format_time

DEFAULT_SOURCE = "table"
_LEADING_COLUMNS = 3
"""Further to the right, a column headed `source` tells where official figures came from."""


def table_events(table: Table, options: ImportOptions) -> list[Event]:
    """Official figures or signals, whichever the table, the options and their rule say that it holds."""
    from_trends = is_trends(table)
    if not (from_trends and options.rule.target):  # A rule for official figures says nothing of these.
        options = following_rule(options)
    events: list[Event] = []
    if _is_official(table, options, from_trends):
        if not options.target and not _names(table, options, "target"):
            options = structs.replace(options, target=options.rule.target)
        official = official_in(table, options.calendar, options, may_be_mmwr=options.may_be_mmwr, made=options.issued)
        plan, label = official.plan, cache(options.calendar.label)
        for series in official.series:
            events += official_events(series, table.source, options, label)
    else:
        signals = signals_in(table, options.calendar, options)
        plan = signals.plan
        for part in signals.series:
            events += _signal_events(part, options)
    if options.on_plan:
        options.on_plan(plan)
    return events


def _is_official(table: Table, options: ImportOptions, from_trends: bool) -> bool:
    if options.cases or options.increments or ((one := official_publisher(table)) and one.is_always_official):
        return True
    if from_trends and not (options.target and options.column):
        return False
    if options.target or options.rule.target or options.source:
        return not options.source
    if (
        _names(table, options, "target")
        or _names(table, options, "name")
        or _names(table, options, "source", _LEADING_COLUMNS)
    ):
        return _names(table, options, "target")
    choice = "--target NAME for official figures, --source NAME for signals"
    raise WeekcastError(f"{table.source}: say what the table holds: {choice}")


def _names(table: Table, options: ImportOptions, role: str, among: int | None = None) -> bool:
    """Whether the table has a column of text for this role, perhaps among its first few."""
    if role in options.map:
        return bool(options.map[role])
    if role == "target" and (publisher := official_publisher(table)) and publisher.is_always_official:
        return True
    return any(heading_kind(heading) == role and table.is_text(at) for at, heading in enumerate(table.header[:among]))


def official_events(
    series: OfficialSeries, source: str, options: ImportOptions, label: Callable[[int], str]
) -> Iterator[Official]:
    target, region, calendar = series.target, series.region, options.calendar
    if target is None or region is None:
        flag = "--target, such as --target flu" if target is None else "--region, such as --region IT"
        raise WeekcastError(f"{source}: the table does not say what its figures are of: give {flag}")
    had_figure = {week for week, _, value in series.withdrawn if not isnan(value)}
    withdrawn = [figure for figure in series.withdrawn if options.is_compared or figure.week in had_figure]
    tie, given = calendar if series.tied else None, None if options.is_compared else options.issued
    for figures, unfinished in ((withdrawn + series.figures, False), (series.unfinished, True)):
        for week, issued, value in figures:
            if issued is None and (issued := given) is not None and issued < calendar.start(week):
                raise WeekcastError(f"{source}: --issued {format_time(issued)[:10]} is before {label(week)} began")
            missing = isnan(value)
            stated = None if missing else value
            yield Official(target, region, label(week), stated, issued, tie, series.stratum, missing, unfinished)


def _signal_events(part: SignalTable, options: ImportOptions) -> Iterator[Signal]:
    """A week whose days are known is given by its middle, which means the same under either calendar."""
    source, calendar = options.source or part.source or DEFAULT_SOURCE, options.calendar
    for week, row in enumerate(part.values, part.first_week):
        time, label = (calendar.start(week) + 3 * DAY_SECONDS, None) if part.tied else (None, calendar.label(week))
        known = np.flatnonzero(~np.isnan(row))
        for at, value in zip(known.tolist(), row[known].tolist(), strict=True):
            yield Signal(source, part.names[at], value, time, label, part.region, stratum=part.stratum)
