"""A model's own record of estimates and outcomes, and the intervals that follow from it."""

from dataclasses import dataclass

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale
from weekcast.schemas.outputs import PROBABILITIES

WEEK, ESTIMATE, ANCHOR, GAP, SPREAD, FIGURE = range(6)
"""The columns of a track. `ANCHOR` is the newest figure then, `GAP` its age, and `SPREAD` the mean error expected."""


_OFFSETS = np.array(PROBABILITIES) - 0.5
_ASSUMED = (np.arange(200) + 0.5) / 200
_ASSUMED_ERRORS = tuning.ASSUMED_TAIL_SCALE * (
    (1 - _ASSUMED) ** (-1 / tuning.ASSUMED_TAIL_INDEX) - 1
) + tuning.ASSUMED_CORE_SCALE * np.sqrt(-np.log(1 - _ASSUMED**2))
_ASSUMED_ERRORS /= _ASSUMED_ERRORS.mean()
"""Sizes of errors with a mean of one and tails a little heavier than the normal's."""


@dataclass(frozen=True)
class Spread:
    """How errors are distributed around one estimate, in logs."""

    mean_error: float
    shape: Floats
    """The errors at `PROBABILITIES`, if their mean size were one."""

    def quantiles(self, scale: LogScale, estimate: float) -> Floats:
        return scale.figure(
            scale.log(estimate) + np.clip(self.mean_error * self.shape, -tuning.WIDEST_QUANTILE, tuning.WIDEST_QUANTILE)
        )


class Track:
    """A row for each of the last weeks: the estimate made as it closed, and its figure once that is known."""

    def __init__(self) -> None:
        self.rows = np.empty((0, 6))

    def add(self, week: int, estimate: float, anchor: float, gap: int, spread: float) -> None:
        """Add the newest week, or replace it."""
        earlier = self.rows[self.rows[:, WEEK] < week]
        self.rows = np.concatenate([earlier[1 - tuning.TRACK_WEEKS :], [[week, estimate, anchor, gap, spread, np.nan]]])

    def observe(self, week: int, figure: float) -> None:
        self.rows[self.rows[:, WEEK] == week, FIGURE] = figure

    def rescale(self, factor: float) -> None:
        self.rows[:, [ESTIMATE, ANCHOR, FIGURE]] *= factor

    def estimate(self, week: int) -> float | None:
        found = self.rows[self.rows[:, WEEK] == week, ESTIMATE]
        return float(found[0]) if len(found) else None

    def spread(self, scale: LogScale, estimate: float, gap: int) -> Spread:
        """The errors to expect of an estimate made `gap` weeks after the newest figure.

        This is normalised conformal prediction. The size comes from recent errors at similar estimates. The shape
        comes from how earlier errors compared with the size expected of them, so a size that is always too small or
        too large is put right.
        """
        rows = self.rows[~np.isnan(self.rows[:, FIGURE])]
        logs = scale.log(rows[:, ESTIMATE])
        errors = np.abs(scale.log(rows[:, FIGURE]) - logs)
        size = typical_error(errors / gap_factor(rows[:, GAP]), logs - scale.log(estimate), tuning.FIRST_ERROR)
        ratios = np.concatenate([np.minimum(errors / rows[:, SPREAD], tuning.LARGEST_SURPRISE), _ASSUMED_ERRORS])
        weights = np.concatenate(
            [
                tuning.SHAPE_MEMORY ** np.arange(len(rows))[::-1],
                np.full(len(_ASSUMED), tuning.ASSUMED_SHAPE_WEEKS / len(_ASSUMED)),
            ]
        )
        order = np.argsort(ratios, kind="stable")
        shares = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
        shape = np.sign(_OFFSETS) * np.interp(2 * np.abs(_OFFSETS), shares, ratios[order])
        return Spread(size * float(gap_factor(gap)), shape)


def gap_factor(gap: float | Floats) -> Floats:
    """How errors grow with the weeks since the newest figure, against a gap of two."""
    return (
        (np.clip(gap, 1, tuning.LONGEST_GAP_WEEKS) + tuning.GAP_OFFSET_WEEKS) / (2 + tuning.GAP_OFFSET_WEEKS)
    ) ** tuning.GAP_POWER


def typical_error(errors: Floats, logs_apart: Floats, assumed: float) -> float:
    """The mean of errors given oldest first, weighted towards similar estimates and recent weeks."""
    ages = np.arange(len(errors))[::-1]
    slow, fast = (memory**ages for memory in tuning.ERROR_MEMORIES)
    weights = (slow + fast) * (
        tuning.DISSIMILAR_ERROR_WEIGHT + np.exp(-((logs_apart / tuning.SIMILAR_ERROR_WIDTH) ** 2) / 2)
    )
    doubt = tuning.FIRST_ERROR_WEIGHT * tuning.FIRST_ERROR_MEMORY ** len(errors)
    return max(
        float((weights @ np.minimum(errors, tuning.LARGEST_ERROR) + doubt * assumed) / (weights.sum() + doubt)),
        tuning.LEAST_ERROR,
    )
