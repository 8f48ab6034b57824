"""Arrays in which NaN is a missing value. Weeks run along the last axis, oldest first."""

import numpy as np
from numpy.typing import ArrayLike

from weekcast.models.contract import Floats


def known_mean(values: Floats, axis: int = -1, weights: ArrayLike = 1.0, doubt: float = 1e-12) -> Floats:
    """The mean of the known values, pulled towards zero as if `doubt` more of them were zero.

    >>> known_mean(np.array([[2.0, np.nan, 4.0], [np.nan, np.nan, np.nan]]), doubt=1).tolist()
    [2.0, 0.0]
    """
    known = values == values
    counted = known * np.asarray(weights)
    return (np.where(known, values, 0.0) * counted).sum(axis) / (counted.sum(axis) + doubt)


def or_zero(values: Floats) -> Floats:
    """With zero for NaN. It is several times quicker than `np.nan_to_num` on small arrays."""
    return np.where(values == values, values, 0.0)


def filled_back(values: Floats) -> Floats:
    """Each gap takes the next newer value.

    >>> filled_back(np.array([np.nan, 1.0, np.nan, 3.0])).tolist()
    [1.0, 1.0, 3.0, 3.0]
    """
    last = values.shape[-1] - 1
    places = np.where(values == values, np.arange(last + 1), last)
    return np.take_along_axis(values, np.minimum.accumulate(places[..., ::-1], axis=-1)[..., ::-1], axis=-1)


def moved_on(values: Floats, weeks: int) -> Floats:
    """A window of the same length that ends `weeks` later, or earlier if that is negative."""
    length, moved = values.shape[-1], np.full_like(values, np.nan)
    if 0 <= weeks < length:
        moved[..., : length - weeks] = values[..., weeks:]
    elif -length < weeks < 0:
        moved[..., -weeks:] = values[..., :weeks]
    return moved
