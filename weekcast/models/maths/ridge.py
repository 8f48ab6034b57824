"""A ridge regression that learns online. Both the outlook and the signals learn through it."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from river import base

from weekcast.models.contract import Floats


class OnlineRidge(base.Regressor):
    """Keeps weighted sums of products instead of examples, so learning takes the same time however many there were.

    River's `BayesianLinearRegression` solves the same problem, but it takes no weights, forgets its prior along with
    old examples, and keeps its sums private, so they could only be stored by pickling.

    Parameters
    ----------
    penalty
        How strongly each coefficient is pulled to zero. Scale a feature up to free its coefficient.
    memory
        What is kept of the past each time that it learns.

    Examples
    --------
    >>> ridge = OnlineRidge(penalty=0.01)
    >>> for x in (1.0, 2.0, 3.0):
    ...     ridge.learn_one({"x": x}, 2 * x)
    >>> round(ridge.predict_one({"x": 10.0}), 1)
    20.0
    """

    STORED = ("names", "products", "moments", "coefficients")

    def __init__(self, penalty: float = 1.0, memory: float = 1.0) -> None:
        self.penalty = penalty
        self.memory = memory
        self.names: list[Any] = []
        """The feature of each column, where they come by name."""
        self.products, self.moments, self.coefficients = np.zeros((0, 0)), np.zeros(0), np.zeros(0)

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        self._admit(x)
        self.learn_many(self._row(x), [y], w)

    def predict_one(self, x: dict[Any, Any]) -> float:
        return float(self.predict_many(self._row(x))[0])

    def learn_many(self, X: Any, y: Any, w: Any = 1.0) -> None:
        """Learn from examples of the same moment, such as one week of every region, in an array or a data frame."""
        if not isinstance(X, np.ndarray):
            self._admit(X.columns)
        rows, targets, weights = np.asarray(self._ordered(X), float), np.asarray(y, float), np.asarray(w)
        if more := rows.shape[1] - len(self.moments):
            self.products, self.moments = np.pad(self.products, (0, more)), np.pad(self.moments, (0, more))
        weighted = rows.T * weights
        self.products = self.memory * self.products + weighted @ rows
        self.moments = self.memory * self.moments + weighted @ targets
        self.coefficients = self._solve(self.moments)

    def correct(self, row: Floats, change: float, weight: float) -> None:
        """Change the target of an example already learned, which has this weight left."""
        self.moments = self.moments + weight * change * row
        self.coefficients = self._solve(self.moments)

    def predict_many(self, X: Any) -> Any:
        rows = self._ordered(X)
        return rows @ (self.coefficients if len(self.coefficients) else np.zeros(rows.shape[1]))

    def leverage(self, row: Floats) -> float:
        """Near zero after many examples like this one, and large where a prediction is extrapolation."""
        return float(row @ self._solve(row)) if len(self.moments) else float(row @ row) / self.penalty

    def _solve(self, right: Floats) -> Floats:
        penalised = self.products.copy()
        penalised.ravel()[:: len(right) + 1] += self.penalty
        return np.asarray(np.linalg.solve(penalised, right), np.float64)

    def _admit(self, names: Iterable[Any]) -> None:
        self.names += sorted(set(names) - set(self.names), key=str)

    def _ordered(self, table: Any) -> Any:
        return table if isinstance(table, np.ndarray) else table.reindex(columns=self.names, fill_value=0.0)

    def _row(self, x: dict[Any, Any]) -> Floats:
        return np.array([[x.get(name, 0.0) for name in self.names]], dtype=float)


class Likeness:
    """Terms through which a ridge learns what happened in similar situations, as a Gaussian process would.

    They are random Fourier features (Rahimi and Recht, 2007): situations less than about one apart get similar terms.
    """

    def __init__(self, dimensions: int, terms: int) -> None:
        random = np.random.RandomState(0)  # Unlike `default_rng`, it gives the same numbers in every numpy release.
        self._directions, self._phases = random.normal(size=(dimensions, terms)), random.uniform(0, 2 * np.pi, terms)

    def __call__(self, situations: Floats) -> Floats:
        return np.cos(situations @ self._directions + self._phases) * np.sqrt(2 / len(self._phases))
