"""`weekcast import`: publishers' files and plain tables, into a deployment or out as events."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import kafka_was_named, with_deployment
from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, calendar_choice
from weekcast.cli.shared.progress import TERMINAL, progress
from weekcast.cli.shared.service import interrupted_by_sigterm, with_logs
from weekcast.cli.shared.table_options import with_table_options
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.times import format_time
from weekcast.schemas.wiki_names import page_name, project_name

if TYPE_CHECKING:
    from weekcast.connectors.importing.changes import SeriesChanges
    from weekcast.connectors.tables import TablePlan
    from weekcast.operations.deployment import Deployment
    from weekcast.operations.imports import ImportPlan
    from weekcast.schemas.events import Event
    from weekcast.schemas.settings.imports import TableOptions
    from weekcast.schemas.weeks import Calendar

_NEWEST = 0


@click.command("import")
@click.argument("files", nargs=-1, type=FILE_OR_STDIN)
@with_table_options(signals=True)
@click.option("--issued", metavar="DATE", help="When the official figures were published, if the file does not say.")
@click.option("--project", "projects", metavar="NAME", multiple=True, help="Keep this wiki, such as de.wikipedia.")
@click.option("--pages", type=FILE, help="Keep the Wikipedia pages that this file lists.")
@click.option("--print", "prints", is_flag=True, help="Print the events, though the settings name a deployment.")
@click.option(
    "--as-of", "--until", "until", metavar="DATE", help="Take only what was known at the end of this day or week."
)
@click.option("--dry-run", is_flag=True, help="List the new, revised and vanished rows, and change nothing.")
@click.option("--force", is_flag=True, help="Import figures that look wrong, such as by a jump in scale.")
@click.option("--journal", is_flag=True, help="List the deployment's imports.")
@click.option(
    "--undo", type=click.IntRange(0), is_flag=False, flag_value=_NEWEST, metavar="[N]", help="Take back an import."
)
@click.option("--watch", is_flag=True, help="Keep importing the files that appear in the settings' inbox.")
@click.option("--kafka", is_flag=True, help="Import into the deployment on Kafka, as --broker and --prefix do too.")
@with_deployment
@with_logs
def command(
    deployment: "Deployment",
    files: tuple[Path, ...],
    issued: str | None,
    projects: tuple[str, ...],
    pages: Path | None,
    prints: bool,
    until: str | None,
    dry_run: bool,
    force: bool,
    journal: bool,
    undo: int | None,
    watch: bool,
    kafka: bool,
    table: "TableOptions",
) -> None:
    """Import FILES into a deployment or, if none is named, print them as events for `run -` or `send -`.

    It reads tables of weeks or dates and values (text, workbooks, Parquet and JSON), line lists, reporting triangles,
    Wikimedia pageview dumps and API replies, RSS and Atom, and says how it read each table. A deployment gets only the
    official figures that are new or revised, and --undo takes back the newest import, or number N.

    \b
    weekcast import official.csv --config weekcast.toml --dry-run
    weekcast import cases.csv --target dengue --region BR-RJ --state state
    weekcast import erviss.csv --target ili --where indicator=ILIconsultationrate --state state
    weekcast import ILINet.csv trends.csv | weekcast run - --out state
    """
    from msgspec import structs

    from weekcast.connectors.importing import ImportOptions
    from weekcast.connectors.tables import read_names
    from weekcast.operations import imports
    from weekcast.operations.calendars import fixed_calendar
    from weekcast.operations.deployment import FolderDeployment
    from weekcast.operations.moments import start_of
    from weekcast.schemas.settings.kafka import KafkaSettings

    if bool(files) + journal + (undo is not None) + watch != 1 or (not files and (dry_run or prints or until)):
        raise click.UsageError("give either FILES with their flags, or one of --journal, --undo and --watch")
    plans: dict[str, TablePlan] = {}  # By file, since one may be read again in its own calendar.
    options = ImportOptions(
        deployment.settings.calendar,
        issued=start_of(issued, "--issued") if issued else None,
        projects=frozenset(map(project_name, projects)),
        pages=frozenset(map(page_name, read_names(pages))) if pages else frozenset(),
        on_plan=lambda plan: plans.update({plan.source: plan}),
        **structs.asdict(table),
    )
    folder = deployment.path if isinstance(deployment, FolderDeployment) else None
    if prints or not (folder or kafka_was_named()):
        if not files or dry_run or force:
            raise click.UsageError("name the deployment: --state DIR, --kafka, or --config with `state` in it")
        fixed = fixed_calendar(calendar_choice(), folder)
        events = imports.read_events(deployment.settings, files, options, until, fixed, TERMINAL)
        _show(plans.values())
        _print_events(events)
        if not prints and deployment.settings.kafka != KafkaSettings():
            click.echo("Nothing was imported: --kafka sends the events to the deployment in the settings.", err=True)
    elif until and issued:
        raise click.UsageError("--as-of cuts a history short, and --issued dates a new file: give only one")
    elif journal:
        _print_journal(deployment)
    elif undo is not None:
        with imports.one_at_a_time(deployment), progress("Undoing"):
            done = imports.undo(deployment, None if undo == _NEWEST else undo)
        click.echo(done, err=True)
    elif watch:
        _watch_inbox(deployment)
    elif dry_run:
        deployment, plan = imports.plan_for(deployment, files, options, until, calendar_choice(), TERMINAL)
        _show(plans.values())
        _print_changes(plan, deployment.settings.calendar)
    else:
        with imports.one_at_a_time(deployment):
            deployment, plan = imports.plan_for(deployment, files, options, until, calendar_choice(), TERMINAL)
            _show(plans.values())
            if not force:
                plan.refuse_if_doubtful("--dry-run lists the rows, and --force imports them")
            with progress("Importing"):
                done = imports.carry_out(deployment, plan)
        click.echo(done, err=True)


def _show(plans: Iterable["TablePlan"]) -> None:
    for plan in plans:
        click.echo("\n".join(plan.lines()), err=True)


def _print_events(events: Sequence["Event"]) -> None:
    from weekcast.schemas.codec import encode

    sys.stdout.buffer.writelines(encode(event) + b"\n" for event in events)
    sys.stdout.buffer.flush()
    kinds = Counter(type(event).__name__.lower() for event in events)
    click.echo("Wrote " + ", ".join(f"{count:,} {kind}" for kind, count in kinds.items()) + " events.", err=True)


def _print_changes(plan: "ImportPlan", calendar: "Calendar") -> None:
    header = ["change", "target", "region", "week", "old", "new", "issued", "stratum"]
    width = len(header) - (not any(one.series.stratum for one in plan.series))
    rows = (row[:width] for series in plan.series for row in _change_rows(series, calendar))
    click.echo(csv_text(header[:width], rows), nl=False)
    for doubt in plan.doubts:
        click.echo(f"Warning: {doubt}", err=True)
    click.echo(f"{plan.source}: {plan.summary()}. Nothing was changed.", err=True)


def _change_rows(found: "SeriesChanges", calendar: "Calendar") -> Iterator[tuple[object, ...]]:
    target, region, stratum = found.series
    for one in found.changes:
        change = "new" if one.was is None else "withdrawn" if one.value is None else "revised"
        issued = None if one.issued is None else format_time(one.issued)
        yield change, target, region, one.week, one.was, one.value, issued, stratum
    for week in found.vanished:
        yield "vanished", target, region, calendar.label(week), found.held[week], None, None, stratum


def _print_journal(deployment: "Deployment") -> None:
    from weekcast.connectors.importing.journal import read_journal

    rows = []
    for number, entry in enumerate(read_journal(deployment.notes()), 1):
        new = sum(change.was is None for change in entry.changes)
        counts = (new, len(entry.changes) - new, entry.others)
        rows.append((number, format_time(entry.time), entry.source, *counts, entry.stage))
    click.echo(csv_text(["import", "time", "file", "new", "revised", "other events", "state"], rows), nl=False)


def _watch_inbox(deployment: "Deployment") -> None:
    import asyncio

    from weekcast.operations.imports.inbox import Inbox

    if not (folder := deployment.settings.inbox):
        raise click.UsageError('--watch needs a folder in the settings, such as inbox = "inbox"')
    click.echo(f"Watching {folder}", err=True)
    with interrupted_by_sigterm(), suppress(KeyboardInterrupt):
        asyncio.run(Inbox(deployment, folder).watch())
