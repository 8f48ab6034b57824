"""Pool any number of signals into a few indices, online, in memory that grows only with the number of signals."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats

HEIGHT_SUFFIX = "\tlevel"
"""A signal has two features, or views: its change under its own name, and its height with this added to the name."""


@dataclass(frozen=True)
class Pooled:
    """One week's best signals, best first."""

    names: list[str]
    shares: Floats
    """By signal and index: what the signal adds to the index. There is an index for each view and pool size."""

    @property
    def indices(self) -> Floats:
        return self.shares.sum(axis=0)


class SignalPool:
    """Ranks signals by their running correlation with the target, and averages the best few, more and many."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = np.array(sizes)
        self._names: list[str] = []
        self._slots: dict[Any, int] = {}
        self._sums = np.zeros((4, 0, 2))
        """By signal and view, with forgetting: signal times target, signal squared, target squared, and weeks."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy.copy(self)  # Learning replaces the containers and never changes them.

    def learn(self, signals: Mapping[Any, float], target: Floats) -> Pooled:
        """Learn from a week's signals and the figure's change and height. Returns the week as pooled beforehand."""
        self._admit(signals)
        views = self._views(signals)
        pooled, seen = self._pool(views), np.isfinite(views)
        views = np.where(seen, views, 0.0)
        self._sums = tuning.CORRELATION_MEMORY * self._sums + np.stack(
            [views * target, views * views, seen * target**2, seen]
        )
        return pooled

    def pool(self, signals: Mapping[Any, float]) -> Pooled:
        return self._pool(self._views(signals))

    def ranking(self) -> list[tuple[str, float]]:
        """The signals in the largest pool when none is missing, each with its score."""
        scores = self._scores()
        return [(self._names[at], float(scores[at])) for at in self._best(scores)]

    def _admit(self, signals: Mapping[Any, float]) -> None:
        if signals.keys() <= self._slots.keys():
            return
        self._names, self._slots = self._names.copy(), self._slots.copy()
        for key in sorted(signals.keys() - self._slots.keys(), key=str):
            name = str(key).removesuffix(HEIGHT_SUFFIX)
            if name not in self._slots:
                self._slots[name], self._slots[name + HEIGHT_SUFFIX] = 2 * len(self._names), 2 * len(self._names) + 1
                self._names.append(name)
            self._slots[key] = self._slots[str(key)]
        self._sums = np.pad(self._sums, ((0, 0), (0, len(self._names) - self._sums.shape[1]), (0, 0)))

    def _views(self, signals: Mapping[Any, float]) -> Floats:
        """By signal and view. A missing one is NaN, and a signal never learned from is left out."""
        views, slot = np.full(2 * len(self._names) + 1, np.nan), self._slots.get
        views[np.array([slot(key, -1) for key in signals], dtype=np.intp)] = np.fromiter(signals.values(), np.float64)
        return views[:-1].reshape(-1, 2)

    def _scores(self) -> Floats:
        products, squares, target_squares, weeks = self._sums
        correlations = (
            products / np.sqrt(squares * target_squares + 1e-12) * weeks / (weeks + tuning.CORRELATION_DOUBT_WEEKS)
        )
        return np.where(
            weeks[:, 0] >= tuning.CORRELATION_LEAST_WEEKS, (correlations * tuning.VIEW_SHARES).sum(axis=1), 0.0
        )

    def _best(self, scores: Floats) -> NDArray[np.intp]:
        most = self._sizes.max()
        least = np.partition(scores, -most)[-most] if len(scores) > most else 0.0
        contenders = np.flatnonzero((scores >= least) & (scores > 0))
        return contenders[np.argsort(-scores[contenders], kind="stable")[:most]]

    def _pool(self, views: Floats) -> Pooled:
        scores = np.where(np.isfinite(views[:, 0]), self._scores(), 0.0)
        best = self._best(scores)
        spread = np.sqrt(self._sums[1, best] / (self._sums[3, best] + 1e-9) + tuning.LEAST_SIGNAL_VARIANCE)
        seen = np.isfinite(views[best])
        standard = np.where(seen, np.clip(views[best] / spread, -tuning.SPIKE_DEVIATIONS, tuning.SPIKE_DEVIATIONS), 0.0)
        members = np.arange(len(best))[:, None] < self._sizes
        weights = (scores[best, None] * seen)[:, :, None] * members[:, None, :]
        shares = standard[:, :, None] * weights / (weights.sum(axis=0) + 1e-9)
        return Pooled([self._names[at] for at in best.tolist()], shares.reshape(len(best), 2 * len(self._sizes)))
