"""`pls-svr`: a linear support vector regression on the few concepts that survive three rounds of selection.

Huang, MacKinlay and Jimeno Yepes (2016), "Syndromic surveillance using generic medical entities on Twitter". One
regression estimates the current week, and another, selected separately, the week after. Departures: elimination drops
30% of the features a round, PLS has at most ten components, and the SVM's cost, which the paper does not give, is 0.1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta
from sklearn import config_context

from weekcast.models.contract import Column, Floats, Past, Point, read_parameters
from weekcast.models.papers.selection import WEAK_CORRELATION, ChosenFeatures, linear_svr, select
from weekcast.models.papers.training import Scale, chosen, drivers, newest, period, usable, weight_lines
from weekcast.models.replay.batch import Refitted
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.base import Section

LEAST_WEEKS = 36


class PlsSvrParameters(Section, frozen=True):
    """The `parameters` of a target whose model is `pls-svr`."""

    refit_weeks: Annotated[int, Meta(ge=1)] = 26
    window_weeks: Annotated[int, Meta(ge=LEAST_WEEKS)] = 156
    """It trains on at most this many of the newest figures."""
    least_posts: Annotated[int, Meta(ge=0)] = 30
    """A count that adds up to less in the training weeks is dropped."""
    cost: Annotated[float, Meta(gt=0, le=100)] = 0.1
    """The SVM's C, on standardised signals and figures."""
    repeats: Annotated[int, Meta(ge=1, le=20)] = 5
    """How often elimination repeats its ten-fold cross-validation."""


@dataclass(frozen=True)
class _Regression:
    columns: list[Column]
    totals: list[Column | None]
    scale: Scale
    weights: Floats
    intercept: float
    stages: list[str]

    def estimate(self, past: Past) -> Point | None:
        shares = _shares(past, self.columns, self.totals, [past.week])
        if np.isnan(shares).all():
            return None
        effects = self.scale(shares)[0] * self.weights
        return Point(max(self.intercept + float(effects.sum()), 0.0), drivers(self.names, effects))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def details(self) -> str:
        return "\n".join([*self.stages, *weight_lines(self.names, self.weights)])


@dataclass(frozen=True)
class _Regressions:
    current: _Regression
    ahead: _Regression | None

    def estimate(self, past: Past) -> Point | None:
        now, ahead = self.current.estimate(past), self.ahead.estimate(past) if self.ahead else None
        return now and Point(now.value, now.drivers, next_week=ahead.value if ahead else None)

    def details(self) -> str:
        return "\n\n".join(regression.details() for regression in (self.current, self.ahead) if regression)


def _shares(past: Past, columns: Sequence[Column], totals: Sequence[Column | None], weeks: Sequence[int]) -> Floats:
    """Each signal divided by its source's total that week, where there is one."""
    values = past.select(columns, weeks)
    divided = [position for position, total in enumerate(totals) if total]
    denominators = past.select([total for total in totals if total], weeks)
    values[:, divided] /= np.where(denominators > 0, denominators, np.nan)
    return values


def _frequent(past: Past, weeks: Sequence[int], least_posts: int) -> tuple[list[Column], int]:
    """The signals that are not rare counts, and how many signals there were."""
    values = np.nan_to_num(past.rows(weeks))
    sums, is_count = values.sum(axis=0), (values == values.round()).all(axis=0)
    present = (sums > 0) & np.array([column.name != ALL for column in past.columns], dtype=bool)
    return chosen(past.columns, present & ~(is_count & (sums < least_posts))), int(present.sum())


def _regression(parameters: PlsSvrParameters, past: Past, training: dict[int, float], lead: int) -> _Regression:
    weeks, figures = newest(training, parameters.window_weeks)
    signal_weeks = (weeks - lead).tolist()
    columns, offered = _frequent(past, signal_weeks, parameters.least_posts)
    if offered and not columns:
        raise WeekcastError(f"pls-svr needs a concept that is in {parameters.least_posts} posts of the training weeks")
    stored = {column for column in past.columns if column.name == ALL}
    totals = [total if (total := column._replace(name=ALL)) in stored else None for column in columns]
    shares = _shares(past, columns, totals, signal_weeks)
    known, signals = usable("pls-svr", shares, figures, LEAST_WEEKS)
    shares, figures = shares[known][:, signals], figures[known]
    features, target = Scale.of(shares)(shares), (figures - figures.mean()) / figures.std()
    with config_context(assume_finite=True, skip_parameter_validation=True):
        selection = select(features, target, parameters.cost, parameters.repeats)
    if not len(selection.kept):
        raise WeekcastError(f"pls-svr needs a signal whose correlation with the figures is {WEAK_CORRELATION} or more")
    weights, intercept = linear_svr(features[:, selection.kept], target, parameters.cost)
    kept = np.flatnonzero(signals)[selection.kept]
    heading = f"pls-svr, {'one week ahead' if lead else 'current week'}, on {period(past, weeks[known])}"
    return _Regression(
        chosen(columns, kept),
        [totals[position] for position in kept],
        Scale.of(shares[:, selection.kept]),
        weights * figures.std(),
        float(intercept * figures.std() + figures.mean()),
        [heading, f"{offered} signals, {signals.sum()} frequent", *_stage_lines(selection)],
    )


def _stage_lines(selection: ChosenFeatures) -> list[str]:
    return [
        *(
            f"fold {number}: {len(fold.correlated)} correlated, {len(fold.important)} with VIP >= {fold.threshold:.2f} "
            f"({fold.components} PLS components), {len(fold.capped)} after the cap, {len(fold.kept)} after elimination"
            for number, fold in enumerate(selection.folds, 1)
        ),
        f"union: {len(selection.union)}, and {len(selection.kept)} after elimination; weights per standard deviation:",
    ]


def fit(parameters: PlsSvrParameters, past: Past, training: dict[int, float]) -> _Regressions:
    current = _regression(parameters, past, training, lead=0)
    try:
        return _Regressions(current, _regression(parameters, past, training, lead=1))
    except WeekcastError:  # Its history is a week shorter. Until the next fit, horizon 1 is found as for other models.
        return _Regressions(current, None)


def forecaster(target: Target) -> Replay:
    parameters = read_parameters(target, PlsSvrParameters)
    return Replay(lambda: Refitted(partial(fit, parameters), parameters.refit_weeks))
