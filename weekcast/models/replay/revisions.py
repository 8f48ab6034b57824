"""Learn how early figures get revised, and correct the newest ones for it."""

from collections.abc import Mapping

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale


class Revisions:
    """Learns how much a figure usually changes from one release to the next, as actuaries' chain ladder does.

    A figure's age is its weeks before the newest week in a release. For each age, the step in logs is fitted as a
    straight line in the figure's log. Nothing is learned until some figure has been revised, so a history loaded
    without its revisions does not teach that there are none.
    """

    def __init__(self) -> None:
        self._release = 0
        self._newest = 0
        self._published = np.full(tuning.REVISION_AGES, np.nan)
        """The last release, by age."""
        self._steps = np.empty((0, 2, tuning.REVISION_AGES))
        """By release: each age's figure in the release before, and the same week's figure in this one."""

    def observe(self, figures: Mapping[int, float], release: int, newest: int) -> None:
        """Take in all figures as they stand after the release of week `release`."""
        revised = np.array([figures.get(self._newest - age, np.nan) for age in range(tuning.REVISION_AGES)])
        follows = release <= self._release + tuning.REVISION_LONGEST_PAUSE and newest > self._newest
        if follows and (len(self._steps) or (np.abs(revised - self._published) > 0).any()):
            self._steps = np.concatenate([self._steps[1 - tuning.REVISION_RELEASES :], [[self._published, revised]]])
        self._release, self._newest = release, newest
        self._published = np.array([figures.get(newest - age, np.nan) for age in range(tuning.REVISION_AGES)])

    def expected(self, scale: LogScale) -> dict[int, tuple[float, float]]:
        """For each week that is still being revised: its expected final figure, and the mean error of that in logs."""
        if len(self._steps) < tuning.REVISION_LEAST_RELEASES:
            return {}
        before, after = scale.log(self._steps).transpose(1, 0, 2)
        known = ~np.isnan(after - before)
        weights = (
            known
            * tuning.REVISION_MEMORY ** np.arange(len(known))[::-1, None]
            * (known.sum(axis=0) >= tuning.REVISION_LEAST_RELEASES)
        )
        before, steps = np.where(known, before, 0.0), _trimmed(after - before)
        total = weights.sum(axis=0) + 1e-9
        centre, usual = (weights * before).sum(axis=0) / total, (weights * steps).sum(axis=0) / total
        apart = before - centre
        slopes = (weights * apart * (steps - usual)).sum(axis=0) / (
            (weights * apart**2).sum(axis=0) + tuning.REVISION_SLOPE_PENALTY
        )
        slopes = np.clip(slopes, -tuning.REVISION_LARGEST_SLOPE, tuning.REVISION_LARGEST_SLOPE)
        variances = (weights * (steps - usual - slopes * apart) ** 2).sum(axis=0) / total
        variances *= 1 + tuning.REVISION_DOUBT / (total + 1)
        logs, variance = scale.log(self._published), np.zeros(tuning.REVISION_AGES)
        for age in range(tuning.REVISION_AGES):
            logs[: age + 1] += usual[age] + slopes[age] * (logs[: age + 1] - centre[age])
            variance[: age + 1] = variance[: age + 1] * (1 + slopes[age]) ** 2 + variances[age]
        variance += tuning.REVISION_LATER_RELEASES * variances[-tuning.REVISION_LAST_AGES :].mean()
        figures, errors = scale.figure(logs).tolist(), np.sqrt(variance * 2 / np.pi) + 1e-9
        unsettled = np.flatnonzero(
            ~np.isnan(logs) & (errors + np.abs(logs - scale.log(self._published)) > tuning.SETTLED_ERROR)
        )
        return {self._newest - age: (figures[age], float(errors[age])) for age in unsettled.tolist()}


def _trimmed(steps: Floats) -> Floats:
    """Pull each age's extreme steps in, so that one corrected mistake is not taken for a habit. Missing is zero."""
    ordered, counts = np.sort(steps, axis=0), (~np.isnan(steps)).sum(axis=0)
    cut, ages = 1 + counts // tuning.REVISION_TRIM_RELEASES, np.arange(tuning.REVISION_AGES)
    return np.nan_to_num(np.clip(steps, ordered[cut, ages], ordered[np.maximum(counts - 1 - cut, 0), ages]))
