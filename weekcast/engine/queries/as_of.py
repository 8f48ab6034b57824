"""Run a series' model again, as of any moment.

It sees the figures issued by then, and the signals of the weeks that had ended and have closed. Signals have no time
of issue, so they are as stored now. The running week's are left out, since later days cannot be told from earlier.
"""

from dataclasses import replace

from weekcast.engine.board.board import Board
from weekcast.models.contract import Estimate, History
from weekcast.models.registry import make_forecaster
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.series import Series
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar


def complete_week(board: Board, as_of: float | None) -> int:
    """The newest week that had ended by then, and has closed."""
    closed = board.closing.closed
    if closed is None:
        raise WeekcastError("no week has closed yet: send later events, or close the input's last week with --final")
    return closed if as_of is None else min(closed, board.settings.calendar.week_of(as_of) - 1)


def newest_moment(board: Board, now: float) -> float:
    """Now for a live deployment, and else as far as its history goes."""
    closing = board.closing
    if closing.live or closing.closed is None:
        return now
    calendar = board.settings.calendar
    # A figure that is dated by day alone was issued in the day that begins then.
    issues = (figure for series in board.figures.series() for _, figure in board.figures.issues(series))
    issued = max(figure.issued + figure.dated for figure in issues)
    return max(closing.clock or 0.0, calendar.end(closing.closed), issued)


def end_of_day(seconds: float, calendar: Calendar) -> float:
    """The last moment of the day, where midnight ends the day before it.

    A figure dated the next day is issued at that midnight and must stay out, so the result is just before it. At the
    end of a week it is midnight itself, so that the week counts as over: there, `Calendar.dated_issue` has already
    moved such a figure a second later.
    """
    midnight = -(-seconds // DAY_SECONDS) * DAY_SECONDS
    return midnight if calendar.dated_issue(midnight) != midnight else midnight - 1e-3


class Retrospect:
    """One series' model. Calls in order of week share its work."""

    def __init__(self, board: Board, series: Series) -> None:
        self._board, self._series = board, series
        self.target = board.settings.target(*series)
        self._forecaster = make_forecaster(self.target)

    def history(self, week: int, as_of: float) -> History:
        """Signals and figures of the weeks up to `week`, the figures as issued by `as_of`."""
        history = self._board.inputs.history(self.target, week)
        figures = history.figures
        if (figures.issued <= as_of).all():
            figures = self._board.figures.as_corrected(self._series)
        return replace(history, figures=figures.only((figures.issued <= as_of) & (figures.week <= week)))

    def estimates(self, history: History, week: int) -> dict[int, Estimate]:
        """By horizon, with `week` as the newest closed one. Empty if the history has no figure."""
        return {estimate.horizon: estimate for estimate in self._forecaster.current(history, week, None)}


def as_estimate(calendar: Calendar, nowcast: Nowcast) -> Estimate:
    """A stored nowcast as its model gave it."""
    week, quantiles = calendar.parse(nowcast.week), tuple(nowcast.quantiles.values())
    more = (tuple(nowcast.drivers), tuple(nowcast.notes), nowcast.earlier_years_only, nowcast.growth, nowcast.peak)
    return Estimate(week, nowcast.horizon, nowcast.estimate, quantiles, *more)
