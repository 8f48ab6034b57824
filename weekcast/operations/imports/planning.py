"""Read files, and work out what importing them would change. Nothing here writes to a deployment."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from weekcast.connectors.files import display_name
from weekcast.connectors.importing import ImportOptions, as_of, import_files, in_order, looks_whole
from weekcast.connectors.importing.changes import Change, SeriesChanges, compare
from weekcast.connectors.importing.doubts import doubts
from weekcast.connectors.importing.rules import with_rule
from weekcast.connectors.importing.trends_scale import rescale_trends
from weekcast.engine.board.board import Board
from weekcast.operations.calendars import fixed_calendar, in_files_calendar, is_open
from weekcast.operations.deployment import Deployment, FolderDeployment
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.moments import end_of
from weekcast.schemas.codec import decode, encode
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.events import Event, Official, Signal, Tick
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar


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

    def events(self) -> list[Event]:
        return [*self.others, *(change.event() for change in self.changes), *self.ticks]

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
    for event in plan.events():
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


def _moment(until: str | None, settings: Settings) -> float | None:
    return min(end_of(until, "--as-of", settings.calendar), time.time()) if until else None
