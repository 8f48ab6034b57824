"""Learn how early figures get revised, and correct the newest ones for it."""

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.models.outlook.shapes import Scales

AGES = tuning.REVISION_AGES


class Revisions:
    """A chain ladder for all series of a target: the usual step in logs from each age to the next.

    A figure's age counts back from its series' newest week. Each series leans on the others' steps until it has
    enough of its own. Nothing is learned until some figure has been revised, so a history loaded without its
    revisions does not teach that there are none. Arrays are by series and age.
    """

    STORED = ("steps", "heights")

    def __init__(self, series: int) -> None:
        self.steps, self.heights = np.empty((2, 0, series, AGES))
        """For each of the last releases: how it changed each figure, and how high that stood before, both in logs."""

    def observe(self, before: Floats, after: Floats, scales: Scales) -> NDArray[np.bool_]:
        """Take in a release, and tell for which series it rewrote the history. NaN is a figure not to learn from."""
        shift = _shift(scales)
        steps = np.log((after + shift) / (before + shift))
        # Late reports change the newest weeks. When the oldest all move as much, the publisher has changed its method.
        old = np.abs(steps[:, AGES // 2 :])
        rewritten = ((old > tuning.REWRITE_STEP).sum(axis=1) >= old.shape[1] - 1) & ~self._old_figures_move()
        steps[rewritten] = np.nan
        if (np.abs(steps) > 0).any() or (len(self.steps) and not np.isnan(steps).all()):
            heights = or_zero(np.log((before + shift) / (scales.usual[:, None] + shift)))
            self.steps = np.concatenate([self.steps[1 - tuning.REVISION_RELEASES :], [steps]])
            self.heights = np.concatenate([self.heights[1 - tuning.REVISION_RELEASES :], [heights]])
        return rewritten

    def forget(self, row: int) -> None:
        self.steps[:, row] = np.nan

    def only_fill_up(self) -> NDArray[np.bool_]:
        """The series whose figures have never been revised down."""
        return (self.steps < 0).sum(axis=(0, 2)) == 0

    def expected(self, published: Floats, scales: Scales) -> tuple[Floats, Floats]:
        """The final figures to expect, and the standard deviations of their logs, which is zero once settled."""
        if len(self.steps) < tuning.REVISION_LEAST_RELEASES:
            return published, np.zeros_like(published)
        usual, slopes, centres, variances = self._ladder()
        shift = _shift(scales)
        logs = np.log((published + shift) / (scales.usual[:, None] + shift))
        final = logs.copy()
        for age in range(AGES):
            final[:, : age + 1] += usual[:, age, None] + slopes[:, age, None] * (
                final[:, : age + 1] - centres[:, age, None]
            )
        figures = np.maximum(published + (published + shift) * np.expm1(np.clip(final - logs, -4, 4)), 0)
        figures = np.where(self.only_fill_up()[:, None], np.maximum(figures, published), figures)
        variance = np.cumsum(variances[:, ::-1], axis=1)[:, ::-1]
        variance += tuning.REVISION_LATER_RELEASES * variances[:, -tuning.REVISION_LAST_AGES :].mean(axis=1)[:, None]
        # However steady their share is, the cases still to come are a count, with a count's own noise.
        variance = np.maximum(variance, scales.grain[:, None] * (figures - published) / (figures + shift) ** 2)
        unsettled = np.sqrt(variance) + np.abs(final - logs) > tuning.SETTLED_ERROR
        return np.where(unsettled, figures, published), np.where(unsettled, np.sqrt(variance) + 1e-6, 0.0)

    def _ladder(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Each step as a line in the figure's height: its mean, its slope, the mean height, and the variance left."""
        known = ~np.isnan(self.steps)
        known &= known.sum(axis=0) >= tuning.REVISION_LEAST_RELEASES
        ages = np.arange(len(known))[::-1, None, None]
        slow, fast = (memory**ages for memory in tuning.REVISION_MEMORIES)
        steps = _trimmed(self.steps)
        recent = tuning.REVISION_RECENT_WEIGHT * _persistence(steps[..., 0], known[..., 0])
        weights = known * (slow + recent * fast) * np.exp(np.clip(self.heights, -3, 1) / 2)
        own = weights.sum(axis=0)
        everyone = own.sum(axis=0) + 1e-9

        def mean(values: Floats, doubt: float = tuning.REVISION_PEER_WEIGHT) -> Floats:
            totals = (weights * values).sum(axis=0)
            return (totals + doubt * totals.sum(axis=0) / everyone) / (own + doubt)

        usual, centres = mean(steps), mean(self.heights, 1e-3)
        apart = self.heights - centres
        penalty = tuning.REVISION_SLOPE_PENALTY / (own + tuning.REVISION_PEER_WEIGHT)
        slopes = mean(apart * (steps - usual)) / (mean(apart**2) + penalty)
        slopes = np.clip(slopes, -tuning.REVISION_LARGEST_SLOPE, tuning.REVISION_LARGEST_SLOPE)
        variances = mean((steps - usual - slopes * apart) ** 2) * (1 + tuning.REVISION_DOUBT / (everyone + 1))
        return usual, slopes, centres, variances

    def _old_figures_move(self) -> NDArray[np.bool_]:
        """The series that fill up so slowly that even their oldest figures change in most releases."""
        old = np.abs(self.steps[:, :, AGES // 2 :])
        return (old > tuning.REWRITE_STEP).sum(axis=(0, 2)) > (old == old).sum(axis=(0, 2)) / 2


def _shift(scales: Scales) -> Floats:
    """Smaller than the model's own, since late reports are a share of the figure even when that is low."""
    return (scales.grain + tuning.REVISION_SHIFT * scales.usual + 1e-100)[:, None]


def _persistence(steps: Floats, known: NDArray[np.bool_]) -> float:
    """From 0 to 1: whether unusually large first steps come in runs, as with a backlog, or are only noise."""
    unusual = ((steps - (steps * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known).sum(axis=1)
    correlation = unusual[1:] @ unusual[:-1] / (unusual @ unusual + 1e-300)
    return float(np.clip(correlation / tuning.REVISION_RUN_CORRELATION, 0, 1))


def _trimmed(steps: Floats) -> Floats:
    """Pull the extreme steps in, so that one corrected mistake is not taken for a habit. Missing is zero."""
    ordered, counts = np.sort(steps, axis=0), (steps == steps).sum(axis=0, keepdims=True)
    cut = 1 + counts // tuning.REVISION_TRIM_RELEASES
    low, high = (np.take_along_axis(ordered, at, 0) for at in (cut, np.maximum(counts - 1 - cut, 0)))
    return or_zero(np.clip(steps, low, high))
