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
@click.option(
    "--national",
    is_flag=True,
    help="One bulletin for each target, with a map, its regions and its strata. --region names the country.",
)
@click.option(
    "--language",
    default="en",
    metavar="CODE",
    help="en, es, pt, fr, de or it, perhaps with a country as in es-MX. Translations are model-written.  [default: en]",
)
@click.option("--reissue", is_flag=True, help="With --as-of: make a new edition from the data as they are now.")
@click.option(
    "--archive",
    type=FOLDER,
    metavar="DIR",
    help="Where issued bulletins are kept.  [default: WEEKCAST_ARCHIVE, or STATE/reports; on Kafka, a topic]",
)
@with_deployment
def command(
    request: "SeriesRequest",
    out: Path,
    national: bool,
    language: str,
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

    for path in write_bulletins(deployment, request, out, reissue, archive, TERMINAL, national, language):
        click.echo(path)
