"""The time of year as regression terms. Their effects are learned, so either hemisphere's season fits."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

YEAR_DAYS = 365.2425


def middle_day(calendar: Calendar, week: int) -> float:
    """The week's fourth day, in days since 1970."""
    return calendar.start(week) / DAY_SECONDS + 3


def days_apart(first: float | Floats, second: float | Floats) -> Floats:
    """How far apart two days are within the year.

    >>> round(float(days_apart(2.0, 3 * YEAR_DAYS - 1)))
    3
    """
    return np.abs((np.subtract(first, second) + YEAR_DAYS / 2) % YEAR_DAYS - YEAR_DAYS / 2)


def season_terms(days: Floats) -> Floats:
    """A sine and a cosine for each day."""
    return np.sin(days[:, None] * (2 * np.pi / YEAR_DAYS) + [0, np.pi / 2])


def holiday_terms(days: Floats) -> Floats:
    """For each day, its nearness to each of the four weeks around New Year, when figures dip or jump."""
    return np.maximum(1 - days_apart(days[:, None], np.array(tuning.HOLIDAY_DAYS)) / 7, 0)
