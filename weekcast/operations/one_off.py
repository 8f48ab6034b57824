"""Nowcasts and outbreak alerts straight from tables, as a new deployment would give them after importing those."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from weekcast.connectors.importing import ImportOptions, in_order
from weekcast.connectors.importing.table_events import official_events
from weekcast.connectors.tables import Table, official_in, open_table, signals_in
from weekcast.engine.board.board import Board
from weekcast.operations.backtest import only_region, target_name
from weekcast.operations.in_memory import InMemory
from weekcast.schemas.events import Official
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions


@dataclass(frozen=True)
class Tables:
    official: Path | Table | None
    signals: Path | Table | None
    options: TableOptions
    """For the official figures, or for the signals if there are only those."""


def count_tables(engine: InMemory, settings: Settings, tables: Tables, may_be_mmwr: bool) -> int | None:
    """Give the engine the tables' events, and return the week that they make the newest closed one.

    That is the last week with a signal or a figure. Without signals, it is that in which the newest figure came out.
    """
    calendar, weeks = settings.calendar, []
    if tables.official is not None:
        table = open_table(tables.official, tables.options)
        figures: list[Official] = []
        for series in official_in(table, calendar, tables.options, may_be_mmwr=may_be_mmwr).logged():
            name = series.target or target_name(settings, None, [series], table.source)
            named = replace(series, target=name, region=series.region or only_region(settings, name))
            figures += official_events(named, table.source, ImportOptions(calendar), calendar.label)
        engine.add(in_order(figures, settings), table.source)
        newest = {figure.series: figure for figure in figures if figure.value is not None}.values()
        weeks += [_week_out(settings, one) if tables.signals is None else calendar.parse(one.week) for one in newest]
    if tables.signals is not None:
        options = tables.options if tables.official is None else TableOptions()
        for part in signals_in(open_table(tables.signals, options), calendar, options).logged():
            engine.add_signals(part)
            weeks += (part.first_week + np.flatnonzero(~np.isnan(part.values).all(axis=1))[-1:]).tolist()
    return max(weeks, default=None)


def _week_out(settings: Settings, figure: Official) -> int:
    calendar = settings.calendar
    if figure.issued is not None:
        return calendar.week_of(figure.issued)
    return settings.target(*figure.series).due_week(calendar.parse(figure.week))


def with_delay(settings: Settings, delay: int | None) -> Settings:
    """The settings with this delay for every target."""
    if delay is None:
        return settings
    targets = tuple(structs.replace(target, delay=None) for target in settings.targets)
    return structs.replace(settings, delay=delay, targets=targets)


def estimate(board: Board) -> None:
    """Run the models, and no detector."""
    if board.closing.closed is not None:
        board.nowcasts.update(board.closing.closed, True, lambda: False)
