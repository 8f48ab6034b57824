"""Import files into a deployment, and take an import back."""

import asyncio
import gc
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from weekcast.connectors.files import display_name
from weekcast.connectors.importing import ImportOptions, as_of, import_files, in_order, looks_whole
from weekcast.connectors.importing.changes import Change, SeriesChanges, compare
from weekcast.connectors.importing.doubts import doubts
from weekcast.connectors.importing.journal import (
    JournalEntry,
    names_in,
    read_journal,
    traces,
    undoing,
    undoing_others,
    write_entry,
)
from weekcast.connectors.importing.rules import with_rule
from weekcast.connectors.importing.trends_scale import rescale_trends
from weekcast.engine.board.board import Board
from weekcast.operations.calendars import fixed_calendar, in_files_calendar, is_open
from weekcast.operations.deployment import Deployment, FolderDeployment, KafkaDeployment
from weekcast.operations.editions import reissue_advice
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.moments import end_of
from weekcast.schemas.codec import decode, encode
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.events import Event, News, Official, Pageview, Signal, Tick
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import NEWS
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import counted

_BATCH_EVENTS = 50_000
_TURN_SECONDS = 600.0
_WORKER_SECONDS = 30.0
_POLL_SECONDS = 1.0
_NOT_KEPT = "weekcast 0.1.0 did not keep what its other events replaced: import the right values over them"


@dataclass(frozen=True)
class ImportPlan:
    """What an import would do."""

    source: str
    series: list[SeriesChanges]
    others: list[Event]
    """Signals, pageviews and news. All are sent, since a value that comes again only replaces itself."""
    doubts: list[str]
    ends_in_break: bool
    ticks: list[Tick]
    """What moves the clock to the date that the files were cut at, if they were."""
    rescaled: int
    """How many Google Trends terms were put on the scale held."""

    @property
    def changes(self) -> list[Change]:
        return [change for series in self.series for change in series.changes]

    def refuse_if_doubtful(self, advice: str) -> None:
        if self.doubts:
            raise WeekcastError("\n".join([f"{self.source} looks wrong, and was not imported:", *self.doubts, advice]))

    def summary(self) -> str:
        new = sum(change.was is None for change in self.changes)
        withdrawn = sum(change.value is None for change in self.changes)
        revised, unchanged = len(self.changes) - new - withdrawn, sum(series.unchanged for series in self.series)
        parts = [f"{new:,} new, {revised:,} revised and {unchanged:,} unchanged rows"] if self.series else []
        remarks = {
            "withdrawn, since the file calls them missing": withdrawn,
            "vanished from the file, and kept": sum(len(series.vanished) for series in self.series),
            "dated today, since the figure revised counts as published after --issued": sum(
                s.undated for s in self.series
            ),
            "overridden by a later issue": sum(series.outdated for series in self.series),
            "signal, pageview or news events": len(self.others),
            "of Google Trends' terms rescaled to match the weeks held": self.rescaled,
        }
        return "; ".join(parts + [f"{count:,} {remark}" for remark, count in remarks.items() if count])


def one_at_a_time(deployment: Deployment) -> AbstractContextManager[None]:
    """Hold this from making a plan until it is carried out, and while undoing."""
    return deployment.lock("import", _TURN_SECONDS)


def plan_import(board: Board, paths: Sequence[Path], options: ImportOptions, until: float | None = None) -> ImportPlan:
    """Read the files whole, and compare what was known by `until` with a deployment's board. Nothing changes."""
    calendar, source = board.settings.calendar, ", ".join(map(display_name, paths))
    if calendar is not options.calendar:
        raise WeekcastError(
            f"the deployment counts {calendar} weeks, not {options.calendar}: use --calendar {calendar}"
        )
    compared = structs.replace(options, is_compared=True)
    events = import_files(paths, lambda path: with_rule(compared, path, board.settings))
    if until is not None:
        events = as_of(events, until, board.settings)
    series = compare((e for e in events if isinstance(e, Official)), board.figures, calendar, options.issued)
    trends = rescale_trends(events, board.counts, calendar)
    plan = ImportPlan(
        source,
        series,
        others=[event for event in events if not isinstance(event, Official | Tick)],
        doubts=[doubt for one in series for doubt in doubts(one, board.settings)] + trends.doubts,
        ends_in_break=all(looks_whole(path) for path in paths if path.is_file()),
        ticks=[event for event in events if isinstance(event, Tick)],
        rescaled=trends.rescaled,
    )
    now = time.time()
    for event in _events(plan):
        try:
            decode(encode(event), calendar, now)
        except BadValue as error:
            raise WeekcastError(f"{source}: {error}") from None
    return plan


