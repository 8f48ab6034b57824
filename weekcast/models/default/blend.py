"""Weigh two estimates by the errors that each made before the figures were known."""

import math

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.explanation import Explanation, limited
from weekcast.models.default.terms import DAY, FIGURE, LAGS
from weekcast.models.maths.scale import LogScale


class Blend:
    """Mixes a main estimate with another. It keeps both as first made each week, to see which errs less.

    `odds` are those of the other against the main one, while they have done equally well. However far the other lies
    from the main one, it counts as at most `reach` away, in logs, since a distant one is likely to be wrong.
    """

    def __init__(self, odds: float, reach: float) -> None:
        self._odds = odds
        self._reach = reach
        self._rows = np.empty((0, 3))

    def record(self, day: float, main: Explanation, other: Explanation) -> None:
        """Keep a week's estimates, unless it or a later week already has some."""
        if not len(self._rows) or day > self._rows[-1, 0]:
            self._rows = np.concatenate([self._rows[1 - tuning.BLEND_WEEKS :], [[day, main.value, other.value]]])

    def of(self, weeks: Floats, scale: LogScale, main: Explanation, other: Explanation) -> Explanation:
        """The estimate of the last of `weeks`, of which the others have been learned."""
        share = self._share_of_other(weeks[:-1], scale)
        latest, first, second = scale.log(np.array([weeks[-1, LAGS][0], main.value, other.value]))
        second = first + self._reach * math.tanh((second - first) / self._reach)
        # An unsure main estimate was shrunk towards the newest figure. The weight that it lost goes to the other.
        kept, given = 1 - share, 1 - (1 - share) * main.confidence
        value = float(scale.figure(latest + kept * (first - latest) + given * (second - latest)))
        effects = {name: kept * own + given * other.effects.get(name, 0.0) for name, own in main.effects.items()}
        return Explanation(value, effects)

    def _share_of_other(self, learned: Floats, scale: LogScale) -> float:
        _, estimated, published = np.intersect1d(self._rows[:, 0], learned[:, DAY], True, return_indices=True)
        figures = scale.log(learned[published, FIGURE])
        weights = tuning.BLEND_MEMORY ** np.arange(len(figures))[::-1]
        errors = (weights * np.exp(figures)) @ limited(scale.log(self._rows[estimated, 1:]) - figures[:, None]) ** 2
        of_main, of_other = errors + errors.mean() * tuning.BLEND_DOUBT_WEEKS / max(weights.sum(), 1) + 1e-12
        return float(1 - 1 / (1 + self._odds * (of_main / of_other) ** tuning.BLEND_PREFERENCE))
