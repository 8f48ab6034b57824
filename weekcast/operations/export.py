"""A deployment's tables, as `weekcast export` writes them."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from weekcast.connectors.formats import hubverse
from weekcast.connectors.hubs.rules import is_hub, read_hub
from weekcast.connectors.hubs.submission import check_submission, submission_path, submission_text
from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import Retrospect, as_estimate, complete_week
from weekcast.engine.queries.left_out import figures_left_out
from weekcast.engine.queries.tables import LISTINGS, Listing, estimate_listing
from weekcast.models.contract import Estimate
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.series import SeriesRequest
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.series import Series
from weekcast.schemas.wording import series_name


class HubSubmission(NamedTuple):
    text: str
    path: Path | None
    """Where the file belongs inside a hub's folder, if a model id was given."""


def export_table(board: Board, table: str, request: SeriesRequest, feedback: Feedback = SILENT) -> Listing:
    """The table named `nowcasts`, `track`, `official`, `alerts` or `counts`."""
    if table == "nowcasts":
        return estimate_listing(board, _estimates(board, request, feedback))
    calendar = board.settings.calendar
    selection, moment = request.selection(board), request.moment(calendar)
    if table in ("track", "official"):
        selection.required_series(board)
    if moment is not None:
        weeks = range(selection.weeks.start, calendar.week_of(moment))
        selection = replace(selection, weeks=weeks, issued_by=moment)
        if table == "official":
            _say_left_out(board, selection.series(board), request, moment, feedback)
    return LISTINGS[table](board, selection)


def export_hubverse(
    board: Board,
    request: SeriesRequest,
    hub_target: str | None = None,
    model_id: str | None = None,
    folder: Path | None = None,
    feedback: Feedback = SILENT,
) -> HubSubmission:
    """The estimates as hubverse model output, without the regions that the hub has no location for.

    If `folder` is a copy of a hub, what its rules would refuse is an error.
    """
    if request.stratum is None and board.figures.has_strata():
        request = replace(request, stratum=ALL)
        feedback.say("Left out the strata, which these files have no column for: --stratum writes one of them.")
    calendar, estimates = board.settings.calendar, _estimates(board, request, feedback)
    if foreign := hubverse.foreign_regions(estimates, hub_target):
        estimates = [(series, one) for series, one in estimates if series.region not in foreign]
        problem = f"CDC's hubs have no location for {', '.join(sorted(foreign))}"
        if not estimates:
            raise WeekcastError(problem)
        feedback.say(f"Left out: {problem}.")
    forecasts, day = hubverse.hub_forecasts(calendar, estimates, hub_target), hubverse.round_day(calendar, estimates)
    path = submission_path(model_id, day) if model_id else None
    if model_id and folder and is_hub(folder):
        hub = read_hub(folder)
        if day not in hub.rounds:
            raise WeekcastError(f"the hub has no round {day}: `weekcast hub` writes any that it has")
        check_submission(hub, hub.rounds[day], forecasts)
        path = submission_path(model_id, day, hub.output_folder)
    return HubSubmission(submission_text(hubverse.TASK_COLUMNS, forecasts), path)


def _say_left_out(board: Board, chosen: list[Series], request: SeriesRequest, as_of: float, feedback: Feedback) -> None:
    for sentence in figures_left_out(board, chosen, as_of):
        feedback.say(f"--as-of {request.as_of} leaves out {sentence}")


def _estimates(board: Board, request: SeriesRequest, feedback: Feedback) -> list[tuple[Series, Estimate]]:
    """The stored ones, or those of an earlier moment."""
    calendar = board.settings.calendar
    as_of, chosen = request.moment(calendar), request.selection(board).required_series(board)
    week = complete_week(board, as_of)
    if as_of is None:
        if not board.nowcasts.are_current:
            feedback.say("The newest data are not worked in yet: `weekcast run` or a worker does that.")
        found = [(series, as_estimate(calendar, one)) for series in chosen for one in board.nowcasts.current(series)]
    else:
        request.check_settings(board, chosen, feedback)
        _say_left_out(board, chosen, request, as_of, feedback)
        found = []
        for series in feedback.each("Estimating", chosen):
            model = Retrospect(board, series)
            found += [(series, one) for one in model.estimates(model.history(week, as_of), week).values()]
        if week < calendar.week_of(as_of) - 1:
            feedback.say(f"The data are complete only up to {calendar.label(week)}: estimates start there.")
    if not found:
        cause = "the models have not run yet" if as_of is None else "no figure had been issued by then"
        raise WeekcastError(f"there are no estimates: {next(iter(board.nowcasts.problems().values()), cause)}")
    for series in sorted(set(chosen) - {series for series, _ in found}):
        feedback.say(f"Left out {series_name(series)}, which has no estimate.")
    return found
