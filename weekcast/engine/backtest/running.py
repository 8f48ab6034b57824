"""Replay history through the stream's own forecaster, with the signals and without them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from river import base

from weekcast.engine.backtest.plan import Plan, span, under_plan, weeks_to_run
from weekcast.engine.backtest.results import MODEL, Backtest, JointBacktest, Replayed, score_replayed
from weekcast.models.contract import Estimate, Forecaster, History
from weekcast.models.default.forecaster import river_forecaster
from weekcast.models.families import family_of, jointly, rounds_as_known
from weekcast.models.registry import make_forecaster, own_evaluation
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError

Model = Forecaster | base.Regressor | None
"""A forecaster, any River regressor, or None for the model that each history's target names."""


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
    _replay([replayed := Replayed(history, weeks)], model, plan, advance)
    replayed.estimates = [estimate for estimate in replayed.estimates if estimate.week >= weeks[0]]
    if (result := score_replayed(replayed, plan)) is None:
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
    replayed, families = [Replayed(history, weeks) for history in histories], defaultdict(list)
    for one in sorted(replayed, key=lambda one: one.history.target.series):
        families[family_of(one.history.target, alone=model is not None or not plan.is_causal)].append(one)
    for family in families.values():
        _replay(family, model, plan, lambda share: advance(share / len(families)))
    if not any(one.estimates for one in replayed):
        problem = next((one.problem for one in replayed if one.problem), "")
        raise WeekcastError(problem or f"no week {span(histories[0], weeks)} has an estimate")
    return JointBacktest(plan, weeks, replayed)


def _replay(family: Sequence[Replayed], model: Model, plan: Plan, advance: Callable[[float], None]) -> None:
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
