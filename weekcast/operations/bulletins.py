"""Issue the weekly bulletins, and write each as a page and a table."""

import time
from collections.abc import Iterator
from pathlib import Path

from weekcast.connectors.storage.bulletin_archive import BulletinArchive, series_file_name
from weekcast.connectors.storage.folder import BULLETINS
from weekcast.engine.queries.as_of import complete_week, end_of_day, newest_moment
from weekcast.engine.queries.bulletin import COLUMNS, bulletin_rows, day_of
from weekcast.operations.deployment import Deployment, FolderDeployment, settings_in_force
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.overwriting import refuse_overwriting
from weekcast.operations.series import SeriesRequest
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.wording import series_name
from weekcast.web.bulletin_page import bulletin_page


def write_bulletins(
    deployment: Deployment,
    request: SeriesRequest,
    out: Path,
    reissue: bool = False,
    archive: Path | None = None,
    feedback: Feedback = SILENT,
) -> Iterator[Path]:
    """Write into the folder `out`, or one series' bulletin to that .html file, and yield each path written.

    A series that has no bulletin does not stop the others: the error comes at the end.
    """
    board = deployment.board()
    chosen = request.selection(board).required_series(board)
    one_file = _is_one_file(out, len(chosen))
    folder = out.parent if one_file else out
    if isinstance(deployment, FolderDeployment):
        archive = archive or deployment.path / BULLETINS
    archive = archive or folder / f"{board.settings.kafka.prefix}-{BULLETINS}"
    complete_week(board, None)  # This refuses a deployment in which no week has closed.
    calendar = board.settings.calendar
    as_of = request.moment(calendar)
    moment = end_of_day(newest_moment(board, time.time()), calendar) if as_of is None else as_of
    request.check_settings(board, chosen, feedback)
    pages = {one: out if one_file else out / f"report_{series_file_name(one)}_{day_of(moment)}.html" for one in chosen}
    files = [path for page in pages.values() for path in (page, page.with_suffix(".csv"))]
    refuse_overwriting(files, settings_in_force(deployment), [request.config])

    problems = []
    for series in feedback.each("Estimating", chosen):
        try:
            issued = BulletinArchive(archive, series).issue(board, moment, renew=reissue or as_of is None)
        except WeekcastError as error:
            problems.append(str(error))
            continue
        if issued.is_outdated:
            feedback.say(
                f"This is the bulletin on {series_name(series)} as it was issued for {issued.bulletin.day}. It would "
                "come out differently now: --reissue makes a new edition."
            )
        page, table = pages[series], pages[series].with_suffix(".csv")
        folder.mkdir(parents=True, exist_ok=True)
        page.write_text(bulletin_page(issued.bulletin, issued.edition), encoding="utf-8")
        table.write_text(csv_text(COLUMNS, bulletin_rows(issued.bulletin)), encoding="utf-8", newline="")
        yield from (page, table)
    if problems:
        raise WeekcastError("\n".join(problems))


def _is_one_file(out: Path, series_count: int) -> bool:
    """Whether `out` names a page and not a folder. A name that cannot be used is refused."""
    if out.suffix.lower() in (".pdf", ".csv"):
        raise Misuse("--out: name a folder or an .html file, which a browser prints as PDF")
    if out.suffix.lower() not in (".html", ".htm"):
        return False
    if series_count > 1:
        raise Misuse(f"there are {series_count} series: choose one with --target and --region, or a folder")
    table = out.with_suffix(".csv")
    if table.is_file() and not table.read_bytes().startswith(csv_text(COLUMNS, ()).encode()):
        raise WeekcastError(f"{table} is not a bulletin's, and would be overwritten: choose another --out")
    return True
