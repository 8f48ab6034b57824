"""The histories behind a hub's forecasts, from tables or from a deployment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from weekcast.connectors.hubs.rules import Round
from weekcast.connectors.hubs.schedule import Schedule, schedule_of
from weekcast.connectors.tables import official_in, open_table
from weekcast.models.contract import Figures, History
from weekcast.operations.backtest import BacktestRequest, read_histories
from weekcast.operations.calendars import with_calendar
from weekcast.operations.deployment import Deployment
from weekcast.operations.feedback import Feedback
from weekcast.operations.hubs.names import paired_targets
from weekcast.operations.series import SeriesRequest
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import WEEK_SECONDS, format_time
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import first_few

Histories = dict[str, list[History]]
"""By the hub's name for their target."""


@dataclass(frozen=True)
class Inputs:
    """The flags of `weekcast hub` that say what to forecast from."""

    official: Path | None = None
    """Without it, the deployment's figures and signals are used."""
    signals: Path | None = None
    table: TableOptions = field(default_factory=TableOptions)
    hub_targets: Sequence[str] = ()
    delay: int | None = None
    calendar: Calendar | None = None
    """The one that the user chose, if they chose one."""
    has_config: bool = False


def hub_histories(inputs: Inputs, deployment: Deployment, rounds: list[Round], feedback: Feedback) -> Histories:
    """Each figure counts as issued in the closed week of the first round that may use it.

    So a replay that goes week by week sees in each round just what a team could have seen on its last day.
    """
    schedule = schedule_of(rounds[-1])
    if len({(own.calendar, own.days_to_submit) for own in map(schedule_of, rounds)}) > 1:
        raise WeekcastError("these rounds are not all due on the same day of the week: write them apart")
    weekly = dict.fromkeys(name for one in rounds for task in one.tasks if task.is_weekly for name in task.targets)
    if not weekly:
        raise WeekcastError("the hub has no target that takes quantiles of single weeks")
    if inputs.official:
        _check_calendar(inputs.calendar, schedule)
        found = _from_tables(inputs, inputs.official, deployment.settings, schedule, list(weekly), feedback)
    else:
        found = _from_deployment(inputs, deployment, schedule, list(weekly))
    return {name: _by_round(family, schedule, rounds, feedback) for name, family in found.items()}


def _check_calendar(calendar: Calendar | None, schedule: Schedule) -> None:
    if calendar not in (None, schedule.calendar):
        raise WeekcastError(
            f"the hub counts {schedule.calendar.name} weeks, and these are {str(calendar).upper()} weeks"
        )


def _from_tables(
    inputs: Inputs, official: Path, settings: Settings, schedule: Schedule, weekly: list[str], feedback: Feedback
) -> Histories:
    settings, table = with_calendar(settings, schedule.calendar), open_table(official, inputs.table)
    if inputs.table.target:
        own = {inputs.table.target}
    else:
        own = {series.target or "" for series in official_in(table, schedule.calendar, inputs.table).series}
    delay = schedule.delay if inputs.delay is None and not inputs.has_config else inputs.delay
    found = {}
    for name, target in paired_targets(inputs.hub_targets, own, weekly).items():
        options = structs.replace(inputs.table, target=target) if len(own) > 1 else inputs.table
        found[name] = read_histories(settings, BacktestRequest(table, inputs.signals, options, delay), feedback)
    return found


def _from_deployment(inputs: Inputs, deployment: Deployment, schedule: Schedule, weekly: list[str]) -> Histories:
    if inputs.signals or inputs.delay is not None or inputs.table.given().keys() - {"target", "region"}:
        raise Misuse("--signals, --delay and the flags for reading a table go with --official")
    board = deployment.board()
    _check_calendar(board.settings.calendar, schedule)
    chosen = SeriesRequest(inputs.table.target, inputs.table.region).selection(board).required_series(board)
    # The signals of a week that has not closed may be only a part of it.
    closed = schedule.closed if board.closing.closed is None else min(schedule.closed, board.closing.closed)
    found = {}
    for name, target in paired_targets(inputs.hub_targets, {series.target for series in chosen}, weekly).items():
        targets = [board.settings.target(*series) for series in chosen if series.target == target]
        found[name], problems = board.inputs.histories(targets, closed)
        if problems:
            raise WeekcastError(min(problems.values()))
    return found


def _by_round(family: list[History], schedule: Schedule, rounds: list[Round], feedback: Feedback) -> list[History]:
    calendar, own = schedule.calendar, [history.figures for history in family]
    weeks, issued = (np.concatenate([getattr(figures, name) for figures in own]) for name in ("week", "issued"))
    firsts = schedule.first_rounds(weeks, issued)
    # In a replay, it goes without saying that a round lacks the weeks that the hub's own figures lacked.
    expected = weeks <= schedule.closed - schedule.delay * (len(rounds) > 1)
    if len(late := np.setdiff1d(weeks[expected], weeks[firsts <= schedule.closed])):
        first = issued[weeks == late[-1]].min()
        # A figure without a date counts as issued as a week ends, which is on that week's last day.
        when = format_time(first - (first == calendar.start(calendar.week_of(first))))[:10]
        feedback.say(
            f"For `{family[0].target.name}`, the round {rounds[-1].day} leaves out the figures of "
            f"{first_few([*map(calendar.label, late[::-1].tolist())], 3)}: it was due on {rounds[-1].due}, and the "
            f"newest of them counts as issued on {when}, by its date of issue or, if it has none, by `delay`."
        )
    if len(rounds) > 1 and all(len(set(figures.week.tolist())) == len(figures.week) for figures in own):
        feedback.say("No figure is ever revised here, so past rounds see final figures, which the teams did not have.")
    moved = _moved(own, schedule)
    related: list[dict[str, Figures]] = [{} for _ in family]
    for name in {name for history in family for name in history.related}:
        rows = [at for at, history in enumerate(family) if name in history.related]
        for at, figures in zip(rows, _moved([family[at].related[name] for at in rows], schedule), strict=True):
            related[at][name] = figures
    return [
        replace(history, figures=figures, related=dict(sorted(others.items())))
        for history, figures, others in zip(family, moved, related, strict=True)
    ]


def _moved(series: list[Figures], schedule: Schedule) -> list[Figures]:
    """One target's figures, each issued within the week of its first round. Those that were so keep their time."""
    tables = [np.array(figures.rows()).reshape(-1, 3) for figures in series]
    weeks, issued, _ = np.vstack(tables).T
    ends = (
        schedule.first_rounds(weeks.astype(np.int64), issued) + 1.0
    ) * WEEK_SECONDS - schedule.calendar.shift_seconds
    times = np.where((issued > ends - WEEK_SECONDS) & (issued <= ends), issued, ends)
    found = []
    for table, own in zip(tables, np.split(times, np.cumsum(list(map(len, tables)))), strict=False):
        # Of a week's issues that fall together, the last stands.
        last = dict(zip(zip(table[:, 0].tolist(), own.tolist(), strict=True), table[:, 2].tolist(), strict=True))
        found.append(Figures.of([(*key, value) for key, value in last.items()]))
    return found
