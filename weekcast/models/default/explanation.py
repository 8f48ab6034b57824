"""A regression's prediction, with the signals behind it."""

from typing import Any, NamedTuple

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale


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
        """From the newest figure, the change since and each signal's part in that, all in logs."""
        log = latest + limited(confidence * change)
        value = float(scale.figure(log))
        effects = value - scale.figure(log - limited(confidence * pulls))
        return cls(value, dict(zip(names, effects.tolist(), strict=True)), confidence)


def limited(change: Any) -> Any:
    """A change in logs, cut to the largest that is believed."""
    return np.minimum(np.maximum(change, -tuning.LARGEST_CHANGE), tuning.LARGEST_CHANGE)
