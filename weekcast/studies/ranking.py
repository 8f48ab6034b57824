"""Score many models' quantile forecasts, and rank the models, as forecast hubs do.

The weighted interval score (WIS) and its parts are those of Bracher and others (2021), the log scale that of Bosse and
others (2023), and relative skill that of Cramer and others (2022).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Floats

Codes = NDArray[np.intp]

COVERED = (50, 90, 95)
"""The central intervals whose coverage is given, in percent."""
SCORES = (
    *("wis", "dispersion", "overprediction", "underprediction"),
    *("log_wis", "log_dispersion", "log_overprediction", "log_underprediction"),
    *(f"coverage_{percent}" for percent in COVERED),
)
_WIS, _LOG_WIS = SCORES.index("wis"), SCORES.index("log_wis")


class Ranked(NamedTuple):
    """One model's result over some tasks."""

    model: int
    forecasts: int
    relative_wis: float
    relative_log_wis: float
    means: tuple[float, ...]
    """Of `SCORES`."""


def forecast_scores(levels: Sequence[float], quantiles: Floats, figures: Floats, log_offset: float) -> Floats:
    """`SCORES` for each row of quantiles. The levels ascend, and pair up around 0.5.

    The coverage of an interval whose ends are not among the levels is NaN.

    >>> forecast_scores([0.25, 0.5, 0.75], np.array([[1.0, 2, 4]]), np.array([7.0]), 1)[0, :4].round(2).tolist()
    [4.17, 0.5, 0.0, 3.67]
    """
    logs = (np.log(np.maximum(values, 0) + log_offset) for values in (quantiles, figures))
    scores = [*_wis_and_parts(levels, quantiles, figures), *_wis_and_parts(levels, *logs)]
    for percent in COVERED:
        if (low := (100 - percent) / 200) in levels:
            at = levels.index(low)
            scores.append(((quantiles[:, at] <= figures) & (figures <= quantiles[:, -1 - at])).astype(float))
        else:
            scores.append(np.full(len(figures), np.nan))
    return np.column_stack(scores)


def _wis_and_parts(levels: Sequence[float], quantiles: Floats, figures: Floats) -> list[Floats]:
    """The median counts as an interval of no width, with half the weight."""
    intervals = (len(levels) + 1) // 2
    tails = np.array(levels[:intervals])
    weights = np.where(tails == 0.5, 1.0, 2.0) / len(levels)
    low, high = quantiles[:, :intervals], quantiles[:, ::-1][:, :intervals]
    dispersion = (high - low) @ (weights * tails)
    over, under = np.maximum(low - figures[:, None], 0) @ weights, np.maximum(figures[:, None] - high, 0) @ weights
    return [dispersion + over + under, dispersion, over, under]


def standings(models: Codes, tasks: Codes, scores: Floats, baseline: int | None = None) -> list[Ranked]:
    """The best first, from each forecast's model, task and `SCORES`. A `baseline` has relative skill 1."""
    present, rows = np.unique(models, return_inverse=True)
    columns, counts = np.unique(tasks, return_inverse=True)[1], np.bincount(rows)
    skills = np.array([relative_skill(rows, columns, scores[:, at]) for at in (_WIS, _LOG_WIS)])
    if baseline is not None:
        skills /= skills[:, present == baseline] if baseline in present else np.nan
    means = np.column_stack([np.bincount(rows, column) / counts for column in scores.T])
    return [
        Ranked(int(present[at]), int(counts[at]), float(skills[0, at]), float(skills[1, at]), (*means[at].tolist(),))
        for at in np.lexsort((means[:, _WIS], skills[0]))
    ]


def relative_skill(models: Codes, tasks: Codes, scores: Floats) -> Floats:
    """For each model, the geometric mean of its score over every model's, each on the tasks that the two share.

    So no model gains by skipping hard tasks. One that shares no task with any of the others gets NaN.

    >>> relative_skill(np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([1.0, 99.0, 4.0])).tolist()
    [0.5, 2.0]
    """
    table, done = np.zeros((2, models.max() + 1, tasks.max() + 1))
    table[models, tasks], done[models, tasks] = scores, 1
    totals, shared = table @ done.T, done @ done.T > 0
    # Where one of two models made no error at all, their ratio says nothing that can be averaged.
    compared = shared & ((totals > 0) == (totals.T > 0))
    logs = np.log(np.where(totals > 0, totals, 1))
    skills = np.exp(((logs - logs.T) * compared).sum(axis=1) / compared.sum(axis=1))
    return np.where(compared.sum(axis=1) > (len(table) > 1), skills, np.nan)
