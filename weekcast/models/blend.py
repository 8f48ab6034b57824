"""Weigh the estimates from changes and from levels by the errors that each made before the figures were known."""

import math

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.explanation import Explanation, limited
from weekcast.models.scale import LogScale
from weekcast.models.terms import DAY, FIGURE, LAGS

_MOST_WEEKS = 200
_MEMORY = 0.98
_FIRST_ODDS = 2 / 3
"""Of the estimate from levels against that from changes, while they have done equally well."""
_DOUBT_WEEKS = 10
"""Both start with this many weeks of equal errors."""


class Blend:
    """The two estimates of each recent week, as they were first made."""

    def __init__(self) -> None:
        self._rows = np.empty((0, 3))

    def record(self, day: float, changes: Explanation, levels: Explanation) -> None:
        """Keep a week's estimates, unless it or a later week already has some."""
        if not len(self._rows) or day > self._rows[-1, 0]:
            self._rows = np.concatenate([self._rows[1 - _MOST_WEEKS :], [[day, changes.value, levels.value]]])

    def of(self, weeks: Floats, scale: LogScale, changes: Explanation, levels: Explanation) -> Explanation:
        """The estimate of the last of `weeks`, of which the others have been learned."""
        share = self._share_of_levels(weeks[:-1], scale)
        latest, first, second = scale.level(np.array([weeks[-1, LAGS][0], changes.value, levels.value]))
        second = first + math.tanh(second - first)  # Far apart, the levels are the likelier to have gone astray.
        # What the changes hold back for want of confidence goes to the levels, not to the newest figure.
        kept, given = 1 - share, 1 - (1 - share) * changes.confidence
        value = float(scale.figure(latest + kept * (first - latest) + given * (second - latest)))
        effects = {name: kept * own + given * levels.effects.get(name, 0.0) for name, own in changes.effects.items()}
        return Explanation(value, effects)

    def _share_of_levels(self, learned: Floats, scale: LogScale) -> float:
        _, estimated, reported = np.intersect1d(self._rows[:, 0], learned[:, DAY], True, return_indices=True)
        figures = scale.level(learned[reported, FIGURE])
        weights = _MEMORY ** np.arange(len(figures))[::-1]
        errors = (weights * np.exp(figures)) @ limited(scale.level(self._rows[estimated, 1:]) - figures[:, None]) ** 2
        of_changes, of_levels = errors + errors.mean() * _DOUBT_WEEKS / max(weights.sum(), 1) + 1e-12
        return float(1 - 1 / (1 + _FIRST_ODDS * (of_changes / of_levels) ** 2))
