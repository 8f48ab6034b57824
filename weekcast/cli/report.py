"""`weekcast report`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.deployment import with_deployment
from weekcast.cli.series_options import check_settings, end_of_day, read_as_of, select, with_progress, with_series
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.connectors.report_archive import ReportArchive
    from weekcast.engine.board import Board
    from weekcast.engine.bulletin import Bulletin
    from weekcast.engine.figures import Series
    from weekcast.streams.deployment import Deployment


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
    type=click.Path(file_okay=False, path_type=Path),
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
    from weekcast.connectors.report_archive import ReportArchive, series_file_name
    from weekcast.engine.bulletin import COLUMNS, bulletin_rows
    from weekcast.engine.retrospect import complete_week
    from weekcast.streams.deployment import FolderDeployment
    from weekcast.web.bulletin_page import bulletin_page

    board = deployment.board()
    chosen = select(board, target, region).required_series(board)
    one_file = out.suffix.lower() in (".html", ".htm")
    if out.suffix.lower() in (".pdf", ".csv"):
        raise click.BadParameter("name a folder or an .html file, which a browser prints as PDF", param_hint="--out")
    if one_file and len(chosen) > 1:
        raise click.UsageError(f"there are {len(chosen)} series: choose one with --target and --region, or a folder")
    folder = out.parent if one_file else out
    if isinstance(deployment, FolderDeployment):
        archive = archive or deployment.path / "reports"
    archive = archive or folder / f"{board.settings.kafka.prefix}-reports"
    complete_week(board, None)
    calendar = board.settings.calendar
    moment = end_of_day(_newest_moment(board), calendar) if as_of is None else read_as_of(as_of, calendar)
    check_settings(board, chosen)

    problems = []
    for series in with_progress(chosen):
        try:
            bulletin, edition = _issue(board, series, moment, ReportArchive(archive, series), reissue or not as_of)
        except WeekcastError as error:
            problems.append(str(error))
            continue
        page = out if one_file else out / f"report_{series_file_name(series)}_{bulletin.day}.html"
        folder.mkdir(parents=True, exist_ok=True)
        page.write_text(bulletin_page(bulletin, edition), encoding="utf-8")
        page.with_suffix(".csv").write_text(csv_text(COLUMNS, bulletin_rows(bulletin)), encoding="utf-8", newline="")
        click.echo(f"{page}\n{page.with_suffix('.csv')}")
    if problems:
        raise WeekcastError("\n".join(problems))


def _newest_moment(board: "Board") -> float:
    """Now for a live deployment, and else as far as its history goes."""
    timeline = board.timeline
    if timeline.live or timeline.closed is None:
        return time.time()
    calendar = board.settings.calendar
    # One that is dated by day alone was issued in the day that begins then.
    issues = (figure for series in board.figures.series() for _, figure in board.figures.issues(series))
    issued = max(figure.issued + figure.dated for figure in issues)
    return max(timeline.clock or 0.0, calendar.end(timeline.closed), issued)


def _issue(
    board: "Board", series: "Series", as_of: float, archive: "ReportArchive", renew: bool
) -> tuple["Bulletin", int]:
    """The report and its edition. One that was issued for the date stands, unless it is to be renewed."""
    from weekcast.engine.bulletin import day_of, make_bulletin

    day = day_of(as_of)
    editions, earlier = archive.editions(day), archive.before(day)
    try:
        fresh = make_bulletin(board, series, as_of, earlier)
    except WeekcastError:
        if renew or not editions:
            raise
        fresh = None
    if fresh and (not editions or (renew and fresh != editions[-1])):
        editions.append(fresh)
        archive.keep(fresh, len(editions))
    elif fresh != editions[-1]:
        click.echo(
            f"This is the report on {series[0]} in {series[1]} as it was issued for {day}. It would come out "
            "differently now: --reissue makes a new edition.",
            err=True,
        )
    return editions[-1], len(editions)
