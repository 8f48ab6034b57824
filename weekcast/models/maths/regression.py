"""The regression behind nowcasts and forecasts: a weighted ridge, corrected by the most similar weeks."""

import math
from dataclasses import dataclass

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats


@dataclass(frozen=True)
class Ridge:
    """A fitted ridge regression."""

    coefficients: Floats
    residuals: Floats
    weights: Floats
    gram: Floats

    @classmethod
    def fit(cls, features: Floats, changes: Floats, weights: Floats, penalty: float) -> "Ridge":
        weighted = features.T * weights
        gram = weighted @ features + penalty * np.eye(len(weighted))
        coefficients = np.asarray(np.linalg.solve(gram, weighted @ changes), np.float64)
        return cls(coefficients, changes - features @ coefficients, weights, gram)

    @property
    def squared_error(self) -> float:
        return float(self.weights @ self.residuals**2) + 1e-9

    def confidence(self, features: Floats, usual_leverage: float) -> float:
        """How far to trust a prediction, from 0 to 1: less after few weeks, or for features unlike those learned."""
        leverage = float(features @ np.linalg.solve(self.gram, features))
        return (1 - math.exp(-len(self.weights) / tuning.LEARNING_WEEKS)) / (1 + max(leverage - usual_leverage, 0.0))

    def correction(self, offsets: Floats) -> float:
        """What the ridge missed in similar situations: a Gaussian process on its residuals in the nearest weeks.

        `offsets` has a row for each training week: its situation minus the present one.
        """
        distances = np.einsum("ij,ij->i", offsets, offsets)
        nearest = np.argsort(-distances, kind="stable")[-tuning.NEIGHBOURS :]  # Among equals, the newest.
        near, closeness = offsets[nearest], np.exp(-distances[nearest] / 2)
        between = np.exp(near @ near.T - (distances[nearest, None] + distances[nearest]) / 2)
        noise = np.diag(1 / (tuning.NEIGHBOUR_VARIANCE * self.weights[nearest]))
        return float(closeness @ np.linalg.solve(between + noise, self.residuals[nearest]))


def week_weights(logs: Floats, half_life: float) -> Floats:
    """For weeks oldest first. High ones count more, as an error in logarithms costs more there, and old ones less."""
    weights, ages = np.exp(tuning.HIGH_WEEK_POWER * logs), np.arange(len(logs), 0, -1)
    return np.clip(weights * (len(weights) / weights.sum()) * 0.5 ** (ages / half_life), 1e-6, tuning.HEAVIEST_WEEK)
