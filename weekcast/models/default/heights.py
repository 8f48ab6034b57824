"""Two more estimates of a week, from how high the best signals stand rather than from how they have moved."""

import math
from typing import Any

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.explanation import Explanation, limited
from weekcast.models.default.terms import FIGURE, LAGS, height_design
from weekcast.models.maths.regression import Ridge, week_weights
from weekcast.models.nowcaster import Nowcaster


def from_heights(nowcaster: Nowcaster, weeks: Floats, names: list[str], signals: Floats) -> list[Explanation]:
    """Estimate the last of `weeks` by ridges on the named signals, fitted afresh to the others, as ARGO is.

    The first has the newest figure among its terms, and the second has not. `signals` are from
    `SignalFeatures.heights`. The result is empty if too few weeks have any signal.
    """
    usable = np.asarray((~np.isnan(signals)).any(axis=2).all(axis=0))
    if not usable[-1] or usable[:-1].sum() < tuning.LEAST_TRAINING_WEEKS:
        return []
    weeks, signals = weeks[usable], _without_spikes(signals[:, usable])
    return [_anchored(nowcaster, weeks, names, signals), _unanchored(nowcaster, weeks, names, signals)]


def _anchored(nowcaster: Nowcaster, weeks: Floats, names: list[str], signals: Floats) -> Explanation:
    """From the signals now and in the anchor week, that week's figure, the trend and the time of year."""
    scale = nowcaster.scale
    latest, own, situations = height_design(weeks, scale)
    (now, before), indices = _standardised(signals)
    factor, logs = 1 / math.sqrt(len(names)), scale.log(weeks[:-1, FIGURE])
    weights = week_weights((logs + latest[:-1]) / 2, nowcaster.half_life)
    terms = np.column_stack([factor * now, factor * (now - before), *indices, own])
    ridge, log, confidence = _fit(terms, logs, weights, nowcaster.penalty)
    log += ridge.correction(situations[:-1] - situations[-1])
    of_heights, of_changes, rest = np.split(ridge.coefficients, [len(names), 2 * len(names)])
    slopes = factor * (of_heights + of_changes) + rest[0] / len(names)
    pulls = slopes * (now[-1] - before[-1])
    return Explanation.of(scale, latest[-1], limited(log - latest[-1]), names, pulls, confidence)


def _unanchored(nowcaster: Nowcaster, weeks: Floats, names: list[str], signals: Floats) -> Explanation:
    """From the signals and the trend alone, in square roots and with a short memory.

    It errs more than the others, but in other weeks: a stale or noisy newest figure does not hold it back.
    """
    scale = nowcaster.scale
    lags = scale.log(weeks[:, LAGS].T)
    (now, before), indices = _standardised(_root(signals))
    factor, roots = 1 / math.sqrt(len(names)), _root(scale.log(weeks[:-1, FIGURE]))
    weights = week_weights(np.zeros(len(roots)), tuning.UNANCHORED_MEMORY * nowcaster.half_life)
    latest, previous, earlier, _ = _root(lags)
    terms = np.column_stack(
        [factor * now, indices[0], latest - previous, tuning.EARLIER_TREND_FACTOR * (previous - earlier)]
    )
    ridge, root, confidence = _fit(terms, roots, weights, nowcaster.penalty)
    log = 2 * math.log1p(max(root, _root(scale.log(0.0))) / 2)
    slopes = factor * ridge.coefficients[: len(names)] + ridge.coefficients[len(names)] / len(names)
    pulls = slopes * (now[-1] - before[-1]) * math.exp(-log / 2)
    # With few terms it learns sooner than the others, so its change is shrunk less.
    return Explanation.of(scale, lags[0, -1], limited(log - lags[0, -1]), names, pulls, math.sqrt(confidence))


def _fit(terms: Floats, targets: Floats, weights: Floats, penalty: float) -> tuple[Ridge, float, float]:
    """A ridge with an intercept on all rows but the last, its prediction for that one, and the confidence."""
    terms, mean = terms - weights @ terms[:-1] / weights.sum(), weights @ targets / weights.sum()
    ridge = Ridge.fit(terms[:-1], targets - mean, weights, tuning.HEIGHTS_PENALTY_FACTOR * penalty)
    return (
        ridge,
        float(mean + terms[-1] @ ridge.coefficients),
        ridge.confidence(terms[-1], tuning.HEIGHTS_USUAL_LEVERAGE),
    )


def _root(logarithms: Any) -> Any:
    """From logarithms to square roots, scaled so that the two agree near zero."""
    return 2 * np.expm1(logarithms / 2)


def _without_spikes(signals: Floats) -> Floats:
    """With each rise since the anchor cut to a few standard deviations."""
    now, before = signals
    changes = np.nan_to_num(now - before)
    most = tuning.SPIKE_DEVIATIONS * np.sqrt(
        np.einsum("ij,ij->j", changes, changes) / np.maximum(np.count_nonzero(changes, axis=0), 1)
    )
    return np.stack([now - np.maximum(changes - most, 0.0), before])


def _standardised(signals: Floats) -> tuple[Floats, Floats]:
    """Each signal in standard deviations, and their mean, which also stands in for those that are missing."""
    seen = ~np.isnan(signals)
    counts = np.maximum(seen[0].sum(axis=0), 1)
    centred = np.where(seen, signals - np.nansum(signals[0], axis=0) / counts, 0.0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred[0], centred[0]) / counts) + tuning.HEIGHTS_LEAST_SPREAD
    indices = centred.sum(axis=2) / seen.sum(axis=2)
    return np.where(seen, centred, indices[:, :, None]), indices
