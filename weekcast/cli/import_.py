"""`weekcast import`: publishers' files and plain tables in, events out."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.options import FILE, FILE_OR_STDIN, calendar_was_given, with_settings
from weekcast.cli.progress import progress

if TYPE_CHECKING:
    from weekcast.connectors.importing import ImportOptions
    from weekcast.schemas.events import Event
    from weekcast.schemas.settings import Settings


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=FILE_OR_STDIN)
@click.option("--target", metavar="NAME", help="The table holds official figures of this, or keep only this target.")
@click.option("--source", metavar="NAME", help="The table holds signals from this source.")
@click.option("--region", metavar="CODE", help="The region of a file that names none, or keep only this region.")
@click.option("--column", metavar="HEADING", help="The column that holds the values.")
@click.option("--days", type=click.Choice(["sum", "mean"]), help="Make weeks of a table's daily rows.")
@click.option("--issued", metavar="DATE", help="When the official figures were published, if the file does not say.")
@click.option("--until", "--as-of", metavar="DATE", help="Keep only what was known at the end of this day or week.")
@click.option("--project", "projects", metavar="NAME", multiple=True, help="Keep this wiki, such as de.wikipedia.")
@click.option("--pages", type=FILE, help="Keep the Wikipedia pages that this file lists.")
@with_settings
def command(
    settings: "Settings",
    files: tuple[Path, ...],
    issued: str | None,
    until: str | None,
    projects: tuple[str, ...],
    pages: Path | None,
    **choices: Any,
) -> None:
    """Turn FILES into events, one JSON object a line, for `weekcast run -` or `weekcast send -`.

    It recognises CDC ILINet and NNDSS, Sentinelles, Google Trends, Wikimedia pageview dumps and API replies, RSS and
    Atom, and reads any plain table of weeks or dates and values.

    \b
    weekcast import ILINet.csv trends.csv --calendar mmwr | weekcast run - --calendar mmwr --out state
    weekcast import cases.csv --target dengue --region BR-RJ
    """
    from msgspec import structs

    from weekcast.cli.moments import end_of, start_of
    from weekcast.connectors.importing import ImportOptions, as_of, in_order
    from weekcast.connectors.tables import read_names
    from weekcast.schemas.codec import encode

    options = ImportOptions(
        settings.calendar,
        issued=start_of(issued, "--issued") if issued else None,
        projects=frozenset(project.lower().removesuffix(".org") for project in projects),
        pages=frozenset(page.replace(" ", "_") for page in read_names(pages)) if pages else frozenset(),
        **choices,
    )
    events, options = _read(files, options)
    settings = structs.replace(settings, calendar=options.calendar)
    events = in_order(events, settings)
    if until:
        events = as_of(events, min(end_of(until, "--until", settings.calendar), time.time()), settings)
    sys.stdout.buffer.writelines(encode(event) + b"\n" for event in events)
    sys.stdout.buffer.flush()
    kinds = Counter(type(event).__name__.lower() for event in events)
    click.echo("Wrote " + ", ".join(f"{count:,} {kind}" for kind, count in kinds.items()) + " events.", err=True)


def _read(files: tuple[Path, ...], options: "ImportOptions") -> tuple[list["Event"], "ImportOptions"]:
    """If the user named no calendar, a publisher's own is taken. Its events say so, for `run` to check."""
    from dataclasses import replace

    from weekcast.connectors.importing import import_files
    from weekcast.connectors.tables.week_column import OtherCalendar

    try:
        with progress("Reading", len(files)) as advance:
            return import_files(files, options, advance), options
    except OtherCalendar as error:
        if calendar_was_given() or Path("-") in files:
            raise
        options = replace(options, calendar=error.calendar)
    click.echo(f"These are {options.calendar.name} weeks: run them with --calendar {options.calendar}.", err=True)
    return import_files(files, options), options
