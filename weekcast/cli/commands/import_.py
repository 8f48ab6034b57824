"""`weekcast import`: publishers' files and plain tables, into a deployment or out as events."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.deployment import kafka_was_named, with_deployment
from weekcast.cli.shared.options import FILE, FILE_OR_STDIN
from weekcast.cli.shared.service import with_logs
from weekcast.schemas.wiki_names import page_name, project_name

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment

_NEWEST = 0


@click.command("import")
@click.argument("files", nargs=-1, type=FILE_OR_STDIN)
@click.option("--target", metavar="NAME", help="The table holds official figures of this, or keep only this target.")
@click.option("--source", metavar="NAME", help="The table holds signals from this source.")
@click.option("--region", metavar="CODE", help="The region of a file that names none, or keep only this region.")
@click.option("--column", metavar="HEADING", help="The column that holds the values.")
@click.option("--days", type=click.Choice(["sum", "mean"]), help="Make weeks of a table's daily rows.")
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
    **choices: Any,
) -> None:
    """Import FILES into a deployment or, if none is named, print them as events for `run -` or `send -`.

    It recognises CDC ILINet and NNDSS, Sentinelles, Google Trends, Wikimedia pageview dumps and API replies, RSS and
    Atom, and reads any plain table of weeks or dates and values. A deployment gets only the official figures that are
    new or revised, and --undo takes back the newest import, or number N.

    \b
    weekcast import official.csv --config weekcast.toml --dry-run
    weekcast import cases.csv --target dengue --region BR-RJ --state state
    weekcast import ILINet.csv trends.csv | weekcast run - --out state
    """
    from weekcast.cli.commands import import_run
    from weekcast.cli.shared.moments import start_of
    from weekcast.connectors.importing import ImportOptions
    from weekcast.connectors.tables import read_names
    from weekcast.operations.deployment import FolderDeployment

    if bool(files) + journal + (undo is not None) + watch != 1 or (not files and (dry_run or prints or until)):
        raise click.UsageError("give either FILES with their flags, or one of --journal, --undo and --watch")
    options = ImportOptions(
        deployment.settings.calendar,
        issued=start_of(issued, "--issued") if issued else None,
        projects=frozenset(map(project_name, projects)),
        pages=frozenset(map(page_name, read_names(pages))) if pages else frozenset(),
        **choices,
    )
    if prints or not (isinstance(deployment, FolderDeployment) or kafka_was_named()):
        if not files or dry_run or force:
            raise click.UsageError("name the deployment: --state DIR, --kafka, or --config with `state` in it")
        import_run.print_events(files, options, deployment.settings, until)
    elif until and issued:
        raise click.UsageError("--as-of cuts a history short, and --issued dates a new file: give only one")
    elif journal:
        import_run.print_journal(deployment)
    elif undo is not None:
        import_run.undo_import(deployment, None if undo == _NEWEST else undo)
    elif watch:
        import_run.watch_inbox(deployment)
    elif dry_run:
        import_run.print_changes(deployment, files, options, until)
    else:
        import_run.import_into(deployment, files, options, until, force)