def plan_for(
    deployment: Deployment,
    paths: Sequence[Path],
    options: ImportOptions,
    until: str | None = None,
    chosen: Calendar | None = None,
    feedback: Feedback = SILENT,
) -> tuple[Deployment, ImportPlan]:
    """The plan, and the deployment to carry it out on: a new folder takes the files' calendar, unless one is `chosen`.

    `until` is a day or a week, as the user typed it.
    """

    def plan(target: Deployment, may_be_mmwr: bool = False) -> tuple[Deployment, ImportPlan]:
        with feedback.progress("Reading"):
            in_calendar = structs.replace(options, calendar=target.settings.calendar, may_be_mmwr=may_be_mmwr)
            return target, plan_import(target.board(or_empty=True), paths, in_calendar, _moment(until, target.settings))

    if not isinstance(deployment, FolderDeployment):
        return plan(deployment)
    folder, fixed = deployment.path, fixed_calendar(chosen, deployment.path)
    return in_files_calendar(
        lambda one: plan(FolderDeployment(one, folder), is_open(fixed, paths)),
        deployment.settings,
        fixed,
        paths,
        feedback,
    )


def read_events(
    settings: Settings,
    paths: Sequence[Path],
    options: ImportOptions,
    until: str | None = None,
    fixed: Calendar | None = None,
    feedback: Feedback = SILENT,
) -> list[Event]:
    """The files as events in the order they became known, for `run` or `send`."""

    def read(settings: Settings) -> list[Event]:
        chosen = structs.replace(options, calendar=settings.calendar, may_be_mmwr=is_open(fixed, paths))
        moment = _moment(until, settings)
        with feedback.progress("Reading", len(paths)) as advance:
            events = in_order(import_files(paths, lambda path: with_rule(chosen, path, settings), advance), settings)
        return events if moment is None else as_of(events, moment, settings)

    events = in_files_calendar(read, settings, fixed, paths, feedback)
    # Signals may start years before the figures, and `run` takes a new folder's calendar from the first events.
    calendar = next((event.calendar for event in events if isinstance(event, Official) and event.calendar), None)
    for event in events:
        if isinstance(event, Signal):
            event.calendar = calendar
    return events


def carry_out(deployment: Deployment, plan: ImportPlan) -> str:
    """Send what is new, wait for the outputs to follow, and say what was done."""
    events, notes = _events(plan), deployment.notes()
    if not events:
        if not deployment.board(or_empty=True).nowcasts.are_current:
            send(deployment, [])  # An interrupted import stored its rows, and left models to run.
        return f"{plan.source}: nothing to import: {plan.summary()}"
    entry = JournalEntry(time.time(), plan.source, plan.changes, len(plan.others), plan.ends_in_break)
    entry.names = names_in(plan.others)
    for event in plan.others:
        if isinstance(event, Signal | Pageview | News):
            event.imported = entry.time
    write_entry(notes, entry)
    send(deployment, events)
    entry.stage = "sent"
    write_entry(notes, entry)
    number = [one.time for one in read_journal(notes)].index(entry.time) + 1
    done = f"{plan.source}: import {number}: {plan.summary()}"
    if not wait_until(deployment, lambda board: _count_traces(entry, board) == len(entry.changes)):
        return f"{done}; sent, but not yet counted: `weekcast doctor` may tell why"
    entry.stage = "counted"
    write_entry(notes, entry)
    return done


