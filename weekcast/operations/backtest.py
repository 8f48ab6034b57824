"""The work of `weekcast backtest`: from tables to histories, and from those to a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from weekcast.connectors.history_files import figures_of, history_of
from weekcast.connectors.tables import (
    OfficialSeries,
    SignalTable,
    Table,
    official_in,
    open_table,
    signals_for,
    signals_in,
)
from weekcast.engine.backtest import Backtest, JointBacktest, Model, Plan, backtest, backtest_many
from weekcast.models.contract import History
from weekcast.models.families import related_targets
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.regions import ALL, country_of, normal_region
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.settings.imports import TableOptions

_UNNAMED = "official"


@dataclass(frozen=True)
class BacktestRequest:
    """The command's flags. Weeks are labels such as `2024-W03`, and whatever is None comes from the settings."""

    official: Path | Table
    signals: Path | Table | None = None
    table: TableOptions = field(default_factory=TableOptions)
    """How to read the official table."""
    delay: int | None = None
    model: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    only: Path | None = None
    leave_season_out: bool = False
    train_from: str | None = None
    train_until: str | None = None
    score_from: str | None = None
    score_until: str | None = None
    horizons: bool = False
    baselines: bool = True
    report: bool = False
    """The result is for a page that shows one series."""
    may_be_mmwr: bool = False
    """Nobody chose the calendar, so dates that show MMWR weeks raise `OtherCalendar`."""

    def plan(self, settings: Settings) -> Plan:
        names = ("train_from", "train_until", "score_from", "score_until")
        weeks: dict[str, Any] = {name: _week(settings, name, getattr(self, name)) for name in names}
        return Plan(self.leave_season_out, horizons=self.horizons, baselines=self.baselines, **weeks)


def run_backtest(
    settings: Settings, request: BacktestRequest, feedback: Feedback = SILENT, model: Model = None
) -> Backtest | JointBacktest:
    """Backtest the official table's one series, or all of a target's together. `model` overrides the named one."""
    plan, histories = request.plan(settings), read_histories(settings, request, feedback)
    if request.report and len(histories) > 1:
        raise WeekcastError("--report shows one series: choose it with --region, and a stratum with --where")
    with feedback.progress("Backtesting", 1.0) as advance:
        if len(histories) > 1:
            return backtest_many(histories, model, plan, advance)
        return backtest(histories[0], model, plan, advance)


def read_histories(settings: Settings, request: BacktestRequest, feedback: Feedback = SILENT) -> list[History]:
    """Each series of the chosen target, with its signals and the table's other targets, as the stream would hold it."""
    calendar, options = settings.calendar, request.table
    table = request.official if isinstance(request.official, Table) else open_table(request.official, options)
    reading = official_in(table, calendar, options, may_be_mmwr=request.may_be_mmwr)
    for line in reading.plan.lines():
        feedback.say(line)
    found = [series for series in reading.series if series.figures]
    name = target_name(settings, options.target, found, table.source)
    others = _other_targets(table, settings, options, name)
    parts, source = _signals(request.signals, settings)
    histories = []
    for series in found:
        target = _target(settings, request, name, series)
        signals = _own_signals(parts, source, series, among_many=len(found) > 1)
        related = {
            other: figures_of(calendar, _target(settings, request, other, one), one.issues)
            for other in related_targets(target, {key[0] for key in others})
            if (one := others.get((other, series.region, series.stratum)))
        }
        histories.append(replace(history_of(calendar, target, series.issues, signals, source), related=related))
    return histories


def target_name(settings: Settings, chosen: str | None, found: list[OfficialSeries], source: str) -> str:
    """Where the table or the settings have only one target, it need not be named."""
    in_table, in_settings = {series.target for series in found} - {None}, {table.name for table in settings.targets}
    if not found:
        raise WeekcastError("there is no official figure to compare with")
    if len(in_table) > 1:
        raise WeekcastError(f"{source}: it has several series; choose with --target: {_listed(in_table)}")
    if chosen and chosen in in_settings:
        return chosen
    if not chosen and not in_table & in_settings and len(in_settings) > 1:
        raise WeekcastError(f"the settings have several targets; choose with --target: {_listed(in_settings)}")
    return next(iter((in_table & in_settings) or (set() if chosen else in_settings) or in_table), None) or _UNNAMED


def _other_targets(
    table: Table, settings: Settings, options: TableOptions, name: str
) -> dict[tuple[str, str | None, str | None], OfficialSeries]:
    """Empty if the table cannot be read without choosing a target, as when each has a column of its own."""
    if not options.target:
        return {}
    try:
        found = official_in(table, settings.calendar, structs.replace(options, target=None)).series
    except WeekcastError:
        return {}
    if len({series.target for series in found}) < 2:
        return {}
    return {(one.target, one.region, one.stratum): one for one in found if one.target and one.target != name}


def only_region(settings: Settings, name: str) -> str:
    """For a table that names no region: the only one that the settings have for its target."""
    regions = {table.region or ALL for table in settings.targets if table.name == name} or {ALL}
    if len(regions) > 1 and ALL not in regions:
        raise WeekcastError(f"the settings have several regions; choose with --region: {_listed(regions)}")
    return ALL if ALL in regions else normal_region(regions.pop())


def _target(settings: Settings, request: BacktestRequest, name: str, series: OfficialSeries) -> Target:
    """The series' settings, under the flags."""
    target = settings.target(name, series.region or only_region(settings, name), series.stratum or "")
    given = {flag: value for flag in ("delay", "model", "only") if (value := getattr(request, flag)) is not None}
    inherited = target.parameters if request.model in (None, target.model) else {}
    return structs.replace(target, **given, parameters=inherited | dict(request.parameters))


def _signals(signals: Path | Table | None, settings: Settings) -> tuple[list[SignalTable], str]:
    if signals is None:
        return [], ""
    table = signals if isinstance(signals, Table) else open_table(signals, TableOptions())
    return signals_in(table, settings.calendar).logged(), table.source


def _own_signals(parts: list[SignalTable], source: str, series: OfficialSeries, among_many: bool) -> SignalTable | None:
    """Those of its region, its country and no region, but of no other stratum. Among many, a series may have none."""
    parts = [part for part in parts if not series.stratum or part.stratum in (None, series.stratum)]
    region = None if series.region == ALL else series.region
    if among_many:
        parts = [part for part in parts if part.region in (None, region, region and country_of(region))]
        region = next((part.region for part in parts if part.region == region), region and country_of(region))
    return signals_for(parts, source, region) if parts else None


def _week(settings: Settings, option: str, label: str | None) -> int | None:
    try:
        return None if label is None else settings.calendar.parse(label)
    except BadValue as error:
        raise WeekcastError(f"--{option.replace('_', '-')}: {error}") from None


def _listed(names: set[Any]) -> str:
    return ", ".join(sorted(names))
