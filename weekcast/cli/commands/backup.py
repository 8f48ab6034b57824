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
@click.option("--key", type=OUTPUT, help="Where to save the hashing key.  [default: in ~/.local/share/weekcast/keys]")
@with_deployment
def command(file: Path, kafka: bool, key: Path | None, deployment: "Deployment") -> None:
    """Save a consistent copy of a deployment in FILE. The deployment may be running.

    The hashing key is saved in a file of its own, so that no reader of the backup can test a guessed author against it.
    The settings and the files that they name are not saved.
    """
    from weekcast.operations.deployment import settings_in_force
    from weekcast.operations.maintenance.backup import back_up

    check_outputs(settings_in_force(deployment), file, key)
    if key and key.resolve() == file.resolve():
        raise click.UsageError("--key must name another file than the backup")
    with progress("Backing up"):
        key = back_up(deployment, file, key)
    click.echo(f"Saved {deployment} in {file} ({file.stat().st_size / 1e6:,.1f} MB)", err=True)
    click.echo(f"Its hashing key is in {key or 'WEEKCAST_HASH_KEY'}: keep a copy, apart from the backups", err=True)
