"""A second opinion on a nowcast: from where the best signals stand, rather than from how they have moved."""

import math

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.explanation import Explanation, limited
from weekcast.models.nowcaster import LEAST_WEEKS, Nowcaster
from weekcast.models.pool import SPIKE
from weekcast.models.regression import Ridge, week_weights
from weekcast.models.terms import FIGURE, level_design

MOST_SIGNALS = 20
_PENALTY_FACTOR = 1.5
_USUAL_LEVERAGE = 2.0
_LEAST_SPREAD = 0.05
"""A signal that has hardly moved, in logarithms, is not blown up to the size of the others."""


def from_levels(nowcaster: Nowcaster, weeks: Floats, names: list[str], signals: Floats) -> Explanation | None:
    """Estimate the last of `weeks` by a ridge on the named signals, fitted afresh to the others, as ARGO is.

    `signals` are logarithms by (the week itself, its anchor), week and signal. Too few weeks with any give None.
    """
    usable = np.asarray((~np.isnan(signals)).any(axis=2).all(axis=0))
    if not usable[-1] or usable[:-1].sum() < LEAST_WEEKS:
        return None
    scale, weeks = nowcaster.scale, weeks[usable]
    latest, own, situations = level_design(weeks, scale)
    (now, before), indices = _standardised(_without_spikes(signals[:, usable]))
    factor, levels = 1 / math.sqrt(len(names)), scale.level(weeks[:-1, FIGURE])
    weights = week_weights((levels + latest[:-1]) / 2, nowcaster.half_life)
    terms = np.column_stack([factor * now, factor * (now - before), *indices, own])
    terms -= weights @ terms[:-1] / weights.sum()
    mean = weights @ levels / weights.sum()
    ridge = Ridge.fit(terms[:-1], levels - mean, weights, _PENALTY_FACTOR * nowcaster.penalty)
    level = mean + terms[-1] @ ridge.coefficients + ridge.correction(situations[:-1] - situations[-1])
    confidence = ridge.confidence(terms[-1], _USUAL_LEVERAGE)
    of_levels, of_changes, rest = np.split(ridge.coefficients, [len(names), 2 * len(names)])
    slopes = factor * (of_levels + of_changes) + rest[0] / len(names)
    pulls = slopes * (now[-1] - before[-1])
    return Explanation.of(scale, latest[-1], limited(level - latest[-1]), names, pulls, confidence)


def _without_spikes(signals: Floats) -> Floats:
    """With each rise since the anchor cut to `SPIKE` standard deviations."""
    now, before = signals
    changes = np.nan_to_num(now - before)
    most = SPIKE * np.sqrt(np.einsum("ij,ij->j", changes, changes) / np.maximum(np.count_nonzero(changes, axis=0), 1))
    return np.stack([now - np.maximum(changes - most, 0.0), before])


def _standardised(signals: Floats) -> tuple[Floats, Floats]:
    """Each signal in standard deviations, and their mean, which also stands in for those that are missing."""
    seen = ~np.isnan(signals)
    counts = np.maximum(seen[0].sum(axis=0), 1)
    centred = np.where(seen, signals - np.nansum(signals[0], axis=0) / counts, 0.0)
    centred /= np.sqrt(np.einsum("ij,ij->j", centred[0], centred[0]) / counts) + _LEAST_SPREAD
    indices = centred.sum(axis=2) / seen.sum(axis=2)
    return np.where(seen, centred, indices[:, :, None]), indices
