"""The course that each series is expected to take, from a quarter of a year back to a year ahead."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import filled_back, or_zero
from weekcast.models.maths.quantiles import DEVIATES, DEVIATION, MEDIAN, rounded
from weekcast.models.outlook.prior import STEPS
from weekcast.models.replay import totals
from weekcast.models.replay.revisions import AGES
from weekcast.models.replay.run import Run

WEEKS_BACK, HORIZONS = 12, 4
NOW = WEEKS_BACK
"""The column of the newest closed week."""
NEAR = slice(0, NOW + HORIZONS + 1)
"""The columns that get estimates. Later ones serve only to find the peak."""
OFFSETS = np.arange(-WEEKS_BACK, 53)


class Paths:
    """Arrays are by series and week. A figure is its median times e to an error, after adding the series' shift."""

    def __init__(self, run: Run) -> None:
        known, outlook = run.known, run.outlook
        self.weeks = run.week + OFFSETS
        self.steps = self.weeks - outlook.anchor[:, None]
        """Weeks since the newest figure."""
        self.shift, self.grain = outlook.shift[:, None], outlook.grain[:, None]
        self.medians, self.spreads = outlook.path(self.steps)
        """The spreads are those below the medians, and those above."""
        rows, ages = np.arange(len(self.steps))[:, None], np.clip(-self.steps, 0, AGES - 1)
        published, past = known.at(np.broadcast_to(self.weeks, self.steps.shape)), self.steps <= 0
        deviations = known.deviations[rows, ages] * (self.steps > -AGES) * (published == published)
        self.medians = or_zero(
            filled_back(np.where(past, np.where(deviations > 0, known.best[rows, ages], published), self.medians))
        )
        self.spreads = np.where(past, deviations / DEVIATION, self.spreads)
        self.surprises = known.surprises[rows, ages] * past
        """The standard deviations of rare late revisions, which matter only to the peak."""
        self.only_fill_up = known.revisions.only_fill_up()[:, None]
        self.floors = or_zero(published) * self.only_fill_up
        """Where figures only ever fill up, the cases already reported."""
        self._sums = run.sums

    def move(self, row: int, column: int, figure: float, spreads: Floats | None = None) -> None:
        """Give one week another median, and perhaps other spreads. The weeks without a figure around it follow."""
        steps, shift = self.steps[row], self.shift[row]
        gap = max(int(steps[column]), 1)
        reach = np.clip(steps / gap, 0, 1) * np.clip(1 - (steps - gap - HORIZONS) / STEPS, 0, 1)
        reach[column] = 1
        change = np.log((figure + shift) / (self.medians[row, column] + shift))
        self.medians[row] = np.maximum(self.medians[row] + (self.medians[row] + shift) * np.expm1(reach * change), 0)
        self.medians[row, column] = figure
        if spreads is not None:
            own, before = self.spreads[:, row], self.spreads[:, row, column, None].copy()
            ratio = spreads[:, None] / before
            # What is known better about this week is known better about later ones, but their own surprises remain.
            later = np.sqrt(spreads[:, None] ** 2 + np.maximum(own**2 - before**2, 0) * np.minimum(ratio, 1) ** 0.5)
            self.spreads[:, row] = np.where(steps >= gap, later, np.where(steps > 0, own * ratio, own))

    def add_up(self, columns: slice) -> None:
        """Make wholes the sum of their parts. Parts err together, so a variance grows only as its median does."""
        if self._sums:
            medians = self.medians[:, columns]
            variances = (medians + self.shift / 100) * self.spreads[:, :, columns].mean(axis=0) ** 2
            self.medians[:, columns] = totals.reconciled(self._sums, medians, variances)
        np.maximum(self.medians, self.floors, out=self.medians)

    def drawn(self, columns: slice | int, errors: Floats) -> Floats:
        """The figures that these errors, in spreads, would give. They run along a new last axis. Counts stay whole."""
        median, floor, (below, above) = (one[..., columns, None] for one in (self.medians, self.floors, self.spreads))
        shape = (-1,) + (1,) * (median.ndim - 1)
        changes = np.clip(np.where(errors < 0, below, above) * errors, -tuning.WIDEST_QUANTILE, tuning.WIDEST_QUANTILE)
        figures = np.maximum(median + (median + self.shift.reshape(shape)) * np.expm1(changes), floor)
        grain = self.grain.reshape(shape)  # A rate cannot lie between zero and that of one case either.
        return np.where(grain == 1, np.rint(figures), figures * (figures >= grain / 2))

    def quantiles(self, columns: slice) -> Floats:
        """By series, week and probability."""
        quantiles = self.drawn(columns, DEVIATES)
        if self._sums:  # Small counts that are rounded one by one would not add up, so their medians keep decimals.
            rows = sorted({row for one in self._sums for row in one})
            exact = self.medians[rows, columns, None]
            median = np.where(exact < tuning.SUM_EXACT_BELOW, exact, quantiles[rows, :, MEDIAN, None])
            bounded = np.where(DEVIATES < 0, np.minimum(quantiles[rows], median), np.maximum(quantiles[rows], median))
            quantiles[rows] = np.where(DEVIATES == 0, median, bounded)
        return rounded(quantiles)
