"""Kim and Ahn's classifier: whether the figure rises, from the news of the weeks before."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import TimeSeriesSplit
from sklearn.svm import SVC

from weekcast.models.contract import Column, Floats, Past
from weekcast.models.papers.indicators import WEEKS_READ, indicators
from weekcast.models.papers.steps import Steps, changes
from weekcast.models.papers.training import Scale, chosen, newest, period, usable, varying
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.base import Section
from weekcast.schemas.settings.news import KEYWORD_PREFIX

LEAST_WEEKS = 52
MOST_SIGNALS = 100
"""Beyond this many, only the most frequent are used, which bounds a fit."""
MOST_ITERATIONS = 20_000

Grid = Annotated[tuple[Annotated[float, Meta(gt=0, le=1e10)], ...], Meta(min_length=1, max_length=20)]


class NewsSvmParameters(Section, frozen=True):
    """The `parameters` of a target whose model is `news-svm`."""

    refit_weeks: Annotated[int, Meta(ge=1)] = 12
    """Also the length of a block in the backtest's table."""
    window_weeks: Annotated[int, Meta(gt=LEAST_WEEKS)] = 1_040
    """It trains on at most this many of the newest figures."""
    costs: Grid = (0.1, 1.0, 10.0, 100.0, 1000.0)
    gammas: Grid = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)
    """Kernel widths, on standardised indicators."""


@dataclass(frozen=True)
class Directions:
    """A fitted classifier, with the steps that turn its answers into rates."""

    columns: list[Column]
    usual_counts: Floats
    scale: Scale
    svm: SVC
    steps: Steps
    summary: str

    def rising(self, past: Past, weeks: Sequence[int]) -> list[bool]:
        """For each week, from the signals up to the week before it."""
        return self.svm.predict(self.scale(_features(past, self.columns, self.usual_counts, weeks))).tolist()


def _features(past: Past, columns: list[Column], usual_counts: Floats, weeks: Sequence[int]) -> Floats:
    first = min(weeks) - WEEKS_READ
    counts = past.select(columns, range(first, max(weeks)))
    counts = np.where(np.isnan(counts), usual_counts, counts)
    return indicators(counts[np.subtract(weeks, first)[:, None] + np.arange(-WEEKS_READ, 0)])


def _signals(past: Past, counts: Floats) -> np.ndarray:
    """The positions of the keyword counts or, if there are none, of the other signals."""
    candidates = varying(counts)
    keywords = candidates & np.array([column.name.startswith(KEYWORD_PREFIX) for column in past.columns], dtype=bool)
    positions = np.flatnonzero(keywords if keywords.any() else candidates)
    return np.sort(positions[np.argsort(-np.nansum(counts[:, positions], axis=0), kind="stable")[:MOST_SIGNALS]])


def fit_directions(parameters: NewsSvmParameters, past: Past, training: dict[int, float]) -> Directions:
    """Fit to the training figures, choosing the cost and kernel width on their last weeks."""
    weeks, figures = newest(training, parameters.window_weeks)
    counts = past.rows((weeks - 1).tolist())
    signals = _signals(past, counts)
    known, _ = usable("news-svm", counts[:, signals], figures, LEAST_WEEKS)
    training = dict(zip(weeks.tolist(), figures.tolist(), strict=True))
    moved = changes(training)
    labelled = [week for week in weeks[known].tolist() if week in moved]
    rose = np.array([moved[week] > 0 for week in labelled], dtype=bool)
    if min(rose.sum(), (~rose).sum()) < 5:
        raise WeekcastError(
            f"news-svm needs 5 rises and 5 falls from one week to the next, and has {rose.sum()} and {(~rose).sum()}"
        )
    columns, usual_counts = chosen(past.columns, signals), np.nanmean(counts[:, signals], axis=0)
    features = _features(past, columns, usual_counts, labelled)
    scale = Scale.of(features)
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # The iterations are bounded on purpose.
        cost, gamma = _search_grid(parameters, scale(features), rose)
        svm = SVC(C=cost, gamma=gamma, max_iter=MOST_ITERATIONS).fit(scale(features), rose)
    summary = f"news-svm on {period(past, np.array(labelled))}; C {cost:g}, gamma {gamma:g}"
    return Directions(columns, usual_counts, scale, svm, Steps.of(training), summary)


def _search_grid(parameters: NewsSvmParameters, features: Floats, rose: np.ndarray) -> tuple[float, float]:
    """The pair that is right most often on three later periods, each predicted from all before it.

    Unlike `GridSearchCV`, this computes the distances once and each kernel once for all costs.
    """
    right = dict.fromkeys(((cost, gamma) for cost in parameters.costs for gamma in parameters.gammas), 0)
    distances = euclidean_distances(features, squared=True)
    for train, test in TimeSeriesSplit(3, test_size=max(len(rose) // 8, 1)).split(features):
        if rose[train].all() or not rose[train].any():
            continue
        for gamma in parameters.gammas:
            kernel = np.exp(-gamma * distances[: test[-1] + 1, : len(train)])
            for cost in parameters.costs:
                svm = SVC(C=cost, kernel="precomputed", max_iter=MOST_ITERATIONS).fit(kernel[: len(train)], rose[train])
                right[cost, gamma] += int((svm.predict(kernel[len(train) :]) == rose[test]).sum())
    return max(right, key=right.__getitem__)
