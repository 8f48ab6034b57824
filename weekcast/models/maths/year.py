"""The time of year as regression terms. Their effects are learned, so either hemisphere's season fits.

Days count from 1970. The middle of the week numbered `week` is day `7 * week`, within a day, in either calendar.
"""

import numpy as np
from numpy.typing import ArrayLike

from weekcast.models.contract import Floats

YEAR_DAYS = 365.2425
YEAR_LAGS = np.rint(YEAR_DAYS / 7 * np.arange(1, 6)).astype(np.intp)
"""How many weeks back the same week lies in each of five earlier years."""
HOLIDAY_DAYS = 7.0 * np.arange(-7, 3)
"""The middle of each week from mid-November to mid-January, in days from 1 January. Figures dip or jump then."""


def days_apart(first: ArrayLike, second: ArrayLike) -> Floats:
    """How far apart two days are within the year.

    >>> round(float(days_apart(2.0, 3 * YEAR_DAYS - 1)))
    3
    """
    return np.abs((np.subtract(first, second) + YEAR_DAYS / 2) % YEAR_DAYS - YEAR_DAYS / 2)


def season_terms(days: ArrayLike) -> Floats:
    """A sine and a cosine for each day."""
    return np.sin(np.asarray(days)[..., None] * (2 * np.pi / YEAR_DAYS) + [0, np.pi / 2])


def holiday_terms(days: ArrayLike) -> Floats:
    """For each day, its nearness to each of the `HOLIDAY_DAYS`."""
    return np.maximum(1 - days_apart(np.asarray(days)[..., None], HOLIDAY_DAYS) / 7, 0)


def new_year_terms(days: ArrayLike) -> Floats:
    """The same for only five weeks, centred on 15, 22 and 29 December and on 5 and 12 January."""
    return holiday_terms(np.asarray(days) + 3)[..., -5:]
