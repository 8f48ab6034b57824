"""Rules for figures unlike any that the prior or the weights have learned from. Windows are by series and week."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.models.outlook.prior import STEPS
from weekcast.models.outlook.shapes import Scales

_RISING_WEEKS = 3
_CARRIED = np.cumsum(tuning.SURGE_DAMPING ** np.arange(1, STEPS + 1))


def lone_spikes(window: Floats, shift: Floats) -> NDArray[np.bool_]:
    """The figures far above both neighbours, as a mistyped one is. The newest never is, since it may start a rise."""
    spikes = np.zeros(window.shape, dtype=bool)
    neighbours = np.maximum(window[:, :-2], window[:, 2:])
    spikes[:, 1:-1] = window[:, 1:-1] > tuning.SPIKE_RATIO * (neighbours + 2 * shift[:, None])
    return spikes


def trust(window: Floats) -> Floats:
    """The share kept of a predicted change: none for a lone figure or a constant series, and all after a month."""
    recent, count = window[:, -26:], (window == window).sum(axis=1)
    moves = np.fmax.reduce(recent, -1) > np.fmin.reduce(recent, -1)
    return np.minimum((count - 1) / tuning.TRUST_FIGURES, 1) * (
        moves | ((recent == recent).sum(axis=1) < count.clip(0, 2))
    )


def surges(window: Floats, scales: Scales) -> Floats:
    """By series and step, the least change to expect where a series that has had no waves rises far.

    High figures have always fallen back, but that says nothing about an outbreak. Other series get minus infinity.
    """
    latest, previous, earlier = window[:, -1], window[:, -2], window[:, -156:-_RISING_WEEKS]
    count = (earlier == earlier).sum(axis=1)
    high = np.sort(earlier)[np.arange(len(count)), np.maximum(count - 1 - count // 20, 0)]
    surging = (
        (latest > tuning.SURGE_RATIO * high + 2 * scales.grain) & (latest > previous) & (count >= tuning.FEW_FIGURES)
    )
    for row in np.flatnonzero(surging):  # The prior knows how waves end.
        surging[row] = not _has_had_a_wave(earlier[row], scales.usual[row], scales.grain[row])
    # The smaller of the last two rises goes on, so one jump alone is only held.
    rise = np.maximum(or_zero(np.diff(np.log(window[:, -3:] + scales.shift[:, None])).min(axis=1)), 0)
    return np.where(surging[:, None], np.minimum(rise, 1)[:, None] * _CARRIED, -np.inf)


def _has_had_a_wave(figures: Floats, usual: float, grain: float) -> bool:
    """Whether figures have stayed well above the usual one for weeks on end, which noise does not do."""
    high = figures[: -tuning.WAVE_WEEKS] > tuning.WAVE_RATIO * usual + 2 * grain  # The last weeks may be this rise.
    return bool(sliding_window_view(high, tuning.WAVE_WEEKS).all(axis=1).any())


def first_case_spread(window: Floats, scales: Scales) -> Floats:
    """The least spread above a count of zero: about that which gives a case as often as one has followed a zero."""
    zeros, after = window[:, -105:-1] == 0, window[:, -104:]
    chance = (zeros & (after > 0)).sum(axis=1) / np.maximum((zeros & (after == after)).sum(axis=1), 1)
    return np.minimum(0.1 + 1.1 * chance, 0.35) * ((window[:, -1] == 0) & (scales.grain > 0) & (chance > 0))
