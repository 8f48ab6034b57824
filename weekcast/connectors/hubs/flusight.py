"""What FluSight's rules for 2025-26 say beyond its `tasks.json`."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np

from weekcast.schemas.outputs import PROBABILITIES

ADMISSIONS = "wk inc flu hosp"
RATE_CHANGE, PEAK_HEIGHT, PEAK_WEEK = OF_ADMISSIONS = (
    "wk flu hosp rate change", "peak inc flu hosp", "peak week inc flu hosp",
)  # fmt: skip
"""The targets that follow from the forecasts of `ADMISSIONS`."""
WHOLE_NUMBERS = (ADMISSIONS, PEAK_HEIGHT)

CHANGES = ("large_decrease", "decrease", "stable", "increase", "large_increase")
CHANGE_RATES = {0: (0.3, 1.7), 1: (0.5, 3.0), 2: (0.7, 4.0), 3: (1.0, 5.0)}
"""By the hub's horizon, the changes per 100,000 people from which one is not stable, and from which it is large."""
_LEAST_CHANGE = 10
"""A change of fewer admissions is stable, whatever its rate."""


def change_probabilities(quantiles: Sequence[float], before: float, horizon: int, population: float) -> list[float]:
    """The chance of each of `CHANGES`, from a week's quantiles and the admissions of the week before the round's.

    >>> [round(p, 2) for p in change_probabilities([100 * p for p in PROBABILITIES], 50, 0, 1_000_000)]
    [0.33, 0.07, 0.19, 0.07, 0.33]
    """
    small, large = (max(_LEAST_CHANGE, ceil(round(rate * population / 1e5, 6))) for rate in CHANGE_RATES[horizon])
    # Admissions are whole numbers, so each boundary lies halfway between two of them.
    bounds = round(before) + np.array([0.5 - large, 0.5 - small, small - 0.5, large - 0.5])
    return np.diff([0, *_at_most(quantiles, bounds), 1]).tolist()


def _at_most(quantiles: Sequence[float], bounds: np.ndarray) -> np.ndarray:
    """Linear between the quantiles. Beyond them the chance falls off exponentially, as fast as it did before."""
    below, shares = np.interp(bounds, quantiles, PROBABILITIES), PROBABILITIES[:2]
    beyond_low = np.maximum(quantiles[0] - bounds, 0) / max(quantiles[1] - quantiles[0], 0.5)
    beyond_high = np.maximum(bounds - quantiles[-1], 0) / max(quantiles[-1] - quantiles[-2], 0.5)
    ratio = shares[0] / shares[1]
    return np.where(bounds < 0, 0, 1 - (1 - below * ratio**beyond_low) * ratio**beyond_high)


def problems(task: Mapping[str, str], values: Mapping[str, float], populations: Mapping[str, float]) -> Iterator[str]:
    """The rules of its own that one forecast breaks."""
    if task.get("target") in WHOLE_NUMBERS:
        if any(value % 1 for value in values.values()):
            yield "its values must be whole numbers"
        if max(values.values()) >= populations.get(task.get("location", ""), np.inf):
            yield "its values must be less than the population"
