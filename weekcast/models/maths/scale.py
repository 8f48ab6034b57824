"""The scale that figures are modelled on: logarithms, shifted so that zeros and noise near zero stay small."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats


@dataclass(frozen=True)
class LogScale:
    """Figures to logs and back. The log is 0 at the mean figure, and grows by about 0.7 when a high one doubles.

    >>> scale = LogScale.of(np.array([0.5, 1.5]))
    >>> float(scale.log(1.0)), round(float(scale.figure(scale.log(40.0))), 9)
    (0.0, 40.0)
    """

    mean: float
    shift: float

    @classmethod
    def of(cls, figures: Floats) -> "LogScale":
        if len(figures) >= tuning.SCALE_CAP_FIGURES:  # One mistyped figure must not set the scale.
            figures = np.minimum(figures, np.partition(figures, -tuning.CREDIBLE_RANK)[-tuning.CREDIBLE_RANK])
        mean = float(figures.sum()) / max(len(figures), 1)
        counts = bool((figures == np.rint(figures)).all())
        return cls(mean, max(tuning.SCALE_SHIFT * mean, 1.0 if counts else 1e-12))

    def log(self, figure: float | Floats) -> Any:
        return np.log((figure + self.shift) / (self.mean + self.shift))

    def figure(self, log: float | Floats) -> Any:
        figure = np.exp(log) * (self.mean + self.shift) - self.shift
        return np.abs(figure) * (figure > 1e-12 * self.shift)  # Zero comes back as exactly zero.
