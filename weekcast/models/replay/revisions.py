"""Learn how early figures get revised, and correct the newest ones for it."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.models.outlook.outlook import Weeks
from weekcast.models.outlook.shapes import Scales
from weekcast.models.replay.ages import Mask, by_age
from weekcast.models.replay.ladder import Ladder

AGES = tuning.REVISION_AGES


class Revisions:
    """The steps in logs that the figures of all series of a target took in the last releases.

    Each series leans on the others' steps until it has enough of its own. Nothing is learned until some figure has
    been revised, so a history loaded without its revisions does not teach that there are none.
    """

    STORED = ("steps", "heights", "spans", "cases", "since_rewrite", "since_fall")

    def __init__(self, series: int) -> None:
        self.steps, self.heights = np.empty((2, 0, series, AGES))
        """By release, series and age: how a figure changed, and how high it stood before, both in logs."""
        self.spans = np.empty((0, series))
        """By release and series: how many weeks older the figures had grown."""
        self.cases = np.empty((0, series))
        """By release and series: what one case added to the log of a figure of height zero."""
        self.since_rewrite, self.since_fall = np.full((2, series), tuning.REVISION_RELEASES)
        """How many releases ago each series' history was rewritten, and one of its figures was revised down."""

    @property
    def rewritten(self) -> Mask:
        return np.equal(self.since_rewrite, 0)

    def observe(self, before: Floats, after: Floats, spans: Weeks, fell: Mask, scales: Scales) -> None:
        """Take in figures by the age that they had before a release. NaN is a figure not to learn from.

        By series, `spans` are the weeks by which they grew older, and `fell` whether one was revised down.
        """
        shift = _shift(scales)
        steps = np.log((after + shift) / (before + shift))
        # Late reports change the newest weeks. When the oldest all move as much, the publisher has changed its method.
        old, counted = np.abs(steps[:, AGES // 2 :]), (before[:, AGES // 2 :] > 0).sum(axis=1)
        moved = (old > tuning.REWRITE_STEP).sum(axis=1) >= np.maximum(counted - 1, tuning.REWRITE_LEAST_WEEKS)
        # Two such releases in a row are a habit.
        self.since_rewrite = np.where(moved & ~self.rewritten & ~self._old_figures_move(), 0, self.since_rewrite + 1)
        self.since_fall = np.where(fell & ~self.rewritten, 0, self.since_fall + (spans > 0))
        steps[self.rewritten | (spans < 1) | (spans > tuning.REVISION_LONGEST_PAUSE)] = np.nan
        if (np.abs(steps) > 0).any() or (len(self.steps) and not np.isnan(steps).all()):
            heights = or_zero(np.log((before + shift) / (scales.usual[:, None] + shift)))
            kept = slice(1 - tuning.REVISION_RELEASES, None)
            self.steps = np.concatenate([self.steps[kept], [steps]])
            self.heights = np.concatenate([self.heights[kept], [heights]])
            self.cases = np.concatenate([self.cases[kept], [_case(scales)]])
            self.spans = np.concatenate([self.spans[kept], [spans * (steps == steps).any(axis=1)]])

    def forget(self, row: int) -> None:
        self.steps[:, row], self.spans[:, row], self.since_fall[row] = np.nan, 0, tuning.REVISION_RELEASES

    def raise_ages(self, weeks: Weeks) -> None:
        """Count each series' steps as those of figures that were this much older."""
        if weeks.any():
            self.steps, self.heights = by_age(self.steps, weeks), or_zero(by_age(self.heights, weeks))

    def unlearned(self) -> Mask:
        """The series that have no steps yet."""
        return np.equal(self.spans.sum(axis=0), 0)

    def only_fill_up(self) -> Mask:
        """The series whose figures have not been revised down in the releases that are remembered."""
        return np.greater_equal(self.since_fall, tuning.REVISION_RELEASES)

    def expected(self, published: Floats, ages: Weeks, soon: Floats, scales: Scales) -> tuple[Floats, ...]:
        """The final figures to expect, the standard deviations of their logs, and `Ladder.surprises`.

        The figures will have these `ages` once they have grown by `soon`, in logs, in the rest of the week's issues.
        A settled figure has a deviation of zero.
        """
        if not len(self.steps):
            return published, np.zeros_like(published), np.zeros_like(published)
        shift, usual, case = _shift(scales), scales.usual[:, None], _case(scales)
        logs = np.log((published + shift) / (usual + shift))
        ladder = Ladder.fitted(self.steps, self.heights, self.spans, self.cases)
        final, variance = ladder.climb(np.log((published * np.exp(soon) + shift) / (usual + shift)), ages, case)
        variance += (tuning.WEEKDAY_DOUBT * soon) ** 2 + np.abs(np.expm1(-soon)) * case[:, None] * np.exp(-logs)
        figures = np.maximum(published + (published + shift) * np.expm1(np.clip(final - logs, -4, 4)), 0)
        figures = np.where(self.only_fill_up()[:, None], np.maximum(figures, published), figures)
        # However steady their share is, the cases still to come are a count, with a count's own noise.
        variance = np.maximum(variance, scales.grain[:, None] * (figures - published) / (figures + shift) ** 2)
        unsettled = np.sqrt(variance) + np.abs(final - logs) > tuning.SETTLED_ERROR
        deviations = np.where(unsettled, np.sqrt(variance) + 1e-6, 0.0)
        return np.where(unsettled, figures, published), deviations, ladder.surprises(ages)

    def _old_figures_move(self) -> Mask:
        """The series that fill up so slowly that even their oldest figures change in most releases."""
        old = np.abs(self.steps[:, :, AGES // 2 :])
        return (old > tuning.REWRITE_STEP).sum(axis=(0, 2)) > (old == old).sum(axis=(0, 2)) / 2


def _case(scales: Scales) -> Floats:
    return scales.grain / (scales.usual + _shift(scales)[:, 0])


def _shift(scales: Scales) -> Floats:
    """Smaller than the model's own, since late reports are a share of the figure even when that is low."""
    return (scales.grain + tuning.REVISION_SHIFT * scales.usual + 1e-100)[:, None]
