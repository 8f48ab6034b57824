"""The chain ladder: from the steps that figures took in past releases, the step to expect at each age."""

from typing import NamedTuple

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import known_mean, or_zero
from weekcast.models.outlook.outlook import Weeks
from weekcast.models.replay.ages import Mask


class Ladder(NamedTuple):
    """By series and age: the step in logs to the next age, as a line in the figure's height, and how it varies."""

    usual: Floats
    slopes: Floats
    centres: Floats
    """The height at which the step is the usual one."""
    counting: Floats
    """The variance that comes from counting cases, times the number of cases."""
    scatter: Floats
    """The rest of the variance: reports come sooner in some weeks than in others."""
    odd: Floats
    """The mean size of the rare steps that all these leave out, such as a hospital's late batch."""

    @classmethod
    def fitted(cls, seen: Floats, heights: Floats, spans: Floats, cases: Floats) -> "Ladder":
        """From what `Revisions` keeps of each release."""
        known = ~np.isnan(seen)
        known &= known.sum(axis=0) >= tuning.REVISION_LEAST_RELEASES
        slow, fast = (memory ** np.arange(len(known))[::-1, None, None] for memory in tuning.REVISION_MEMORIES)
        weights = known * np.exp(np.clip(heights, -3, 1) / 2)
        if (spans > 1).any():
            seen = _single_steps(seen, spans, weights * slow)
        steps = _trimmed(seen)
        recent = tuning.REVISION_RECENT_WEIGHT * _persistence(steps[..., 0], known[..., 0])
        means = _Means(weights * (slow + recent * fast))
        usual, centres = means.of(steps), means.of(heights, 1e-3)
        slopes = _slopes(means, heights - centres, steps - usual)
        errors = steps - usual - slopes * (heights - centres)
        squares, share = errors**2 / np.maximum(spans, 1)[..., None], np.abs(np.expm1(-usual))
        counted = share * cases[..., None] * np.exp(-heights)
        # Few cases scatter most in logs, and so tell least about the step and about the rest of its variance.
        precise = means.balanced(1 / (counted + means.of(squares) + 1e-12))
        usual = usual + means.of(precise * errors)
        scatter = np.maximum(means.of(precise * (squares - counted)), 0) * tuning.REVISION_WIDENING**2
        scatter *= 1 + tuning.REVISION_DOUBT / (means.everyone + 1)
        # While a series is young, its oldest ages have hardly been seen. Their steps are taken to die away.
        for age in np.flatnonzero(~known.any(axis=(0, 1))).tolist():
            usual[:, age] = tuning.REVISION_DECAY * np.maximum(usual[:, age - 1], 0) * (age > 0)
            scatter[:, age] = np.maximum(usual[:, age] ** 2, known_mean(seen[..., age] ** 2, 0))
        odd = means.of(np.minimum(np.abs(or_zero(seen) - steps), tuning.LARGEST_ODD_STEP), tuning.ODD_STEP_PEER_WEIGHT)
        return cls(usual, slopes, centres, share * (1 + means.doubt), scatter, odd)

    def climb(self, heights: Floats, ages: Weeks, case: Floats) -> tuple[Floats, Floats]:
        """By series and week: the final height of figures that have these heights and ages, and its variance.

        `case` is what one case adds to the log of each series' figure at height zero.
        """
        final, counted = heights.copy(), np.zeros_like(heights)
        for age, (usual, slopes, centres, counting) in enumerate(np.array(self[:4]).transpose(2, 0, 1)[..., None]):
            ahead = ages <= age
            counted += ahead * counting * np.exp(-final)
            final += ahead * (usual + slopes * (final - centres))
        counted += _beyond_last_age(self.counting) * np.exp(-final)
        return final, case[:, None] * counted + _still_ahead(self.scatter, ages)

    def surprises(self, ages: Weeks) -> Floats:
        """By series and week: the standard deviation of the rare steps that figures of these ages may still take."""
        return tuning.ODD_STEP_DEVIATION * _still_ahead(self.odd, ages)


