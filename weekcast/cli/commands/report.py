"""`weekcast report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.options import FOLDER
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.series_options import with_series

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment
    from weekcast.operations.series import SeriesRequest


@click.command("report")
@with_series
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    default=".",
    help="A folder, or FILE.html for one series.  [default: the current folder]",
)
@click.option("--reissue", is_flag=True, help="With --as-of: make a new edition from the data as they are now.")
@click.option(
    "--archive",
    type=FOLDER,
    envvar="WEEKCAST_ARCHIVE",
    metavar="DIR",
    help="Where issued bulletins are kept.  [default: STATE/reports; on Kafka, PREFIX-reports beside the output]",
)
@with_deployment
def command(
    request: "SeriesRequest",
    out: Path,
    reissue: bool,
    archive: Path | None,
    deployment: "Deployment",
) -> None:
    """Write the weekly bulletin: one printable page and its CSV for each target and region. Print their paths.

    It is about the newest complete week. Each bulletin's numbers are kept, and --as-of with the same date gives the
    same bulletin, whatever has arrived since. Without --as-of it is made from the data as they are now. The deployment
    may be running.
    """
    from weekcast.operations.bulletins import write_bulletins

    for path in write_bulletins(deployment, request, out, reissue, archive, TERMINAL):
        click.echo(path)
