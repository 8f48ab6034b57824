"""`weekcast hub`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, FOLDER, calendar_choice
from weekcast.cli.shared.outputs import protect_inputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.table_options import with_table_options

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


@click.command("hub")
@click.argument("hub", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model-id", required=True, metavar="TEAM-MODEL", help="The name of your entry.")
@click.option("--official", type=FILE_OR_STDIN, help="A table of the figures.  [default: the deployment's]")
@click.option("--signals", type=FILE_OR_STDIN, help="A table of weekly signals, to go with --official.")
@click.option(
    "--hub-target",
    "hub_targets",
    metavar="[OWN=]NAME",
    multiple=True,
    help="Which of the hub's targets the figures are, if their own name does not say. It can be repeated.",
)
@click.option("--without", metavar="NAME", multiple=True, help="Leave out this target of the hub. It can be repeated.")
@click.option("--round", "day", metavar="DATE", help="The round to write.  [default: the next that is due]")
@click.option("--from", "first", metavar="DATE", help="Write every round from this date on.")
@click.option("--until", "last", metavar="DATE", help="Write every round up to this date.")
@click.option(
    "--delay",
    type=click.IntRange(0, 52),
    help="For --official without dates of issue: when week W ends, figures up to W minus this are known.  "
    "[default: as for the hub's own figures]",
)
@click.option("--metadata", type=FILE, help="A YAML file that describes the team.  [default: the one in the hub]")
@click.option("--no-metadata", is_flag=True, help="Write only the forecasts, such as for scoring them.")
@click.option("--out", "-o", type=FOLDER, metavar="DIR", help="Write under this folder.  [default: HUB]")
@click.option("--force", is_flag=True, help="Replace files that are there already and differ.")
@with_table_options()
@with_deployment
def command(deployment: "Deployment", out: Path | None, force: bool, **options: Any) -> None:
    """Write submissions to a forecast hub, and their metadata file. HUB is a local copy of the hub.

    Each round uses only the figures issued by the day on which it was due. Every file is checked against the hub's
    rules before any is written. With FluSight's admissions come its rate-change and peak targets.
    """
    from weekcast.operations.deployment import settings_in_force
    from weekcast.operations.hubs.histories import Inputs
    from weekcast.operations.hubs.submitting import HubRequest, submission_files, write_files

    given = {name: options.pop(name) for name in ("official", "signals", "table", "hub_targets", "delay")}
    has_config = bool(click.get_current_context().params["config"])
    request = HubRequest(inputs=Inputs(**given, calendar=calendar_choice(), has_config=has_config), **options)
    files = {
        (out or request.hub) / path: text for path, text in submission_files(request, deployment, TERMINAL).items()
    }
    changed = {path: text for path, text in files.items() if not path.is_file() or path.read_bytes() != text.encode()}
    protect_inputs(settings_in_force(deployment), *changed)
    write_files(changed, force)
    click.echo("\n".join(map(str, files)))
