"""Learn how early figures get revised, and correct the newest ones for it."""

from collections.abc import Mapping

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale

AGES = 13
"""A figure is followed through this many weekly releases."""
_RELEASES = 52
_MEMORY = 0.96
_LEAST_RELEASES = 3
_SLOPE_PENALTY = 1.0
_LATER_RELEASES = 8
"""Figures still moving at the last ages are taken to go on so for this many more."""


class Revisions:
    """A chain ladder: the usual step in level from each age to the next, as a line in the figure's level.

    A figure's age counts from the newest week in a release. Nothing is learned until some figure has been revised, so
    a history loaded without its revisions does not teach that there are none.
    """

    def __init__(self) -> None:
        self._release = 0
        self._newest = 0
        self._published = np.full(AGES, np.nan)
        """The last release, by age."""
        self._steps = np.empty((0, 2, AGES))
        """By release: each age's figure in the release before, and the same week's figure in this one."""

    def observe(self, figures: Mapping[int, float], release: int, newest: int) -> None:
        """Take in all figures as they stand after the release of week `release`."""
        revised = np.array([figures.get(self._newest - age, np.nan) for age in range(AGES)])
        follows = release <= self._release + 2 and newest > self._newest
        if follows and (len(self._steps) or (np.abs(revised - self._published) > 0).any()):
            self._steps = np.concatenate([self._steps[1 - _RELEASES :], [[self._published, revised]]])
        self._release, self._newest = release, newest
        self._published = np.array([figures.get(newest - age, np.nan) for age in range(AGES)])

    def expected(self, scale: LogScale) -> dict[int, tuple[float, float]]:
        """For each week that is still being revised: its expected final figure, and the mean error of that in level."""
        if len(self._steps) < _LEAST_RELEASES:
            return {}
        before, after = scale.level(self._steps).transpose(1, 0, 2)
        known = ~np.isnan(after - before)
        weights = known * _MEMORY ** np.arange(len(known))[::-1, None] * (known.sum(axis=0) >= _LEAST_RELEASES)
        before, steps = np.where(known, before, 0.0), _trimmed(after - before)
        total = weights.sum(axis=0) + 1e-9
        centre, usual = (weights * before).sum(axis=0) / total, (weights * steps).sum(axis=0) / total
        apart = before - centre
        slopes = (weights * apart * (steps - usual)).sum(axis=0) / ((weights * apart**2).sum(axis=0) + _SLOPE_PENALTY)
        slopes = np.clip(slopes, -0.5, 0.5)
        variances = (weights * (steps - usual - slopes * apart) ** 2).sum(axis=0) / total
        variances *= 1 + 8 / (total + 1)  # Trimming and fitting hide part of the spread, most of all in few releases.
        levels, variance = scale.level(self._published), np.zeros(AGES)
        for age in range(AGES):
            levels[: age + 1] += usual[age] + slopes[age] * (levels[: age + 1] - centre[age])
            variance[: age + 1] = variance[: age + 1] * (1 + slopes[age]) ** 2 + variances[age]
        variance += _LATER_RELEASES * variances[-4:].mean()
        figures, errors = scale.figure(levels).tolist(), np.sqrt(variance * 2 / np.pi) + 1e-9
        unsettled = np.flatnonzero(~np.isnan(levels) & (errors + np.abs(levels - scale.level(self._published)) > 0.005))
        return {self._newest - age: (figures[age], float(errors[age])) for age in unsettled.tolist()}


def _trimmed(steps: Floats) -> Floats:
    """Pull each age's extreme steps in, so that one corrected mistake is not taken for a habit. Missing is zero."""
    ordered, counts = np.sort(steps, axis=0), (~np.isnan(steps)).sum(axis=0)
    cut, ages = 1 + counts // 30, np.arange(AGES)
    return np.nan_to_num(np.clip(steps, ordered[cut, ages], ordered[np.maximum(counts - 1 - cut, 0), ages]))
