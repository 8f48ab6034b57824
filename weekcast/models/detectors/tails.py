"""How unlikely a count is."""

from statistics import NormalDist

import numpy as np

from weekcast.models.contract import Floats

_MOST_LOG_NORMAL = 0.35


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


def mixed_z(count: Floats, mean: Floats, variance: Floats) -> Floats:
    """As `count_z`, but a moderate spread beyond that of counting is log-normal, whose tail is longer."""
    relative = np.clip((variance - mean) / mean**2, 1e-12, _MOST_LOG_NORMAL**2)
    counting = count_z(count, mean, variance - relative * mean**2)
    proportional = np.log(np.maximum(count / mean, 1)) / np.sqrt(relative)
    return counting * proportional / np.maximum(np.hypot(counting, proportional), 1e-12)


def student_to_normal(t: Floats, freedom: Floats) -> Floats:
    """The normal score with about the tail of Student's `t`: a variance learned from few weeks may be too small."""
    return np.sqrt((freedom - 0.5) * np.log1p(t**2 / freedom))
