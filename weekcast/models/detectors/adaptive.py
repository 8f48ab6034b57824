"""The default detector: a blend of baselines, with a spread learned from the blend's own past errors.

1. Past outbreaks and dips are trimmed, so that they shift no baseline.
2. The rate per exposure over the last 4, 13 and 52 weeks gives three baselines. Each has a seasonal twin, corrected by
   how far it was off at this time of past years. A seventh follows the recent trend.
3. They are weighted by how well they predicted the last four years.
4. The count is scored as an overdispersed count, whose variance comes from the errors of past weeks. So is its
   sum with the week before, since an outbreak seldom fits in one week.
"""

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Floats
from weekcast.models.detectors.contract import Judgement, Weekly
from weekcast.models.detectors.tails import mixed_z, student_to_normal
from weekcast.models.detectors.windows import lagged, median_before, sum_before, sum_in_season

_BASELINE_WEEKS = (4, 13, 52)
_LEAST_WEEKS = 3
_LEAST_UNIT = 1e-30
_TREND_POWER = 0.5
"""Carries the change between the two shorter baselines on to the present week."""
_SEASON_YEARS, _SEASON_REACH = 5, 5
_SHARPNESS = 1.0

_MEDIAN_WEEKS = 7
_TRIM_SPREADS, _TRIM_ERRORS = 3.0, 3.5
_COMPARABLE = 5.0

_ERROR_WEEKS = 208
_ERROR_REACH, _SEASON_TRUST = 8, 0.6
_PRIOR_WEEKS, _PRIOR_VARIATION = 2.0, 0.17
"""A new series is taken to vary by this share from week to week, as if that had been seen for this many weeks."""
_PRIOR_FREEDOM, _LEAST_LEARNED = 6.0, 0.5
_MOST_FROM_LAST_WEEK = 1.0
"""How much the week before may add to a score, so that the week after an outbreak is no alarm."""


