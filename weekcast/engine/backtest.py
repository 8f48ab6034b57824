"""Replay history through the stream's own forecaster, and score it beside two baselines."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from river import base

from weekcast.engine.backtest_plan import Plan, span, under_plan, weeks_to_run
from weekcast.models.contract import Estimate, Forecaster, History
from weekcast.models.default.forecaster import river_forecaster
from weekcast.models.evaluation.baselines import carried_ahead, persistence
from weekcast.models.evaluation.scoring import Scores, score
from weekcast.models.families import family_of, jointly, rounds_as_known
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.models.registry import make_forecaster, own_evaluation
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series

__all__ = ["MODEL", "PERSISTENCE", "WITHOUT_SIGNALS", "Backtest", "JointBacktest", "Plan", "backtest", "backtest_many"]

MODEL, WITHOUT_SIGNALS, PERSISTENCE = "model", "without signals", "persistence"

Model = Forecaster | base.Regressor | None
"""A forecaster, any River regressor, or None for the model that each history's target names."""


@dataclass(frozen=True)
class Backtest:
    """Estimates and their scores. The keys `MODEL`, `WITHOUT_SIGNALS` and `PERSISTENCE` name who made them."""

    history: History
    plan: Plan
    estimates: list[Estimate]
    """The model's, in the order they were made."""
    figures: dict[int, float]
    """The final figure of each week that was scored."""
    final_figures: dict[int, float]
    """The same for every week that is not excluded."""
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


class _Replayed:
    """One series, and what its model made of it."""

    def __init__(self, history: History, weeks: range) -> None:
        self.history, self.weeks = history, weeks
        final, periods = history.figures.known(), Periods(history.calendar, history.target)
        self.figures = {week: figure for week, figure in final.items() if not periods.excluded(week)}
        start = season_start(history.calendar, history.target, self.figures)
        self.seasons = {week: season_of(history.calendar, start, week) for week in {*weeks, *final}}
        self.estimates: list[Estimate] = []
        self.without_signals: dict[int, Estimate] = {}
        self.details = self.problem = ""


class JointBacktest:
    """Several series that were replayed together."""

    def __init__(self, plan: Plan, weeks: range, replayed: Sequence[_Replayed]) -> None:
        self.plan, self.weeks, self._replayed = plan, weeks, replayed
        self.histories = {one.history.target.series: one.history for one in replayed}
        self.estimates = {one.history.target.series: one.estimates for one in replayed}
        """Every round's, in the order they were made. An estimate's round is its week minus its horizon."""

    @cached_property
    def results(self) -> dict[Series, Backtest]:
        """The scores of each series that has a week with both an estimate and a figure."""
        return {one.history.target.series: result for one in self._replayed if (result := _scored(one, self.plan))}


def backtest(
    history: History,
    model: Model = None,
    plan: Plan | None = None,
    advance: Callable[[float], None] = lambda share: None,
) -> Backtest:
    """Backtest a forecaster, any River regressor, or by default the model that the history's target names.

    `advance` is told each further share of the work that is done. Raises `WeekcastError` if no week can be scored.
    """
    plan = plan or Plan()
    weeks = weeks_to_run([history], plan)
    _replay([replayed := _Replayed(history, weeks)], model, plan, advance)
    replayed.estimates = [estimate for estimate in replayed.estimates if estimate.week >= weeks[0]]
    if (result := _scored(replayed, plan)) is None:
        raise WeekcastError(replayed.problem or f"no week {span(history, weeks)} has an estimate and a figure")
    scored = result.nowcasts[MODEL]
    evaluation = own_evaluation(history, scored[0].week, scored[-1].week) if model is None else ""
    return replace(result, details="\n\n".join(filter(None, (evaluation, result.details))))


