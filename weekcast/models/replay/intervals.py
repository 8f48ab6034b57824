"""A model's own record of estimates and outcomes, and the intervals that follow from it."""

from dataclasses import dataclass

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale
from weekcast.schemas.outputs import PROBABILITIES

WEEK, ESTIMATE, ANCHOR, GAP, SPREAD, FIGURE = range(6)
_MOST_WEEKS = 416

_FIRST_SPREAD = 0.4
"""The mean error in level that is assumed for a gap of two weeks, before any has been seen."""
_GAP_POWER = 0.7
_LONGEST_GAP = 8
_LEVEL_WIDTH = 0.6
_MEMORIES = (0.98, 0.8)
_LARGEST_SURPRISE = 6.0
"""In mean errors. The first cases after months of zeros are far more, which says nothing about noisier times."""

_OFFSETS = np.array(PROBABILITIES) - 0.5
_ASSUMED = (np.arange(200) + 0.5) / 200
_ASSUMED_ERRORS = 0.85 * 3.5 * ((1 - _ASSUMED) ** (-1 / 9) - 1) + 0.62 * np.sqrt(-np.log(1 - _ASSUMED**2))
_ASSUMED_ERRORS /= _ASSUMED_ERRORS.mean()
"""Sizes of errors with a mean of one and tails a little heavier than the normal's."""
_ASSUMED_WEEKS = 15


@dataclass(frozen=True)
class Spread:
    """How errors are distributed around one estimate, in level."""

    mean_error: float
    shape: Floats
    """The errors at `PROBABILITIES`, if their mean size were one."""

    def quantiles(self, scale: LogScale, estimate: float) -> Floats:
        return scale.figure(scale.level(estimate) + np.clip(self.mean_error * self.shape, -5, 5))


class Track:
    """A row for each of the last weeks: the estimate made as it closed, and its figure once that is known."""

    def __init__(self) -> None:
        self.rows = np.empty((0, 6))

    def add(self, week: int, estimate: float, anchor: float, gap: int, spread: float) -> None:
        """Add the newest week, or replace it."""
        earlier = self.rows[self.rows[:, WEEK] < week]
        self.rows = np.concatenate([earlier[1 - _MOST_WEEKS :], [[week, estimate, anchor, gap, spread, np.nan]]])

    def observe(self, week: int, figure: float) -> None:
        self.rows[self.rows[:, WEEK] == week, FIGURE] = figure

    def rescale(self, factor: float) -> None:
        self.rows[:, [ESTIMATE, ANCHOR, FIGURE]] *= factor

    def estimate(self, week: int) -> float | None:
        found = self.rows[self.rows[:, WEEK] == week, ESTIMATE]
        return float(found[0]) if len(found) else None

    def spread(self, scale: LogScale, estimate: float, gap: int) -> Spread:
        """Normalised conformal prediction.

        The size comes from recent errors at similar levels. The shape comes from how earlier errors compared with the
        size expected of them, so a size that is always too small or too large is put right.
        """
        rows = self.rows[~np.isnan(self.rows[:, FIGURE])]
        levels = scale.level(rows[:, ESTIMATE])
        errors = np.abs(scale.level(rows[:, FIGURE]) - levels)
        size = typical_error(errors / gap_factor(rows[:, GAP]), levels - scale.level(estimate), _FIRST_SPREAD)
        ratios = np.concatenate([np.minimum(errors / rows[:, SPREAD], _LARGEST_SURPRISE), _ASSUMED_ERRORS])
        weights = np.concatenate(
            [0.99 ** np.arange(len(rows))[::-1], np.full(len(_ASSUMED), _ASSUMED_WEEKS / len(_ASSUMED))]
        )
        order = np.argsort(ratios, kind="stable")
        shares = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
        shape = np.sign(_OFFSETS) * np.interp(2 * np.abs(_OFFSETS), shares, ratios[order])
        return Spread(size * float(gap_factor(gap)), shape)


def gap_factor(gap: float | Floats) -> Floats:
    """How errors grow with the weeks since the newest figure, against a gap of two."""
    return ((np.clip(gap, 1, _LONGEST_GAP) + 2) / 4) ** _GAP_POWER


def typical_error(errors: Floats, levels_apart: Floats, assumed: float) -> float:
    """The mean of errors given oldest first, weighted towards similar levels and recent weeks."""
    ages = np.arange(len(errors))[::-1]
    slow, fast = (memory**ages for memory in _MEMORIES)
    weights = (slow + fast) * (0.1 + np.exp(-((levels_apart / _LEVEL_WIDTH) ** 2) / 2))
    doubt = 3 * 0.95 ** len(errors)
    return max(float((weights @ np.minimum(errors, 3.0) + doubt * assumed) / (weights.sum() + doubt)), 1e-3)
