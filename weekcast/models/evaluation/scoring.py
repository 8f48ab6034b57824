"""Score estimates against the official figures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isnan, nan

import numpy as np

from weekcast.models.contract import Estimate, Floats
from weekcast.models.evaluation.calibration import seen_peak
from weekcast.schemas.outputs import PROBABILITIES

NEAR_PEAK_WEEKS = 2
_RESAMPLES = 500


@dataclass(frozen=True)
class Scores:
    """How a model did over some weeks. What cannot be computed, such as a constant's correlation, is NaN."""

    weeks: int
    rmse: float
    mae: float
    pearson: float
    spearman: float
    wis: float
    """The weighted interval score: the mean pinball loss of the quantiles, doubled. Lower is better."""
    coverage_50: float
    coverage_90: float
    peak_errors: tuple[int, ...]
    """For each season whose peak was seen, the week of the highest estimate minus that of the highest figure."""
    season_pearson: float
    """The mean of the seasons' own correlations."""

    @property
    def peak_error(self) -> float:
        """The mean size of `peak_errors`."""
        return _mean(abs(error) for error in self.peak_errors)

    @property
    def peaks_near(self) -> int:
        return sum(abs(error) <= NEAR_PEAK_WEEKS for error in self.peak_errors)


def score(estimates: Sequence[Estimate], figures: Mapping[int, float], seasons: Mapping[int, str]) -> Scores:
    """Score one or more estimates, in the order of their weeks. Each week has a figure and a season."""
    weeks = np.array([estimate.week for estimate in estimates])
    truth = np.array([figures[week] for week in weeks.tolist()])
    values, quantiles = np.array([e.estimate for e in estimates]), np.array([e.quantiles for e in estimates])
    above, probabilities = truth[:, None] - quantiles, np.array(PROBABILITIES)
    parts = [list(part) for _, part in groupby(range(len(weeks)), key=lambda at: seasons[estimates[at].week])]
    tops = [(part, seen_peak(weeks[part].tolist(), figures)) for part in parts]

    def coverage(low: float, high: float) -> float:
        inside = (above[:, PROBABILITIES.index(low)] >= 0) & (above[:, PROBABILITIES.index(high)] <= 0)
        return nan if np.isnan(quantiles).any() else float(inside.mean())

    return Scores(
        weeks=len(weeks),
        rmse=float(np.sqrt(np.mean((values - truth) ** 2))),
        mae=float(np.mean(np.abs(values - truth))),
        pearson=_correlation(values, truth),
        spearman=_correlation(_ranks(values), _ranks(truth)),
        wis=float(2 * np.mean(np.maximum(probabilities * above, (probabilities - 1) * above))),
        coverage_50=coverage(0.25, 0.75),
        coverage_90=coverage(0.05, 0.95),
        peak_errors=tuple(int(weeks[part][values[part].argmax()]) - top for part, top in tops if top is not None),
        season_pearson=_mean(_correlation(values[part], truth[part]) for part in parts),
    )


def gain_interval(own: Floats, other: Floats) -> tuple[float, float]:
    """The 90% interval of the share of another's RMSE that is taken away, from both one's errors in order of week.

    Errors of neighbouring weeks go together, so the weeks are drawn again in blocks.
    """
    count, block = len(own), max(round(len(own) ** (1 / 3)) + 1, 1)
    starts = np.random.RandomState(0).randint(count, size=(_RESAMPLES, -(-count // block), 1))
    weeks = (starts + np.arange(block)).reshape(_RESAMPLES, -1) % count
    gains = 1 - np.sqrt(((own**2)[weeks].sum(axis=1) + 1e-300) / ((other**2)[weeks].sum(axis=1) + 1e-300))
    low, high = np.quantile(gains, (0.05, 0.95)).tolist()
    return low, high


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if len(first) > 2 and np.ptp(first) and np.ptp(second) else nan


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. This spares the second that importing `scipy.stats` takes.

    >>> _ranks(np.array([5.0, 0.0, 0.0])).tolist()
    [3.0, 1.5, 1.5]
    """
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2


def _mean(values: Iterable[float]) -> float:
    known = [value for value in values if not isnan(value)]
    return sum(known) / len(known) if known else nan
