"""What `weekcast import` does once its flags are read."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from weekcast.cli.shared.moments import end_of
from weekcast.cli.shared.options import in_files_calendar
from weekcast.cli.shared.progress import progress
from weekcast.cli.shared.service import interrupted_by_sigterm
from weekcast.connectors.importing import ImportOptions, as_of, import_files, in_order
from weekcast.connectors.importing.changes import SeriesChanges
from weekcast.connectors.importing.journal import read_journal
from weekcast.connectors.importing.rules import with_rule
from weekcast.connectors.storage.folder import has_state
from weekcast.operations.deployment import Deployment, FolderDeployment
from weekcast.operations.imports import ImportPlan, carry_out, one_at_a_time, plan_import, undo
from weekcast.operations.inbox import Inbox
from weekcast.schemas.codec import encode
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.events import Event, Official, Signal
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar


def print_events(files: Sequence[Path], options: ImportOptions, settings: Settings, until: str | None) -> None:
    def read(settings: Settings) -> list[Event]:
        chosen = replace(options, calendar=settings.calendar)
        with progress("Reading", len(files)) as advance:
            events = in_order(import_files(files, lambda path: with_rule(chosen, path, settings), advance), settings)
        return as_of(events, _moment(until, settings), settings) if until else events

    events = in_files_calendar(read, settings, files)
    _share_calendar(events)
    sys.stdout.buffer.writelines(encode(event) + b"\n" for event in events)
    sys.stdout.buffer.flush()
    kinds = Counter(type(event).__name__.lower() for event in events)
    click.echo("Wrote " + ", ".join(f"{count:,} {kind}" for kind, count in kinds.items()) + " events.", err=True)


def import_into(
    deployment: Deployment, files: Sequence[Path], options: ImportOptions, until: str | None, force: bool
) -> None:
    with one_at_a_time(deployment):
        deployment, plan = _plan(deployment, files, options, until)
        if not force:
            plan.refuse_if_doubtful("--dry-run lists the rows, and --force imports them")
        with progress("Importing"):
            done = carry_out(deployment, plan)
    click.echo(done, err=True)


def print_changes(deployment: Deployment, files: Sequence[Path], options: ImportOptions, until: str | None) -> None:
    deployment, plan = _plan(deployment, files, options, until)
    rows = (row for series in plan.series for row in _change_rows(series, deployment.settings.calendar))
    click.echo(csv_text(["change", "target", "region", "week", "old", "new", "issued"], rows), nl=False)
    for doubt in plan.doubts:
        click.echo(f"Warning: {doubt}", err=True)
    click.echo(f"{plan.source}: {plan.summary()}. Nothing was changed.", err=True)


def print_journal(deployment: Deployment) -> None:
    rows = []
    for number, entry in enumerate(read_journal(deployment.notes()), 1):
        new = sum(change.was is None for change in entry.changes)
        counts = (new, len(entry.changes) - new, entry.others)
        rows.append((number, format_time(entry.time), entry.source, *counts, entry.stage))
    click.echo(csv_text(["import", "time", "file", "new", "revised", "other events", "state"], rows), nl=False)


def undo_import(deployment: Deployment, number: int | None) -> None:
    with one_at_a_time(deployment), progress("Undoing"):
        done = undo(deployment, number)
    click.echo(done, err=True)


def watch_inbox(deployment: Deployment) -> None:
    if not (folder := deployment.settings.inbox):
        raise click.UsageError('--watch needs a folder in the settings, such as inbox = "inbox"')
    click.echo(f"Watching {folder}", err=True)
    with interrupted_by_sigterm(), suppress(KeyboardInterrupt):
        asyncio.run(Inbox(deployment, folder).watch())


def _plan(
    deployment: Deployment, files: Sequence[Path], options: ImportOptions, until: str | None
) -> tuple[Deployment, ImportPlan]:
    """A new folder takes a publisher's calendar, unless the user chose one."""

    def plan(target: Deployment) -> tuple[Deployment, ImportPlan]:
        with progress("Reading"):
            chosen = replace(options, calendar=target.settings.calendar)
            moment = _moment(until, target.settings) if until else None
            return target, plan_import(target.board(or_empty=True), files, chosen, moment)

    if not isinstance(deployment, FolderDeployment) or has_state(deployment.path):
        return plan(deployment)
    path = deployment.path
    return in_files_calendar(lambda settings: plan(FolderDeployment(settings, path)), deployment.settings, files)


def _change_rows(found: SeriesChanges, calendar: Calendar) -> Iterator[tuple[object, ...]]:
    for one in found.changes:
        issued = None if one.issued is None else format_time(one.issued)
        yield "new" if one.was is None else "revised", *found.series, one.week, one.was, one.value, issued
    for week in found.vanished:
        yield "vanished", *found.series, calendar.label(week), found.held[week], None, None


def _moment(until: str, settings: Settings) -> float:
    return min(end_of(until, "--as-of", settings.calendar), time.time())


def _share_calendar(events: list[Event]) -> None:
    """Signals may start years before the figures, and `run` takes a new folder's calendar from the first events."""
    calendar = next((event.calendar for event in events if isinstance(event, Official) and event.calendar), None)
    for event in events:
        if isinstance(event, Signal):
            event.calendar = calendar
