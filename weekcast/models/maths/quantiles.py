"""The shape of errors, and how numbers are rounded for output."""

import numpy as np

from weekcast.models.contract import Floats

_UPPER_DEVIATES = [0.183, 0.370, 0.565, 0.772, 1.0, 1.260, 1.574, 1.990, 2.664, 3.325, 4.216]
DEVIATES = np.array([*(-one for one in reversed(_UPPER_DEVIATES)), 0.0, *_UPPER_DEVIATES])
"""Errors at `PROBABILITIES`, in spreads: Student's t with 7 degrees of freedom. A spread is the distance in logs
from the median to the quartile."""
MEDIAN = len(_UPPER_DEVIATES)
MEAN_ERROR = 1.26
"""The mean size of such an error, in spreads."""
DEVIATION = 1.66
"""Its standard deviation, in spreads."""


def rounded(values: Floats) -> Floats:
    """To six significant digits.

    >>> rounded(np.array([0.0, 1 / 3, 123456789.0])).tolist()
    [0.0, 0.333333, 123457000.0]
    """
    digits = np.minimum(5 - np.floor(np.log10(np.abs(values) + 1e-300)), 22)
    factors = 10.0 ** np.abs(digits)
    return np.where(digits >= 0, np.rint(values * factors) / factors, np.rint(values / factors) * factors) + 0.0
