"""Nowcasts and outbreak alerts straight from tables, as a new deployment would give them after importing those."""

from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from weekcast.connectors.importing import ImportOptions, in_order, with_withdrawals
from weekcast.connectors.importing.table_events import official_events
from weekcast.connectors.tables import Table, official_in, open_table, signals_in
from weekcast.engine.board.board import Board
from weekcast.operations.in_memory import InMemory
from weekcast.schemas.events import Official
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions

_UNNAMED = "official"


@dataclass(frozen=True)
class Tables:
    official: Path | Table | None
    signals: Path | Table | None
    options: TableOptions
    """For the official figures, or for the signals if there are only those."""


def count_tables(engine: InMemory, settings: Settings, tables: Tables, may_be_mmwr: bool) -> int | None:
    """Give the engine the tables' events. Return the week by whose end the newest figure was out, if there is one."""
    calendar, options, newest = settings.calendar, tables.options, None
    if tables.official is not None:
        table = open_table(tables.official, options)
        figures: list[Official] = []
        for series in official_in(table, calendar, options, may_be_mmwr=may_be_mmwr).logged():
            named = replace(series, target=series.target or _only_target(settings), region=series.region or ALL)
            figures += official_events(named, table.source, ImportOptions(calendar), calendar.label)
        engine.add(with_withdrawals(in_order(figures, settings)), table.source)
        newest = max(_week_out(settings, figure) for figure in {one.series: one for one in figures}.values())
        options = TableOptions()
    if tables.signals is not None:
        table = open_table(tables.signals, options)
        for part in signals_in(table, calendar, options).logged():
            engine.add_signals(part)
    return newest


def _only_target(settings: Settings) -> str:
    names = {target.name for target in settings.targets}
    return names.pop() if len(names) == 1 else _UNNAMED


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
