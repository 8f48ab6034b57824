"""Run a series' model again, as of any moment.

It sees the figures issued by then, and the signals of the weeks that had ended and have closed. Signals have no time
of issue, so they are as stored now. The running week's are left out, since later days cannot be told from earlier.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from weekcast.engine.board.board import Board
from weekcast.models.contract import Estimate, History
from weekcast.models.families import as_known, family_of
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.series import Series
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

T = TypeVar("T")
Family = Sequence[History]

_MOST_VIEWS = 64
"""A board that lives long and never changes keeps no more results than this."""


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
    """One series' model. It runs for the whole family, so the calls for the family's other series share its work."""

    def __init__(self, board: Board, series: Series) -> None:
        self._board, self.target = board, board.settings.target(*series)
        self._key = family_of(self.target)
        self._members = self._shared("members", lambda: board.nowcasts.family(series))
        if series not in self._members:  # It has no figures.
            self._key, self._members = family_of(self.target, alone=True), [series]
        self.place = self._members.index(series)
        """Of the series in its family."""
        self._families: dict[int, Family] = {}

    def history(self, week: int, as_of: float) -> History:
        """Signals and figures of the weeks up to `week`, the figures as issued by `as_of`."""
        family, problems = self._shared((week, as_of), lambda: self._family(week, as_of))
        if problem := problems.get(self.target.series):
            raise WeekcastError(problem)
        self._families[id(family[self.place])] = family
        return family[self.place]

    def family(self, history: History) -> Family:
        """The histories of the same moment as one that `history` gave."""
        return self._families[id(history)]

    def estimates(self, history: History, week: int) -> dict[int, Estimate]:
        """By horizon, with `week` as the newest closed one. Empty if the history has no figure."""
        family = self.family(history)
        return self.estimates_if((id(family), week), lambda: family, week)

    def estimates_if(self, name: Hashable, family: Callable[[], Family], week: int) -> dict[int, Estimate]:
        """The same from any histories of the family. `name` tells them from all others, to share the result."""

        def run() -> tuple[Family, list[list[Estimate]]]:
            histories, models = family(), self._board.nowcasts.models
            model = self._shared("model", lambda: models.resumed(self.target, corrected=True))
            return histories, model.currents(histories, week, [None] * len(histories))

        return {estimate.horizon: estimate for estimate in self._shared(("estimates", name), run)[1][self.place]}

    def _family(self, week: int, as_of: float) -> tuple[Family, dict[Series, str]]:
        inputs = self._board.inputs
        histories, problems = inputs.histories([self._board.settings.target(*one) for one in self._members], week)
        if all((history.figures.issued <= as_of).all() for history in histories):
            histories = list(map(inputs.corrected, histories))
        return [as_known(history, as_of, week) for history in histories], problems

    def _shared(self, name: Hashable, make: Callable[[], T]) -> T:
        views = self._board.nowcasts.views
        if (self._key, name) not in views:
            if len(views) > _MOST_VIEWS:
                views.clear()
            views[self._key, name] = make()
        return views[self._key, name]


def as_estimate(calendar: Calendar, nowcast: Nowcast) -> Estimate:
    """A stored nowcast as its model gave it."""
    week, quantiles = calendar.parse(nowcast.week), tuple(nowcast.quantiles.values())
    more = (tuple(nowcast.drivers), tuple(nowcast.notes), nowcast.earlier_years_only, nowcast.growth, nowcast.peak)
    return Estimate(week, nowcast.horizon, nowcast.estimate, quantiles, *more)