def backtest_many(
    histories: Sequence[History],
    model: Model = None,
    plan: Plan | None = None,
    advance: Callable[[float], None] = lambda share: None,
) -> JointBacktest:
    """Backtest series together, as the stream runs them. The plan's weeks to score are the first and last round.

    Nothing is scored until the result's `results` are asked for, so a round need not have a figure yet.
    """
    plan = plan or Plan()
    weeks = weeks_to_run(histories, plan)
    replayed, families = [_Replayed(history, weeks) for history in histories], defaultdict(list)
    for one in sorted(replayed, key=lambda one: one.history.target.series):
        families[family_of(one.history.target, alone=model is not None or not plan.is_causal)].append(one)
    for family in families.values():
        _replay(family, model, plan, lambda share: advance(share / len(families)))
    if not any(one.estimates for one in replayed):
        problem = next((one.problem for one in replayed if one.problem), "")
        raise WeekcastError(problem or f"no week {span(histories[0], weeks)} has an estimate")
    return JointBacktest(plan, weeks, replayed)


def _replay(family: Sequence[_Replayed], model: Model, plan: Plan, advance: Callable[[float], None]) -> None:
    head, histories = family[0], [one.history for one in family]
    given = make_forecaster(head.history.target) if model is None else model
    given = given if isinstance(given, Forecaster) else river_forecaster(given)

    def run(histories: list[History], horizons: bool, advance: Callable[[float], None]) -> list[_Outcome]:
        forecaster = under_plan(given, head.history, plan, head.figures, head.seasons, head.weeks)
        return _outcomes(forecaster, histories, head.weeks, horizons, advance)

    for one, outcome in zip(family, run(histories, plan.horizons, advance), strict=True):
        one.estimates, one.details, one.problem = outcome
    if plan.baselines and any(history.columns for history in histories):
        alone = [replace(history, columns=(), values=np.empty((0, 0))) for history in histories]
        try:
            outcomes = run(alone, False, lambda share: None)
        except WeekcastError:  # The model cannot do without signals.
            return
        for one, (estimates, _, _) in zip(family, outcomes, strict=True):
            one.without_signals = {estimate.week: estimate for estimate in estimates if one.history.columns}


_Outcome = tuple[list[Estimate], str, str]
"""A series' estimates, what its model learned, and the last reason why it could not estimate a week."""


def _outcomes(
    forecaster: Forecaster, histories: list[History], weeks: range, horizons: bool, advance: Callable[[float], None]
) -> list[_Outcome]:
    """The rounds in which a replay only stood in for its learner are left out."""
    found: list[list[Estimate]] = [[] for _ in histories]
    for made in rounds_as_known(jointly(forecaster), histories, weeks, horizons):
        for own, estimates in zip(found, made, strict=True):
            own += estimates
        advance(1 / len(weeks))
    if not isinstance(forecaster, Replay):
        return [(own, "", "") for own in found]
    run, outcomes = forecaster.run(histories, weeks[-1]), []
    for row, own in enumerate(found):
        gaps = run.leaders[row].gaps if run.leaders else {}
        kept = [estimate for estimate in own if estimate.week - estimate.horizon not in gaps]
        outcomes.append((kept, run.details(row), next(filter(None, reversed(gaps.values())), "")))
    return outcomes


def _scored(one: _Replayed, plan: Plan) -> Backtest | None:
    figures, seasons = one.figures, one.seasons
    scored = [estimate for estimate in one.estimates if estimate.horizon == 0 and estimate.week in figures]
    if not scored:
        return None
    nowcasts, flat = {MODEL: scored}, {}
    if plan.baselines:
        flat = {estimate.week: estimate for estimate in persistence(one.history, one.weeks[-1])}
        for name, estimates in ((WITHOUT_SIGNALS, one.without_signals), (PERSISTENCE, flat)):
            if all(estimate.week in estimates for estimate in scored):
                nowcasts[name] = [estimates[estimate.week] for estimate in scored]
    return Backtest(
        history=one.history,
        plan=plan,
        estimates=one.estimates,
        figures={estimate.week: figures[estimate.week] for estimate in scored},
        final_figures=figures,
        season_names=seasons,
        nowcasts=nowcasts,
        scores={name: score(found, figures, seasons) for name, found in nowcasts.items()},
        seasons=_by_season(nowcasts, figures, seasons),
        horizons=_by_horizon(one.estimates, flat, figures, seasons) if plan.horizons else {},
        details=one.details,
    )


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
