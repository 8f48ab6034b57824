"""How unlikely a count is."""

from statistics import NormalDist

import numpy as np

from weekcast.models.contract import Floats


def critical_z(alpha: float) -> float:
    """The score that chance exceeds with probability `alpha`."""
    return -NormalDist().inv_cdf(alpha)


def count_z(count: Floats, mean: Floats, variance: Floats) -> Floats:
    """The normal score of at least `count` under a negative binomial, or 0 for a count that is not above the mean.

    This is the signed root of the deviance with a continuity correction, which stays accurate far into the tail.

    >>> count_z(np.array([10.0, 25]), np.array([10.0, 10]), np.array([10.0, 10])).round(1).tolist()
    [0.0, 3.9]
    """
    count = np.maximum(count - 0.5, mean)
    size = mean**2 / np.maximum(variance - mean, 1e-6 * mean)
    deviance = 2 * (count * np.log(count / mean) - (count + size) * np.log1p((count - mean) / (mean + size)))
    return np.sqrt(np.maximum(deviance, 0))


def student_to_normal(t: Floats, freedom: Floats) -> Floats:
    """The normal score with about the tail of Student's `t`: a variance learned from few weeks may be too small."""
    return np.sqrt((freedom - 0.5) * np.log1p(t**2 / freedom))
