"""Issue the weekly bulletins, and write each as a page and a table."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from weekcast.connectors.storage.bulletin_archive import (
    BulletinArchive,
    national_archive,
    series_archive,
    series_file_name,
)
from weekcast.connectors.storage.documents import Documents
from weekcast.connectors.tables.regions import region_among
from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import complete_week, end_of_day, newest_moment
from weekcast.engine.queries.bulletin import Bulletin, day_of, make_bulletin
from weekcast.engine.queries.bulletin_rows import COLUMNS, Row, bulletin_rows, national_rows
from weekcast.engine.queries.national import make_national_bulletin, national_series
from weekcast.operations.deployment import Deployment, settings_in_force
from weekcast.operations.editions import Editor, opened_archive
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.overwriting import refuse_overwriting
from weekcast.operations.series import SeriesRequest
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.series import Series
from weekcast.schemas.wording import series_name
from weekcast.web.bulletins.national import national_page
from weekcast.web.bulletins.series import bulletin_page
from weekcast.web.words import Language


@dataclass(frozen=True)
class _Job:
    """One bulletin of either kind."""

    subject: Series
    stem: str
    archive: BulletinArchive[Any]
    make: Callable[[], Any]
    page: Callable[[Any, int, Language], str]
    rows: Callable[[Any], Iterable[Row]]


def write_bulletins(
    deployment: Deployment,
    request: SeriesRequest,
    out: Path,
    reissue: bool = False,
    archive: Path | None = None,
    feedback: Feedback = SILENT,
    national: bool = False,
    language: str = "en",
) -> Iterator[Path]:
    """Write into the folder `out`, or one bulletin to that .html file, and yield each path written.

    There is one for each series or, with `national`, for each target. One that cannot be made does not stop the others:
    the error comes at the end.
    """
    words, board, editor = Language(language), deployment.board(), Editor(deployment)
    groups = (
        _areas(board, request) if national else {one: [one] for one in request.selection(board).required_series(board)}
    )
    one_file = _is_one_file(out, len(groups))
    folder = out.parent if one_file else out
    complete_week(board, None)  # This refuses a deployment in which no week has closed.
    calendar = board.settings.calendar
    as_of = request.moment(calendar)
    moment = end_of_day(newest_moment(board, time.time()), calendar) if as_of is None else as_of
    request.check_settings(board, [series for group in groups.values() for series in group], feedback)
    with opened_archive(deployment, archive, folder) as kept:
        if national:
            jobs = [_national_job(board, kept, *group, moment, feedback) for group in groups.items()]
        else:
            jobs = [_series_job(board, kept, series, moment, editor) for series in groups]
        ending = f"{day_of(moment)}{'' if words.code == 'en' else f'_{words.code}'}.html"
        pages = {
            job.subject: out if one_file else out / f"{job.stem}_{series_file_name(job.subject)}_{ending}"
            for job in jobs
        }
        files = [path for page in pages.values() for path in (page, page.with_suffix(".csv"))]
        refuse_overwriting(files, settings_in_force(deployment), [request.config])

        problems = []
        for job in jobs if national else feedback.each("Estimating", jobs):
            try:
                issued = editor.issue(job.archive, day_of(moment), job.make, renew=reissue or as_of is None)
            except WeekcastError as error:
                problems.append(str(error))
                continue
            if issued.is_outdated:
                feedback.say(
                    f"This is the bulletin on {series_name(job.subject)} as it was issued for {day_of(moment)}. It "
                    "would come out differently now: --reissue makes a new edition."
                )
            page, table = pages[job.subject], pages[job.subject].with_suffix(".csv")
            folder.mkdir(parents=True, exist_ok=True)
            page.write_text(job.page(issued.bulletin, issued.edition, words), encoding="utf-8")
            table.write_text(csv_text(COLUMNS, job.rows(issued.bulletin)), encoding="utf-8", newline="")
            yield from (page, table)
    if problems:
        raise WeekcastError("\n".join(problems))


def _series_job(board: Board, root: Documents, series: Series, moment: float, editor: Editor) -> _Job:
    archive = series_archive(root, series)

    def make() -> Bulletin:
        return make_bulletin(board, series, moment, editor.earlier(archive, day_of(moment)))

    return _Job(series, "report", archive, make, bulletin_page, bulletin_rows)


def _national_job(
    board: Board, root: Documents, area: Series, parts: list[Series], moment: float, feedback: Feedback
) -> _Job:
    archive = national_archive(root, area.target, area.region)
    make = partial(make_national_bulletin, board, area.region, feedback.each("Estimating", parts), moment)
    return _Job(area, "national", archive, make, national_page, national_rows)


def _areas(board: Board, request: SeriesRequest) -> dict[Series, list[Series]]:
    """For each target that has figures there, the area that the request names and the series of its bulletin."""
    if request.stratum is not None:
        raise Misuse("--national shows every stratum: leave out --stratum")
    every = replace(request, region=None).selection(board).required_series(board)
    wholes = {whole for series in every for whole in board.geography.containing(series.region)}
    area = request.region and region_among(request.region, wholes)
    found = {target: national_series(board, target, area) for target in sorted({series.target for series in every})}
    if not any(parts for _, parts in found.values()):
        raise WeekcastError(f"no series lies in {request.region}")
    return {Series(target, region): parts for target, (region, parts) in found.items() if parts}


def _is_one_file(out: Path, count: int) -> bool:
    """Whether `out` names a page and not a folder. A name that cannot be used is refused."""
    if out.suffix.lower() in (".pdf", ".csv"):
        raise Misuse("--out: name a folder or an .html file, which a browser prints as PDF")
    if out.suffix.lower() not in (".html", ".htm"):
        return False
    if count > 1:
        raise Misuse(f"there are {count} bulletins: choose one with --target and --region, or a folder")
    table = out.with_suffix(".csv")
    if table.is_file() and not table.read_bytes().startswith(csv_text(COLUMNS, ()).encode()):
        raise WeekcastError(f"{table} is not a bulletin's, and would be overwritten: choose another --out")
    return True
