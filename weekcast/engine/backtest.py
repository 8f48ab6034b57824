"""Replay history through the stream's own forecaster, and score it beside two baselines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf

import numpy as np
from river import base

from weekcast.models.contract import Estimate, Forecaster, History
from weekcast.models.default.forecaster import river_forecaster
from weekcast.models.evaluation.baselines import carried_ahead, persistence
from weekcast.models.evaluation.protocols import FixedTraining, LeaveSeasonOut
from weekcast.models.evaluation.scoring import Scores, score
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.models.registry import make_forecaster, own_evaluation
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError

MODEL, WITHOUT_SIGNALS, PERSISTENCE = "model", "without signals", "persistence"
MOST_WEEKS = 8_000
_STRIDE_WEEKS = 52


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


@dataclass(frozen=True)
class Backtest:
    """Estimates and their scores. The keys `MODEL`, `WITHOUT_SIGNALS` and `PERSISTENCE` name who made them."""

    history: History
    plan: Plan
    estimates: list[Estimate]
    """The model's, in the order they were made."""
    figures: dict[int, float]
    """The final figure of each week that was scored."""
    season_names: dict[int, str]
    nowcasts: dict[str, list[Estimate]]
    """Horizon 0 of the weeks that were scored."""
    scores: dict[str, Scores]
    seasons: dict[str, dict[str, Scores]]
    horizons: dict[int, dict[str, Scores]]
    """Empty unless the plan asks for them."""
    details: str
    """What the model has learned, for a person to read."""

    @property
    def signal_gain(self) -> float | None:
        """The share of the RMSE that the signals take away. It is negative if they do harm."""
        alone = self.scores.get(WITHOUT_SIGNALS)
        return 1 - self.scores[MODEL].rmse / alone.rmse if alone and alone.rmse else None


def backtest(
    history: History,
    model: Forecaster | base.Regressor | None = None,
    plan: Plan | None = None,
    advance: Callable[[float], None] = lambda share: None,
) -> Backtest:
    """Backtest a forecaster, any River regressor, or by default the model that the history's target names.

    `advance` is told each further share of the work that is done. Raises `WeekcastError` if no week can be scored.
    """
    plan, final = plan or Plan(), history.figures.known()
    weeks = _weeks(history, plan, final)
    calendar, periods = history.calendar, Periods(history.calendar, history.target)
    figures = {week: figure for week, figure in final.items() if not periods.excluded(week)}
    start = season_start(calendar, history.target, figures)
    seasons = {week: season_of(calendar, start, week) for week in {*weeks, *final}}
    given = _forecaster(history, model)

    def trained() -> Forecaster:
        return _under_plan(given, history, plan, figures, seasons, weeks)

    forecaster = trained()
    estimates = _estimates(forecaster, history, weeks, plan.horizons, advance)
    scored = [estimate for estimate in estimates if estimate.horizon == 0 and estimate.week in figures]
    learned = forecaster.run(history, weeks[-1]).learner.details() if isinstance(forecaster, Replay) else ""
    if not scored:
        reasons = [reason for reason in _gaps(forecaster, history, weeks[-1]).values() if reason]
        raise WeekcastError(reasons[-1] if reasons else f"no week {_span(history, weeks)} has an estimate and a figure")
    nowcasts, flat = {MODEL: scored}, {}
    if plan.baselines:
        flat = {estimate.week: estimate for estimate in persistence(history, weeks[-1])}
        nowcasts |= _without_signals(trained(), history, scored) | {PERSISTENCE: [flat[one.week] for one in scored]}
    evaluation = own_evaluation(history, scored[0].week, scored[-1].week) if model is None else ""
    return Backtest(
        history=history,
        plan=plan,
        estimates=estimates,
        figures={estimate.week: figures[estimate.week] for estimate in scored},
        season_names={estimate.week: seasons[estimate.week] for estimate in scored},
        nowcasts=nowcasts,
        scores={name: score(found, figures, seasons) for name, found in nowcasts.items()},
        seasons=_by_season(nowcasts, figures, seasons),
        horizons=_by_horizon(estimates, flat, figures, seasons) if plan.horizons else {},
        details="\n\n".join(filter(None, (evaluation, learned))),
    )


def _forecaster(history: History, model: Forecaster | base.Regressor | None) -> Forecaster:
    if model is None:
        return make_forecaster(history.target)
    return model if isinstance(model, Forecaster) else river_forecaster(model)


