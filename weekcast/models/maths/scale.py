"""The scale that figures are modelled on: logarithms, shifted so that zeros and noise near zero stay small."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from weekcast.models.contract import Floats

_SHIFT = 0.15
"""As a share of the mean figure."""


@dataclass(frozen=True)
class LogScale:
    """A level is 0 at the usual figure, and grows by about 0.7 when a high figure doubles.

    >>> scale = LogScale.of(np.array([0.5, 1.5]))
    >>> float(scale.level(1.0)), round(float(scale.figure(scale.level(40.0))), 9)
    (0.0, 40.0)
    """

    mean: float
    shift: float

    @classmethod
    def of(cls, figures: Floats) -> "LogScale":
        if len(figures) >= 50:  # One mistyped figure must not set the scale.
            figures = np.minimum(figures, np.partition(figures, -3)[-3])
        mean = float(figures.sum()) / max(len(figures), 1)
        counts = bool((figures == np.rint(figures)).all())
        return cls(mean, max(_SHIFT * mean, 1.0 if counts else 1e-12))

    def level(self, figure: float | Floats) -> Any:
        return np.log((figure + self.shift) / (self.mean + self.shift))

    def figure(self, level: float | Floats) -> Any:
        figure = np.exp(level) * (self.mean + self.shift) - self.shift
        return np.abs(figure) * (figure > 1e-12 * self.shift)  # Zero comes back as exactly zero.
