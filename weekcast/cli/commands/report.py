"""`weekcast report`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment
from weekcast.cli.shared.options import FOLDER
from weekcast.cli.shared.series_options import check_settings, read_as_of, select, with_progress, with_series
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.wording import series_name

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment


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
    help="Where issued reports are kept.  [default: STATE/reports; on Kafka, PREFIX-reports beside the output]",
)
@with_deployment
def command(
    target: str | None,
    region: str | None,
    as_of: str | None,
    out: Path,
    reissue: bool,
    archive: Path | None,
    deployment: "Deployment",
) -> None:
    """Write the weekly bulletin: one printable page and its CSV for each target and region. Print their paths.

    It is about the newest complete week. Each report's numbers are kept, and --as-of with the same date gives the same
    report, whatever has arrived since. Without --as-of it is made from the data as they are now. The deployment may
    be running.
    """
    from weekcast.connectors.storage.bulletin_archive import BulletinArchive, series_file_name
    from weekcast.engine.queries.as_of import complete_week, end_of_day, newest_moment
    from weekcast.engine.queries.bulletin import COLUMNS, bulletin_rows
    from weekcast.operations.deployment import FolderDeployment
    from weekcast.web.bulletin_page import bulletin_page

    board = deployment.board()
    chosen = select(board, target, region).required_series(board)
    one_file = out.suffix.lower() in (".html", ".htm")
    if out.suffix.lower() in (".pdf", ".csv"):
        raise click.BadParameter("name a folder or an .html file, which a browser prints as PDF", param_hint="--out")
    if one_file and len(chosen) > 1:
        raise click.UsageError(f"there are {len(chosen)} series: choose one with --target and --region, or a folder")
    if one_file and _holds_other_table(out.with_suffix(".csv"), COLUMNS):
        raise WeekcastError(
            f"{out.with_suffix('.csv')} is not a report's, and would be overwritten: choose another --out"
        )
    folder = out.parent if one_file else out
    if isinstance(deployment, FolderDeployment):
        archive = archive or deployment.path / "reports"
    archive = archive or folder / f"{board.settings.kafka.prefix}-reports"
    complete_week(board, None)  # This refuses a deployment in which no week has closed.
    calendar = board.settings.calendar
    moment = end_of_day(newest_moment(board, time.time()), calendar) if as_of is None else read_as_of(as_of, calendar)
    check_settings(board, chosen)

    problems = []
    for series in with_progress(chosen):
        try:
            bulletin, edition, is_outdated = BulletinArchive(archive, series).issue(board, moment, reissue or not as_of)
        except WeekcastError as error:
            problems.append(str(error))
            continue
        if is_outdated:
            click.echo(
                f"This is the report on {series_name(series)} as it was issued for {bulletin.day}. It would come out "
                "differently now: --reissue makes a new edition.",
                err=True,
            )
        page = out if one_file else out / f"report_{series_file_name(series)}_{bulletin.day}.html"
        folder.mkdir(parents=True, exist_ok=True)
        page.write_text(bulletin_page(bulletin, edition), encoding="utf-8")
        page.with_suffix(".csv").write_text(csv_text(COLUMNS, bulletin_rows(bulletin)), encoding="utf-8", newline="")
        click.echo(f"{page}\n{page.with_suffix('.csv')}")
    if problems:
        raise WeekcastError("\n".join(problems))


def _holds_other_table(path: Path, columns: Sequence[str]) -> bool:
    return path.is_file() and not path.read_bytes().startswith(csv_text(columns, ()).encode())
