"""What a backtest is asked to do: the weeks that it runs through, and how its model is trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from weekcast.models.contract import Forecaster, History
from weekcast.models.evaluation.protocols import FixedTraining, LeaveSeasonOut
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError

MOST_WEEKS = 8_000


@dataclass(frozen=True)
class Plan:
    """How to train and what to score. By default each week's model has learned all that was known by its end."""

    leave_season_out: bool = False
    """Train on every other season instead, later ones included."""
    train_from: int | None = None
    train_until: int | None = None
    """With this, the model is trained once, and estimates only the weeks after."""
    score_from: int | None = None
    score_until: int | None = None
    horizons: bool = False
    """Also estimate the weeks before each week that have no figure yet, and the four after."""
    baselines: bool = True

    @property
    def is_causal(self) -> bool:
        """Each week learns all that was known then, as in the stream. Otherwise each series is trained alone."""
        return not self.leave_season_out and self.train_from is None and self.train_until is None


def weeks_to_run(histories: Sequence[History], plan: Plan) -> range:
    """The weeks that the signals span or, if there are none, those of the figures.

    With several series they go on to the last issue of any, and a series' signals need not cover them all.
    """
    history, known = histories[0], set().union(*(one.figures.week.tolist() for one in histories))
    if not known:
        raise WeekcastError("there is no official figure to compare with")
    issued = range(min(known), max(known) + 1)
    with_signals = {id(one.values): one for one in histories if one.columns}.values()
    filled = sorted({one.first_week + at for one in with_signals for at in _filled_rows(one)})
    if filled and known.isdisjoint(filled):
        raise WeekcastError(
            f"the signals, {span(history, filled)}, and the official figures, {span(history, issued)}, "
            "have no week in common"
        )
    first, last = (filled[0], filled[-1]) if filled else (issued[0], history.target.due_week(issued[-1]))
    if len(histories) > 1:
        newest = max(one.figures.issued.max(initial=-inf) for one in histories)
        last = max(last, history.calendar.week_of(newest - 1))
    weeks = range(max(first, issued[0]), last + 1)
    if last - issued[0] > MOST_WEEKS:
        whole = span(history, (issued[0], last))
        raise WeekcastError(f"the weeks {whole} are over the limit of {MOST_WEEKS:,}: is a year mistyped?")
    if not any(_bound(plan.train_from, -inf) <= week <= _bound(plan.train_until, inf) for week in known):
        raise WeekcastError(f"no official figure is in the weeks to train on: they run {span(history, issued)}")
    wanted = range(int(max(weeks[0], _bound(plan.score_from, -inf))), int(min(last, _bound(plan.score_until, inf))) + 1)
    if not wanted and not any(_bound(plan.score_from, -inf) <= week <= _bound(plan.score_until, inf) for week in known):
        raise WeekcastError(f"no official figure is in the weeks to score on: they run {span(history, issued)}")
    if not wanted:
        raise WeekcastError(f"the weeks to score have no signals: those run {span(history, weeks)}")
    return wanted


def under_plan(
    given: Forecaster,
    history: History,
    plan: Plan,
    figures: Mapping[int, float],
    seasons: Mapping[int, str],
    weeks: range,
) -> Forecaster:
    """A forecaster that is trained as the plan says. Only a `Replay` has a learner whose training can be chosen."""
    first, last = _bound(plan.train_from, -inf), _bound(plan.train_until, inf)
    if not isinstance(given, Replay):
        if not plan.is_causal:
            raise WeekcastError(
                f"{type(given).__name__} trains itself, so it can only be backtested week by week: to leave seasons "
                "out or choose the weeks to train on, a model must be a `Replay` of a `Learner`"
            )
        return given
    if plan.leave_season_out:
        if history.target.definition_changes:
            raise WeekcastError("seasons under different case definitions cannot be left out in turn")
        training = {week: figure for week, figure in figures.items() if first <= week <= last}
        if len({seasons[week] for week in training}) < 2:
            raise WeekcastError("leaving a season out needs official figures from two seasons or more")
        published = {seasons[week] for week in figures}
        named = {week: season for week, season in seasons.items() if season in published}
        return Replay(lambda: LeaveSeasonOut(given.new_learner, training, named, weeks))
    if (first, last) != (-inf, inf):
        return Replay(lambda: FixedTraining(given.new_learner(), first, last))
    return Replay(given.new_learner, given.pooled)


def _filled_rows(history: History) -> list[int]:
    return np.flatnonzero(~np.isnan(history.values).all(axis=1)).tolist()


def _bound(week: int | None, otherwise: float) -> float:
    return otherwise if week is None else week


def span(history: History, weeks: Sequence[int]) -> str:
    return f"from {history.calendar.label(weeks[0])} to {history.calendar.label(weeks[-1])}"
