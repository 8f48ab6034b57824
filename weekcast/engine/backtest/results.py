"""What a backtest gives: the estimates of each series, and their scores beside two baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from weekcast.engine.backtest.plan import Plan
from weekcast.models.contract import Estimate, History
from weekcast.models.evaluation.baselines import carried_ahead, persistence
from weekcast.models.evaluation.scoring import Scores, score
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.schemas.series import Series

MODEL, WITHOUT_SIGNALS, PERSISTENCE = "model", "without signals", "persistence"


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


class Replayed:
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

    def __init__(self, plan: Plan, weeks: range, replayed: Sequence[Replayed]) -> None:
        self.plan, self.weeks, self._replayed = plan, weeks, replayed
        self.histories = {one.history.target.series: one.history for one in replayed}
        self.estimates = {one.history.target.series: one.estimates for one in replayed}
        """Every round's, in the order they were made. An estimate's round is its week minus its horizon."""

    @cached_property
    def results(self) -> dict[Series, Backtest]:
        """The scores of each series that has a week with both an estimate and a figure."""
        return {
            one.history.target.series: result for one in self._replayed if (result := score_replayed(one, self.plan))
        }


def score_replayed(one: Replayed, plan: Plan) -> Backtest | None:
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
