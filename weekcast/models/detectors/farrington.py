"""Farrington Flexible (Noufaily et al. 2013), as in `farringtonFlexible` of R's `surveillance`.

A quasi-Poisson regression on the same weeks of past years, fitted again with past outbreaks weighted down. The options
that are fixed here are w = 3, weightsThreshold = 2.58, pThresholdTrend = 0.05, limit54 = (5, 4), powertrans = 2/3,
pastWeeksNotIncluded = 26 and thresholdMethod = delta.
"""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Floats
from weekcast.models.detectors.contract import Judgement, Weekly
from weekcast.schemas.settings.alerts import FarringtonSettings

_HALF_WINDOW = 3
_RECENT_WEEKS_LEFT_OUT = 26
_OUTLYING_RESIDUAL = 2.58
_TREND_P = 0.05
_YEARS_FOR_TREND = 3
_LEAST_CASES, _LEAST_CASES_WEEKS = 5, 4
_ITERATIONS = 25


class _Fit(NamedTuple):
    """One regression for each series. The first coefficient is the log of the count expected now."""

    coefficients: Floats
    covariance: Floats
    fitted: Floats
    dispersion: Floats
    error_scale: Floats
    """What R multiplies the covariance by. Its weights have lost the means by then, so this is not `dispersion`."""


def farrington(settings: FarringtonSettings, series: Weekly, first: int) -> Judgement:
    """Judge the rows from `first` on."""
    counts = series.counts
    expected, z = np.full((2, *counts[first:].shape), np.nan)
    for row in range(first, len(counts)):
        lags, periods = _reference_weeks(series.calendar.first_day(series.first_week + row), settings)
        if lags.max() > row:
            continue
        past = counts[row - lags].T
        enough = np.isfinite(counts[row]) & (np.isfinite(past).mean(axis=1) > 0.5)
        if not enough.any():
            continue
        design = np.column_stack([np.ones(len(lags)), *(periods == p for p in range(1, settings.periods))])
        with np.errstate(all="ignore"):
            mean, variance = _predict(past[enough], design, lags, settings.years >= _YEARS_FOR_TREND)
            score = (counts[row, enough] ** (2 / 3) - mean ** (2 / 3)) / np.sqrt(4 / 9 * mean ** (-2 / 3) * variance)
        recent = np.nansum(counts[row + 1 - _LEAST_CASES_WEEKS : row + 1, enough], axis=0)
        expected[row - first, enough], z[row - first, enough] = mean, np.where(recent >= _LEAST_CASES, score, 0.0)
    return Judgement(expected, z)


def _reference_weeks(today: date, settings: FarringtonSettings) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many weeks back each reference week is, and its part of the year, which is 0 for the present one."""
    periods: dict[int, int] = {}
    newer = 0
    for years in range(1, settings.years + 1):
        same_date = date(today.year - years, today.month, 1) + timedelta(days=today.day - 1)
        centre = round((today - same_date).days / 7)
        periods |= dict.fromkeys(range(centre - _HALF_WINDOW, centre + _HALF_WINDOW + 1), 0)
        if settings.periods > 1:
            between = np.arange(centre - _HALF_WINDOW - 1, newer + _HALF_WINDOW, -1)
            for period, lags in enumerate(np.array_split(between, settings.periods - 1), start=1):
                periods |= dict.fromkeys(lags.tolist(), period)
        newer = centre
    kept = [lag for lag in periods if lag > _RECENT_WEEKS_LEFT_OUT]
    return np.array(kept), np.array([periods[lag] for lag in kept])


def _predict(past: Floats, design: Floats, lags: NDArray[np.int64], with_trend: bool) -> tuple[Floats, Floats]:
    """The expected count and the variance of its error. A trend stays if it is significant and not extreme."""
    from scipy.special import stdtr

    fit = _robust_fit(past, design)
    use = np.zeros(len(past), bool)
    trend = _robust_fit(past, np.column_stack([design, lags / lags.max()])) if with_trend else fit
    if with_trend:
        t = trend.coefficients[:, -1] / np.sqrt(trend.covariance[:, -1, -1] * trend.error_scale)
        freedom = np.isfinite(past).sum(axis=1) - design.shape[1] - 1
        use = (2 * stdtr(freedom, -np.abs(t)) < _TREND_P) & (np.exp(trend.coefficients[:, 0]) <= np.nanmax(past, 1))
    mean = np.exp(np.where(use, trend.coefficients[:, 0], fit.coefficients[:, 0]))
    dispersion = np.where(use, trend.dispersion, fit.dispersion)
    log_variance = np.where(use, *(one.error_scale * one.covariance[:, 0, 0] for one in (trend, fit)))
    return mean, np.maximum(dispersion, 1) * mean + log_variance * mean**2


def _robust_fit(past: Floats, design: Floats) -> _Fit:
    present, counts = np.isfinite(past).astype(float), np.nan_to_num(past)
    fit = _regress(counts, design, present, present)
    leverage = present * fit.fitted * ((design @ fit.covariance) * design).sum(axis=-1)
    anscombe = 1.5 * (counts ** (2 / 3) * fit.fitted ** (-1 / 6) - np.sqrt(fit.fitted))
    anscombe /= np.sqrt(np.maximum(fit.dispersion, 1)[:, None] * (1 - leverage))
    weights = present * np.where(anscombe > _OUTLYING_RESIDUAL, anscombe**-2, 1.0)
    weights *= present.sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    return _regress(counts, design, weights, present)


def _regress(counts: Floats, design: Floats, weights: Floats, present: Floats) -> _Fit:
    """Poisson regressions by iteratively reweighted least squares."""
    fitted, ridge = counts + 0.1, 1e-10 * np.eye(design.shape[1])
    for _ in range(_ITERATIONS):
        weighted = design.T * (weights * fitted)[:, None, :]
        information = weighted @ design
        covariance: Floats = np.linalg.inv(information + ridge * (1 + information)).astype(float)
        working = np.log(fitted) + counts / fitted - 1
        coefficients = (covariance @ (weighted @ working[..., None]))[..., 0]
        fitted, before = np.exp(np.clip(coefficients @ design.T, -30, 50)), fitted
        if np.allclose(fitted, before, rtol=1e-6, atol=1e-6):
            break
    pearson = weights * (counts - fitted) ** 2 / fitted / (present.sum(axis=1, keepdims=True) - design.shape[1])
    return _Fit(coefficients, covariance, fitted, pearson.sum(axis=1), (pearson / fitted).sum(axis=1))
