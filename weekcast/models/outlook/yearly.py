"""What is usual at each time of year. It takes over where the newest figure is too old to say anything."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.models.maths.year import YEAR_LAGS
from weekcast.models.outlook.shapes import WINDOW_WEEKS

YEAR_WEEKS = 52

_STEPS = np.arange(1, YEAR_WEEKS + 1)
_PLACES = WINDOW_WEEKS - 1 + _STEPS - YEAR_LAGS[:, None]
_APART = np.abs((_STEPS[:, None] - _STEPS + 26) % YEAR_WEEKS - 26)
_NEAR = np.exp(-_APART / tuning.YEARLY_WIDTH_WEEKS)
_NEAR /= _NEAR[0].sum()
_QUARTER = np.exp(-((_APART / 8) ** 2))


def usual_year(logs: Floats) -> Floats:
    """For each series and each of the next 52 weeks: the mean log in earlier years, and its standard deviation.

    Weeks that never have a figure take after the nearest that do, and are as uncertain as having no earlier year.
    """
    years = logs[:, _PLACES]
    known, values = years == years, or_zero(years)
    count, total, squares = np.stack([known, values, values**2]).sum(axis=2) @ _NEAR
    mean = total / (count + 1e-300)
    variance = (np.maximum(squares - total * mean, 0) + tuning.YEARLY_ASSUMED_DEVIATION**2) / (count + 1)
    return np.stack([mean, np.sqrt(variance * (1 + 2 / (count + 1)))])


def quietest_step(mean_logs: Floats) -> Floats:
    """How many weeks after the anchor the middle of the quietest quarter comes."""
    return _STEPS[np.argmin(np.round(np.exp(mean_logs) @ _QUARTER, 9), axis=-1)].astype(float)
