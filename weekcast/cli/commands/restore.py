"""`weekcast restore`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.options import FILE
from weekcast.cli.shared.progress import progress

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


@click.command("restore")
@click.argument("file", type=FILE)
@click.option("--kafka", is_flag=True, help="Restore on Kafka, as --broker and --prefix do too.")
@click.option("--key", type=FILE, help="The hashing key that `backup` saved.  [default: where it saves by default]")
@click.option("--new-key", is_flag=True, help="Do without that key. A week then takes only posts newer than it has.")
@with_deployment
def command(file: Path, kafka: bool, key: Path | None, new_key: bool, deployment: "Deployment") -> None:
    """Make a new deployment from the backup in FILE, in a folder or on Kafka, wherever it came from.

    \b
    weekcast restore flu.backup --state new-folder
    weekcast restore flu.backup --config weekcast.toml --broker kafka:9092 --prefix flu
    """
    from weekcast.operations.maintenance.restore import restore
    from weekcast.schemas.times import format_time

    if key and new_key:
        raise click.UsageError("give --key or --new-key, not both")
    with progress("Restoring"):
        backup = restore(deployment, file, key, new_key)
    click.echo(f"Restored {deployment} as of {format_time(backup.made)}", err=True)
