"""The official figures as they stand after each release, made comparable and corrected for revisions to come."""

import copy
from collections.abc import Mapping
from typing import Self

import numpy as np

from weekcast.models import tuning
from weekcast.models.maths.scale import LogScale
from weekcast.models.periods import Periods
from weekcast.models.replay.revisions import Revisions


class KnownFigures:
    """One series' figures as a learner sees them: under one case definition, with expected revisions applied."""

    def __init__(self, periods: Periods) -> None:
        self.figures: dict[int, float] = {}
        """The best guess at each week's final figure, under the newest case definition."""
        self.unsettled: dict[int, float] = {}
        """The weeks that are still being revised, with the mean error of that guess in logs."""
        self.scale = LogScale.of(np.empty(0))
        self.definition = 0
        self._periods = periods
        self._published: dict[int, float] = {}
        self._revisions = Revisions()
        self._counted: dict[int, float] = {}
        """The published figures that set the scale."""

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.figures, twin._published, twin._counted = self.figures.copy(), self._published.copy(), self._counted.copy()
        twin._revisions = copy.copy(self._revisions)
        return twin

    def receive(self, issued: Mapping[int, float], release: int) -> list[int]:
        """Take in the figures issued during the week `release`, and return the weeks whose best guess changed."""
        issued = {week: value for week, value in issued.items() if self._periods.definition(week) == self.definition}
        if not issued:
            return []
        self._published.update(issued)
        self._counted.update((week, value) for week, value in issued.items() if not self._periods.excluded(week))
        self.scale = LogScale.of(
            np.fromiter((self._counted or self._published).values(), np.float64)[-tuning.SCALE_WEEKS :]
        )
        self._revisions.observe(self._published, release, max(self._published))
        expected = self._revisions.expected(self.scale)
        guesses = {week: self._published[week] for week in (*issued, *self.unsettled)}
        guesses.update((week, figure) for week, (figure, _) in expected.items())
        self.unsettled = {week: error for week, (_, error) in expected.items()}
        changed = sorted(week for week, figure in guesses.items() if self.figures.get(week) != figure)
        self.figures.update(guesses)
        return changed

    def redefine(self, definition: int, factor: float) -> None:
        """Carry the figures so far over to a new case definition, under which they would be `factor` times as large."""
        self.definition, self.unsettled, self._revisions = definition, {}, Revisions()
        self.figures = {week: figure * factor for week, figure in self.figures.items()}
        self._published = self.figures.copy()
        self._counted = {week: self.figures[week] for week in self._counted}
