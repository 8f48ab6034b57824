"""How many weeks each series' newest figure has been filling up."""

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.outlook.outlook import NEVER, Weeks

Mask = NDArray[np.bool_]


class Ages:
    """A figure has age 0 when it is as fresh as its series' figures ever are, and grows older with each later release.

    So the newest figure need not have age 0: it may have come late, or no newer week may have a case yet. Times are
    in weeks, and arrays by series.
    """

    STORED = ("newest", "issued", "lag")

    def __init__(self, series: int) -> None:
        self.newest = np.zeros(series, dtype=np.int64)
        """The age of the newest figure."""
        self.issued = np.full(series, float(NEVER))
        """The time up to which the figures hold what has been reported."""
        self.lag = np.zeros(series)
        """The time from the start of a week until its figure has age 0. It follows the usual weekday of issue."""

    def move_on(self, issued: Floats, anchor: Weeks, moved: Mask, unlearned: Mask) -> Weeks:
        """Take in a release, with NaN for the series not in it. For those that `moved`, it brings a new week.

        While nothing has been learned about a series' ages, each new week has age 0. Returns by how much the ages of
        the past have to be raised, where a figure came sooner than ever.
        """
        self.issued = np.fmax(self.issued, issued)
        lag = np.where(moved & unlearned, self.issued - anchor, self.lag)
        late = self.issued - anchor - lag
        # A new week that comes some days early or late is the usual release all the same.
        ages = np.where(moved & (np.abs(late) < tuning.LONGEST_SLIP), 0, np.rint(late)).astype(np.int64)
        ages = np.where(moved, ages, np.where(issued == issued, np.maximum(ages, self.newest), self.newest))
        lag += np.minimum(ages, 0)
        raised = np.rint(self.lag - lag).astype(np.int64)
        self.newest, self.lag = np.maximum(ages, 0), lag + moved * tuning.LAG_PACE * (late - ages)
        return raised


def by_age(values: Floats, first_age: Weeks) -> Floats:
    """Rows that start at `first_age`, moved to start at age 0. What is not known is NaN.

    >>> by_age(np.array([[5.0, 6.0, 7.0]]), np.array([1])).tolist()
    [[nan, 5.0, 6.0]]
    """
    if not first_age.any():
        return values
    places = np.arange(values.shape[-1]) - first_age[:, None]
    found = values[..., np.arange(len(places))[:, None], np.clip(places, 0, values.shape[-1] - 1)]
    return np.where((places >= 0) & (places < values.shape[-1]), found, np.nan)
