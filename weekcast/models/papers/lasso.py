"""`lasso`: the official figure as a sparse linear function of the same week's pageviews.

De Toni, Consonni and Montresor (2021), "A general method for estimating the prevalence of influenza-like-symptoms with
Wikipedia data". As in their code, the features are standardised views, the year, the month and an indicator for each
week number, and five-fold cross-validation sets the penalty. Departures: a missing view counts as that page's mean
instead of its last value, a view outside the range seen in training is damped, and 30 penalties are tried instead of
1,000.
"""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV

from weekcast.models.contract import Column, Floats, Past, Point, read_parameters
from weekcast.models.papers.selection import correlations
from weekcast.models.papers.training import Scale, chosen, drivers, newest, period, usable, weight_lines
from weekcast.models.replay.batch import Refitted
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.base import Section
from weekcast.schemas.weeks import Calendar

LEAST_WEEKS = 20
MOST_SIGNALS = 1_000
"""Beyond this many, only those most correlated with the figures are offered to the lasso, which bounds a fit."""


class LassoParameters(Section, frozen=True):
    """The `parameters` of a target whose model is `lasso`."""

    refit_weeks: Annotated[int, Meta(ge=1)] = 13
    window_weeks: Annotated[int, Meta(ge=LEAST_WEEKS)] = 520
    """It trains on at most this many of the newest figures."""


@dataclass(frozen=True)
class _Lasso:
    columns: list[Column]
    scale: Scale
    lowest: Floats
    highest: Floats
    weights: Floats
    """For the columns, then the year, the month and each week number."""
    intercept: float
    summary: str

    def estimate(self, past: Past) -> Point | None:
        views = past.select(self.columns, [past.week])
        if np.isnan(views).all():
            return None
        dates, week_numbers = _calendar_terms(past.calendar, [past.week])
        scores = self.scale(np.c_[views, dates])
        # One page in the news must not swamp the estimate, yet a record season must still read as a record.
        beyond = scores - scores.clip(self.lowest, self.highest)
        scores += np.sign(beyond) * np.log1p(np.abs(beyond)) - beyond
        effects = np.c_[scores, week_numbers][0] * self.weights
        names = [column.name for column in self.columns]
        return Point(max(self.intercept + float(effects.sum()), 0.0), drivers(names, effects[: len(names)]))

    def details(self) -> str:
        names = [column.name for column in self.columns]
        weights = self.weights[: len(names)]
        heading = f"{np.count_nonzero(weights)} of {len(names)} signals have a weight, per standard deviation:"
        return "\n".join([self.summary, heading, *weight_lines(names, weights)])


def _calendar_terms(calendar: Calendar, weeks: list[int]) -> tuple[Floats, Floats]:
    years, numbers = np.array([calendar.year_and_number(week) for week in weeks]).T
    return np.c_[years, [calendar.first_day(week).month for week in weeks]], np.eye(53)[numbers - 1]


def fit(parameters: LassoParameters, past: Past, training: dict[int, float]) -> _Lasso:
    weeks, figures = newest(training, parameters.window_weeks)
    views = past.rows(weeks.tolist())
    known, signals = usable("lasso", views, figures, LEAST_WEEKS)
    weeks, figures, views = weeks[known], figures[known], views[known][:, signals]
    strongest = np.sort(
        np.argsort(-np.abs(correlations(Scale.of(views)(views), figures)), kind="stable")[:MOST_SIGNALS]
    )
    dates, week_numbers = _calendar_terms(past.calendar, weeks.tolist())
    features = np.c_[views[:, strongest], dates]
    scale = Scale.of(features)
    scores = scale(features)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The iterations are bounded on purpose.
        lasso = LassoCV(cv=5, alphas=30, eps=3e-3, tol=1e-3).fit(np.c_[scores, week_numbers], figures)
    summary = f"lasso on {period(past, weeks)}; penalty {lasso.alpha_:.3g}"
    columns = chosen(chosen(past.columns, signals), strongest)
    return _Lasso(columns, scale, scores.min(axis=0), scores.max(axis=0), lasso.coef_, float(lasso.intercept_), summary)


def forecaster(target: Target) -> Replay:
    parameters = read_parameters(target, LassoParameters)
    return Replay(lambda: Refitted(partial(fit, parameters), parameters.refit_weeks))
