"""A regression's prediction, with the signals behind it."""

from typing import Any, NamedTuple

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale

_LARGEST_CHANGE = 2.0


class Explanation(NamedTuple):
    """A prediction, and how far each signal that took part moved it, in the figures' unit."""

    value: float
    effects: dict[str, float]
    confidence: float = 1.0
    """The share that was kept of the predicted change since the newest figure."""

    @classmethod
    def of(
        cls, scale: LogScale, latest: float, change: float, names: list[str], pulls: Floats, confidence: float
    ) -> "Explanation":
        """From the newest figure, the change since and each signal's part in that, all in level."""
        level = latest + limited(confidence * change)
        value = float(scale.figure(level))
        effects = value - scale.figure(level - limited(confidence * pulls))
        return cls(value, dict(zip(names, effects.tolist(), strict=True)), confidence)


def limited(change: Any) -> Any:
    """A change in level, kept from running away."""
    return np.minimum(np.maximum(change, -_LARGEST_CHANGE), _LARGEST_CHANGE)
