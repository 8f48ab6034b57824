"""Sums and medians over earlier weeks, for all weeks and series at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from weekcast.models.contract import Floats
from weekcast.models.periods import YEAR_WEEKS


def lagged(values: Floats, weeks: int, fill: float = 0.0) -> Floats:
    """Each row gets the row that many weeks before it."""
    result = np.full_like(values, fill)
    result[weeks:] = values[: max(len(values) - weeks, 0)]
    return result


def sum_before(values: Floats, weeks: int) -> Floats:
    """The sum of the weeks before each. `values` holds no NaN and nothing negative.

    >>> sum_before(np.array([1.0, 2, 3, 4]), 2).tolist()
    [0.0, 1.0, 3.0, 5.0]
    """
    totals = np.zeros_like(values)
    np.cumsum(values[:-1], axis=0, out=totals[1:])
    totals[weeks:] -= totals[:-weeks].copy()
    return totals


def sum_in_season(values: Floats, years: int, reach: int) -> Floats:
    """The sum over the same time of each past year, with weights that fall to zero `reach` weeks from it."""
    around = sum_before(sum_before(values, reach), reach) / reach  # A triangle, centred `reach` + 1 weeks earlier.
    total = np.zeros_like(values)
    for year in range(1, years + 1):
        lag = round(year * YEAR_WEEKS) - reach - 1
        total[lag:] += around[: max(len(values) - lag, 0)]
    return total


def windows_before(values: Floats, weeks: int) -> Floats:
    """The weeks before each, along a new last axis. NaN stands in for those before the first."""
    padded = np.concatenate((np.full((weeks, *values.shape[1:]), np.nan), values[:-1]))
    return sliding_window_view(padded, weeks, axis=0)


def median_before(values: Floats, weeks: int) -> Floats:
    """The median of what is not missing in the weeks before each.

    >>> median_before(np.array([1.0, np.nan, 3, 8, 0]), 3).tolist()
    [nan, 1.0, 1.0, 2.0, 5.5]
    """
    ordered = np.sort(windows_before(values, weeks), axis=-1)
    present = sum_before(np.isfinite(values).astype(float), weeks).astype(int)[..., None]
    low, high = (np.take_along_axis(ordered, middle, axis=-1)[..., 0] for middle in ((present - 1) // 2, present // 2))
    return (low + high) / 2
