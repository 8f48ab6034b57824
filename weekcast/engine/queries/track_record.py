"""How a series' stored nowcasts compare with the official figures that followed."""

from math import inf

from msgspec import Struct

from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import as_estimate
from weekcast.models.contract import Estimate
from weekcast.models.evaluation.baselines import newest_figure, repeated
from weekcast.models.evaluation.scoring import score
from weekcast.models.periods import Periods
from weekcast.schemas.series import Series

_WEEKS = 52


class TrackRecord(Struct, frozen=True):
    """Scores over the newest weeks that have both a nowcast and a later figure."""

    weeks: int
    first_week: str
    last_week: str
    mean_error: float
    """The mean absolute error."""
    persistence_error: float
    """The same for repeating the newest figure known at the time."""
    coverage_90: float
    """The share of figures that lay in the 90% interval."""


def track_record(board: Board, series: Series, as_of: float = inf) -> TrackRecord | None:
    """Up to a year of weeks, against the figures issued by `as_of`. None if no week can be scored.

    It leaves out the target's excluded periods, and weeks whose own figure was out by their end.
    """
    calendar, figures = board.settings.calendar, board.figures.as_issued(series)
    truth, periods = figures.known(as_of), Periods(calendar, board.settings.target(*series))
    own: list[Estimate] = []
    flat: list[Estimate] = []
    for nowcast in reversed(board.nowcasts.track(series)):
        week = calendar.parse(nowcast.week)
        if len(own) == _WEEKS:
            break
        if week not in truth or periods.excluded(week) or calendar.end(week) > as_of:
            continue
        known = figures.issued <= calendar.end(week)
        if known.any() and week not in figures.week[known]:
            _, newest = newest_figure(figures, known)
            own.insert(0, as_estimate(calendar, nowcast))
            flat.insert(0, repeated(newest, week))
    if not own:
        return None
    scores, persistence = (score(estimates, truth, dict.fromkeys(truth, "")) for estimates in (own, flat))
    first, last = calendar.label(own[0].week), calendar.label(own[-1].week)
    return TrackRecord(scores.weeks, first, last, scores.mae, persistence.mae, scores.coverage_90)