class _Means:
    """Weighted means over releases, by series and age, in which each series leans on all."""

    def __init__(self, weights: Floats) -> None:
        self.weights, self.own = weights, weights.sum(axis=0)
        self.everyone = self.own.sum(axis=0) + 1e-9
        squared, peers = (weights**2).sum(axis=0), tuning.REVISION_PEER_WEIGHT
        self.pooled_doubt = squared.sum(axis=0) / self.everyone**2
        self.doubt = (squared + peers**2 * self.pooled_doubt) / (self.own + peers) ** 2
        """The variance of a series' mean, over that of one value. `pooled_doubt` is the same for the mean of all."""

    def of(self, values: Floats, peers: float = tuning.REVISION_PEER_WEIGHT) -> Floats:
        totals = (self.weights * values).sum(axis=0)
        return (totals + peers * totals.sum(axis=0) / self.everyone) / (self.own + peers)

    def pooled(self, values: Floats) -> Floats:
        return (self.weights * values).sum(axis=(0, 1)) / self.everyone

    def balanced(self, factors: Floats) -> Floats:
        """Further weights, scaled so that no series counts for more than before."""
        return factors * self.own / ((self.weights * factors).sum(axis=0) + 1e-300)


def _slopes(means: _Means, heights: Floats, steps: Floats) -> Floats:
    """Of steps on heights, both less their means: that of all series, and what a series' own adds to it."""
    products, squares, penalty = heights * steps, heights**2, tuning.REVISION_SLOPE_PENALTY
    slopes = np.zeros(heights.shape[1:])
    if len(slopes) > 1:
        together = _beyond_chance(means.pooled(products), means.pooled(products**2) * means.pooled_doubt)
        slopes += together / (means.pooled(squares) + penalty / means.everyone)
    breadth = means.of(squares) + penalty / (means.own + tuning.REVISION_PEER_WEIGHT)
    slopes += _beyond_chance(means.of(products) - slopes * breadth, means.of(products**2) * means.doubt) / breadth
    return np.clip(slopes, -tuning.REVISION_LARGEST_SLOPE, tuning.REVISION_LARGEST_SLOPE)


def _beyond_chance(found: Floats, variance: Floats) -> Floats:
    """Pulled towards zero, unless it stands out from an error of this variance."""
    return found**3 / (found**2 + tuning.REVISION_SLOPE_DOUBT * variance + 1e-300)


def _still_ahead(values: Floats, ages: Weeks) -> Floats:
    """By series and week: the sum of the values from each age on."""
    return ((np.arange(values.shape[1]) >= ages[..., None]) * values[:, None]).sum(axis=2) + _beyond_last_age(values)


def _beyond_last_age(values: Floats) -> Floats:
    """Figures that still move at the last ages are taken to go on so for a while."""
    return tuning.REVISION_LATER_RELEASES * values[:, -tuning.REVISION_LAST_AGES :].mean(axis=1, keepdims=True)


def _single_steps(steps: Floats, spans: Floats, weights: Floats) -> Floats:
    """A release after a pause takes several steps at once. Keep the first, by taking off what is usual for the rest."""
    steps, rows, rest = steps.copy(), np.arange(steps.shape[1]), np.maximum(spans, 1).astype(np.intp) - 1
    later = np.zeros((len(rows), rest.max() + 1))  # The sums of the next 0, 1, 2... usual steps.
    for age in range(steps.shape[2] - 1, -1, -1):
        steps[..., age] -= later[rows, rest]
        later[:, 1:] = known_mean(steps[..., age], 0, weights[..., age])[:, None] + later[:, :-1]
    return steps


def _persistence(steps: Floats, known: Mask) -> float:
    """From 0 to 1: whether unusually large first steps come in runs, as with a backlog, or are only noise."""
    unusual = ((steps - (steps * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known).sum(axis=1)
    correlation, by_chance = unusual[1:] @ unusual[:-1] / (unusual @ unusual + 1e-300), len(unusual) ** -0.5
    return float(np.clip((correlation - by_chance) / tuning.REVISION_RUN_CORRELATION, 0, 1))


def _trimmed(steps: Floats) -> Floats:
    """Pull the extreme steps in, so that one corrected mistake is not taken for a habit. Missing is zero."""
    ordered, counts = np.sort(steps, axis=0), (steps == steps).sum(axis=0, keepdims=True)
    cut = 1 + counts // tuning.REVISION_TRIM_RELEASES
    low, high = (np.take_along_axis(ordered, at.clip(0, len(steps) - 1), 0) for at in (cut, counts - 1 - cut))
    return or_zero(np.clip(steps, low, high))
