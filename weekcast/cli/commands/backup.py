"""`weekcast backup`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import progress

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


@click.command("backup")
@click.argument("file", type=OUTPUT)
@click.option("--kafka", is_flag=True, help="Back up the deployment on Kafka, as --broker and --prefix do too.")
@with_deployment
def command(file: Path, kafka: bool, deployment: "Deployment") -> None:
    """Save a consistent copy of a deployment in FILE. The deployment may be running.

    The file holds the hashing key, unless that is in WEEKCAST_HASH_KEY, so keep it as safe as the deployment itself.
    The settings and the files that they name are not in it.
    """
    from weekcast.operations.backup import back_up
    from weekcast.operations.deployment import settings_in_force

    check_outputs(settings_in_force(deployment), file)
    with progress("Backing up"):
        back_up(deployment, file)
    click.echo(f"Saved {deployment} in {file} ({file.stat().st_size / 1e6:,.1f} MB)", err=True)