def _weeks(history: History, plan: Plan, figures: Mapping[int, float]) -> range:
    """The weeks to estimate: those that the signals span or, if there are none, those of the figures."""
    if not figures:
        raise WeekcastError("there is no official figure to compare with")
    issued = range(min(figures), max(figures) + 1)
    filled = (np.flatnonzero(~np.isnan(history.values).all(axis=1)) + history.first_week).tolist()
    if history.columns and filled and figures.keys().isdisjoint(filled):
        raise WeekcastError(
            f"the signals, {_span(history, filled)}, and the official figures, {_span(history, issued)}, "
            "have no week in common"
        )
    first, last = (filled[0], filled[-1]) if filled else (issued[0], history.target.due_week(issued[-1]))
    weeks = range(max(first, issued[0]), last + 1)
    if last - issued[0] > MOST_WEEKS:
        span = _span(history, (issued[0], last))
        raise WeekcastError(f"the weeks {span} are over the limit of {MOST_WEEKS:,}: is a year mistyped?")
    for name, low, high in (("train", plan.train_from, plan.train_until), ("score", plan.score_from, plan.score_until)):
        if not any(_bound(low, -inf) <= week <= _bound(high, inf) for week in figures):
            raise WeekcastError(f"no official figure is in the weeks to {name} on: they run {_span(history, issued)}")
    wanted = range(int(max(weeks[0], _bound(plan.score_from, -inf))), int(min(last, _bound(plan.score_until, inf))) + 1)
    if not wanted:
        raise WeekcastError(f"the weeks to score have no signals: those run {_span(history, weeks)}")
    return wanted


def _under_plan(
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
        if plan.leave_season_out or (first, last) != (-inf, inf):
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
    return Replay(given.new_learner)


def _estimates(
    forecaster: Forecaster, history: History, weeks: range, horizons: bool, advance: Callable[[float], None]
) -> list[Estimate]:
    """The estimates made as each week closed, leaving out the weeks that the model could not estimate."""
    estimates, stride = [], 1 if horizons else _STRIDE_WEEKS
    for part in (weeks[start : start + stride] for start in range(0, len(weeks), stride)):
        gaps = _gaps(forecaster, history, part[-1])
        found = [estimate for estimate in forecaster.closing(history, part) if estimate.week not in gaps]
        estimates += forecaster.current(_as_of(history, part[0]), part[0], None) if horizons and found else found
        advance(len(part) / len(weeks))
    return [estimate for estimate in estimates if estimate.week >= weeks[0]]


def _gaps(forecaster: Forecaster, history: History, week: int) -> Mapping[int, str]:
    """The weeks up to `week` in which a replay only stood in for its learner, each with the reason, if any."""
    return forecaster.run(history, week).gaps if isinstance(forecaster, Replay) else {}


def _as_of(history: History, week: int) -> History:
    return replace(history, figures=history.figures.only(history.figures.issued <= history.calendar.end(week)))


def _without_signals(forecaster: Forecaster, history: History, scored: list[Estimate]) -> dict[str, list[Estimate]]:
    """Empty if there are no signals to leave out, or the model cannot do without them."""
    if not history.columns:
        return {}
    alone, weeks = replace(history, columns=(), values=np.empty((0, 0))), [estimate.week for estimate in scored]
    try:
        estimates = forecaster.closing(alone, weeks)
    except WeekcastError:
        return {}
    able = len(estimates) == len(weeks) and _gaps(forecaster, alone, weeks[-1]).keys().isdisjoint(weeks)
    return {WITHOUT_SIGNALS: estimates} if able else {}


def _by_season(
    nowcasts: Mapping[str, list[Estimate]], figures: Mapping[int, float], seasons: Mapping[int, str]
) -> dict[str, dict[str, Scores]]:
    scores: dict[str, dict[str, Scores]] = {}
    for name, estimates in nowcasts.items():
        for season, part in groupby(estimates, key=lambda estimate: seasons[estimate.week]):
            scores.setdefault(season, {})[name] = score(list(part), figures, seasons)
    return scores


def _by_horizon(
    estimates: list[Estimate], flat: Mapping[int, Estimate], figures: Mapping[int, float], seasons: Mapping[int, str]
) -> dict[int, dict[str, Scores]]:
    scores = {}
    known = sorted((estimate for estimate in estimates if estimate.week in figures), key=lambda one: one.horizon)
    for horizon, group in groupby(known, key=lambda estimate: estimate.horizon):
        part = list(group)
        scores[horizon] = {MODEL: score(part, figures, seasons)}
        if flat and horizon >= 0:
            moved = [carried_ahead(flat[one.week - horizon], horizon) for one in part]
            scores[horizon][PERSISTENCE] = score(moved, figures, seasons)
    return scores


def _bound(week: int | None, otherwise: float) -> float:
    return otherwise if week is None else week


def _span(history: History, weeks: Sequence[int]) -> str:
    return f"from {history.calendar.label(weeks[0])} to {history.calendar.label(weeks[-1])}"