def undo(deployment: Deployment, number: int | None = None) -> str:
    """Take back an import: by default, the newest that stands. Say what was done, and which reports to reissue."""
    notes, board = deployment.notes(), deployment.board()
    number, entry = _to_undo(read_journal(notes), number, deployment)
    rows = _count_traces(entry, board)
    if entry.stage == "sent" and entry.changes and not rows:
        raise WeekcastError(f"no worker has counted import {number} yet: start one, and then undo it")
    send(deployment, [*undoing(entry, board.figures, board.settings.calendar), *undoing_others(entry)])
    entry.stage = "undone"
    write_entry(notes, entry)
    done = f"Undid import {number} of {entry.source}: {_undone(entry, rows, board)}"
    is_counted = wait_until(deployment, lambda board: not _count_traces(entry, board))
    done += "" if is_counted else "; sent, but not yet counted: `weekcast doctor` may tell why"
    return "\n".join([done, *reissue_advice(deployment, entry.time)])


def send(deployment: Deployment, events: Sequence[Event]) -> None:
    async def deliver_all() -> None:
        async with deployment.sink() as deliver:
            for start in range(0, len(events), _BATCH_EVENTS):
                await deliver([encode(event) for event in events[start : start + _BATCH_EVENTS]])

    # A board's parts refer to each other, so only the collector frees the copies that are read before and during this.
    gc.collect()
    asyncio.run(deliver_all())
    gc.collect()


def wait_until(deployment: Deployment, is_counted: Callable[[Board], bool], seconds: float = _WORKER_SECONDS) -> bool:
    """Give a worker time to count what was sent and to revise its nowcasts. A folder has done both already."""
    deadline = time.monotonic() + (seconds if isinstance(deployment, KafkaDeployment) else 0)
    while True:
        board = deployment.board(or_empty=True)
        counted = is_counted(board)
        if time.monotonic() >= deadline or (counted and board.closing.is_current and board.nowcasts.are_current):
            return counted
        time.sleep(_POLL_SECONDS)


def _moment(until: str | None, settings: Settings) -> float | None:
    return min(end_of(until, "--as-of", settings.calendar), time.time()) if until else None


def _events(plan: ImportPlan) -> list[Event]:
    return [*plan.others, *(change.event() for change in plan.changes), *plan.ticks]


def _count_traces(entry: JournalEntry, board: Board) -> int:
    return sum(1 for _ in traces(entry, board.figures, board.settings.calendar))


def _undone(entry: JournalEntry, rows: int, board: Board) -> str:
    parts = [counted(rows, "row")] if entry.changes else []
    if entry.others:
        parts.append(counted(entry.others, "signal, pageview or news event") if entry.names else _NOT_KEPT)
    tallies = (tally for week in board.counts.activity.get(NEWS, ()) for tally in board.counts.tallies(NEWS, week))
    if NEWS in entry.names and any(tally.forgotten for tally in tallies):
        parts.append("articles stay in the weeks whose ids have passed `retention_weeks`")
    return "; ".join(parts)


def _to_undo(journal: list[JournalEntry], number: int | None, deployment: Deployment) -> tuple[int, JournalEntry]:
    standing = {n: entry for n, entry in enumerate(journal, 1) if entry.stage != "undone"}
    if not standing and number is None:
        raise WeekcastError(f"{deployment} has no import to undo")
    number = max(standing) if number is None else number
    if number not in standing:
        state = "was undone already" if number <= len(journal) else "does not exist"
        raise WeekcastError(f"import {number} {state}: `weekcast import --journal` lists them")
    entry = standing[number]
    if not entry.changes and not entry.names:
        raise WeekcastError(f"import {number} of {entry.source} holds no official figures, and {_NOT_KEPT}")
    rows = {(change.series, change.week) for change in entry.changes}
    for later in sorted(standing, reverse=True):
        if later > number and any((one.series, one.week) in rows for one in standing[later].changes):
            raise WeekcastError(f"import {later} revised rows of import {number}: undo that first")
    return number, entry