def adaptive(series: Weekly, first: int) -> Judgement:
    """Judge the rows from `first` on."""
    seen = np.isfinite(series.counts) & np.isfinite(series.exposure)
    counts, exposure = np.where(seen, series.counts, 0.0), np.where(seen, series.exposure, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        unit = _unit(counts, seen)
        trimmed = _trim(counts, exposure, unit)
        expected = _blend(_baselines(counts, trimmed, exposure, unit), counts, unit)
        expected[~seen | (sum_before(seen.astype(float), max(_BASELINE_WEEKS)) < _LEAST_WEEKS)] = np.nan
        variance, weeks = _variance(counts, expected, unit)
        # A baseline that rests on few cases is uncertain, however well it did while the volume was small.
        support = sum_before(trimmed, max(_BASELINE_WEEKS)) / unit + 0.5
        variance = np.maximum(variance, expected * unit + expected**2 / support)
        cases = (counts / unit, expected / unit, variance / unit**2)
        alone = mixed_z(*(one[first:] for one in cases))
        paired = mixed_z(*((one + lagged(one, 1, np.nan))[first:] for one in cases))
    z = np.maximum(alone, np.fmin(np.nan_to_num(paired), alone + _MOST_FROM_LAST_WEEK))
    # Counting noise is known, so only the rest of the variance is uncertain (Satterthwaite).
    learned = np.maximum(1 - (expected * unit / variance)[first:], _LEAST_LEARNED)
    return Judgement(expected[first:], student_to_normal(z, (weeks[first:] + _PRIOR_FREEDOM) / learned**2))


def _unit(counts: Floats, seen: NDArray[np.bool_]) -> Floats:
    """What one case adds: 1 for counts. A rate's smallest step shows if it has been zero, and is otherwise slight."""
    fractional = np.logical_or.accumulate(counts != np.rint(counts), axis=0)
    if not fractional.any():
        return np.ones_like(counts)
    smallest = np.minimum.accumulate(np.where(counts > 0, counts, np.inf), axis=0)
    was_zero = np.logical_or.accumulate(seen & (counts == 0), axis=0)
    return np.where(fractional, np.clip(np.where(was_zero, smallest, smallest / 100), _LEAST_UNIT, 1), 1.0)


def _trim(counts: Floats, exposure: Floats, unit: Floats) -> Floats:
    """Each count, drawn in to a few spreads around the median rate of the weeks before it, on the root scale."""
    centre = np.sqrt(median_before(counts / exposure, _MEDIAN_WEEKS) * exposure + unit / 2)
    centre[exposure > _COMPARABLE * lagged(exposure, _MEDIAN_WEEKS // 2 + 1)] = np.nan  # Small weeks say little of it.
    roots = np.sqrt(counts + unit / 2)
    reach = _TRIM_SPREADS * _spread(np.abs(roots - centre), np.sqrt(unit / 4 + (_PRIOR_VARIATION * centre / 2) ** 2))
    return np.maximum(np.fmin(np.fmax(roots, centre - reach), centre + reach) ** 2 - unit / 2, 0)


def _spread(distances: Floats, prior: Floats) -> Floats:
    """A standard deviation from the earlier distances, by way of their roots, which an outbreak moves little."""
    return 1.48 * _mean_before(np.sqrt(distances), np.sqrt(prior / 1.48)) ** 2


def _mean_before(values: Floats, prior: Floats) -> Floats:
    known = np.isfinite(values)
    total = sum_before(np.where(known, values, 0.0), _ERROR_WEEKS) + _PRIOR_WEEKS * prior
    return total / (sum_before(known.astype(float), _ERROR_WEEKS) + _PRIOR_WEEKS)


def _baselines(counts: Floats, trimmed: Floats, exposure: Floats, unit: Floats) -> list[Floats]:
    plain = [
        (sum_before(trimmed, weeks) + unit / 2) / sum_before(exposure, weeks) * exposure for weeks in _BASELINE_WEEKS
    ]
    for shorter, longer in zip(plain[-2::-1], plain[:0:-1], strict=True):  # After a gap, only longer ones are left.
        np.copyto(shorter, longer, where=~np.isfinite(shorter))
    known = np.isfinite(plain[0])
    came = sum_in_season(np.where(known, counts, 0.0), _SEASON_YEARS, _SEASON_REACH) + 2 * unit
    foreseen = [sum_in_season(np.where(known, one, 0.0), _SEASON_YEARS, _SEASON_REACH) + 2 * unit for one in plain]
    trending = plain[0] * (plain[0] / plain[1]) ** _TREND_POWER
    return [trending, *plain] + [one * came / then for one, then in zip(plain, foreseen, strict=True)]


def _blend(baselines: list[Floats], counts: Floats, unit: Floats) -> Floats:
    known = np.isfinite(baselines[0])
    roots = np.sqrt(counts + unit / 2)
    distances = [np.where(known, np.abs(roots - np.sqrt(one + unit / 2)), 0.0) for one in baselines]
    errors = np.array([sum_before(one, _ERROR_WEEKS) + np.sqrt(unit) for one in distances])
    weights = (errors.min(axis=0) / errors) ** (_SHARPNESS * sum_before(known.astype(float), _ERROR_WEEKS))
    return (weights * baselines).sum(axis=0) / weights.sum(axis=0)


def _variance(counts: Floats, expected: Floats, unit: Floats) -> tuple[Floats, Floats]:
    """The variance of each week's error, and how many weeks it was learned from."""
    # Errors are measured against counting noise plus a share of the expected count, so busy and quiet weeks compare.
    usual = expected * unit + (_PRIOR_VARIATION * expected) ** 2
    errors, one = np.abs(counts - expected) / np.sqrt(usual), np.ones_like(counts)
    squares = np.minimum(errors, _TRIM_ERRORS * np.maximum(_spread(errors, one), 1)) ** 2
    known, scale = np.isfinite(squares).astype(float), _mean_before(squares, one)
    # Errors are larger at the time of year when a wave may or may not have begun.
    total, weeks = (sum_in_season(part, _SEASON_YEARS, _ERROR_REACH) for part in (np.nan_to_num(squares), known))
    in_season = (total + _PRIOR_WEEKS * scale) / (weeks + _PRIOR_WEEKS)
    return np.maximum(scale, _SEASON_TRUST * in_season) * usual, sum_before(known, _ERROR_WEEKS)
