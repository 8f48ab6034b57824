"""Pool any number of signals into a few estimates, online, in memory that grows only with the number of signals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero

_ROOT = tuning.SIGNAL_ROOT
_LINE, _LATELY, _CHANGES, _HEIGHTS = slice(0, 6), slice(6, 8), slice(8, 12), slice(12, 15)
"""A signal's running sums: for its line to the figures in roots, for its mean of the last months, and for the
correlations of changes and of heights above that mean."""


class Signals(NamedTuple):
    """The values of signals in one week, and in the week of the newest figure. NaN is missing."""

    names: tuple[str, ...]
    now: Floats
    before: Floats
    recent: Floats | None = None
    """In the last week before this one that is not that of `before`. It tells of signals that lead or lag."""


class Pooled(NamedTuple):
    """What the best signals say about one week."""

    places: NDArray[np.intp]
    """Of the best signals among the names, best first."""
    shares: Floats
    """By signal and pool."""
    views: Floats
    """By view and pool: the figure according to each signal's own line. The views are the newest figure plus the
    signal's change, the line itself, the line through the last months, and the change up to the `recent` week."""
    indices: Floats
    """By kind and pool, in standard deviations: the signals' change, and their height above the last months."""
    own_views: Floats
    """Each signal's first view."""
    own_moves: Floats
    """By kind of index and signal: what its change since the newest figure adds."""
    score: float
    """How well those of the first pool have followed the figures."""


class SignalPool:
    """Ranks signals by their running correlation with the figures, and averages the best few, more and many.

    A zero teaches only a change, since many sources write it for "too few to tell".
    """

    STORED = ("names", "sums", "figures")

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.names: list[str] = []
        self.sums = np.zeros((_HEIGHTS.stop, 0))
        self.figures = np.zeros(2)
        """The weight of the last months' figures, and the sum of their roots."""
        self._sizes = np.array(sizes)
        self._asked: tuple[tuple[str, ...], NDArray[np.intp]] = (), np.empty(0, np.intp)

    @property
    def lately(self) -> float:
        """The usual figure of the last months."""
        return float(_mean(self.figures))

    def usual(self, names: tuple[str, ...]) -> Floats:
        """Each signal's usual value, or zero before it has had one."""
        return _mean(self._sums(names))

    def learn(self, signals: Signals, figure: float, latest: float, usual: float, gap: int) -> None:
        """Take in a week's figure. `latest` is the figure of the week of `signals.before`, or NaN."""
        sums, shift, root = self._sums(signals.names), tuning.FIGURE_SHIFT * usual + 1e-100, figure**_ROOT
        change, height, spike = _moves(sums, signals, gap)
        move, rise = np.clip(np.log((figure + shift) / (np.array([latest, self.lately]) + shift)), -2, 2).tolist()
        seen, moved = (signals.now > 0) & ~spike, (change == change) & (move == move)
        value, stood = or_zero(signals.now * seen) ** _ROOT, seen & (change == change)
        change, height, move = or_zero(change * moved), or_zero(height * stood), move if move == move else 0.0
        weight = min(((figure + shift) / (1.5 * usual + shift)) ** 0.5, tuning.HEAVIEST_WEEK)
        sums *= tuning.CORRELATION_MEMORY
        sums[_LATELY] *= tuning.LATELY_MEMORY / tuning.CORRELATION_MEMORY
        sums[_LINE] += weight * np.array([seen, value, seen * root, value**2, seen * root**2, value * root])
        sums[_LATELY] += seen, value
        sums[_CHANGES] += moved, change * move, change**2, moved * move**2
        sums[_HEIGHTS] += height * rise, height**2, stood * rise**2
        self.figures = tuning.LATELY_MEMORY * self.figures + (1, root)
        self._keep(signals.names, sums)

    def rescale(self, factor: float) -> None:
        """The figures learned would be `factor` times as large under a new case definition."""
        self.sums[[2, 5]] *= factor**_ROOT
        self.sums[4] *= factor ** (2 * _ROOT)
        self.figures[1] *= factor**_ROOT

    def pool(self, signals: Signals, latest: float, gap: int) -> Pooled | None:
        """None if no signal that has followed the figures is present."""
        sums = self._sums(signals.names)
        change, height, _ = _moves(sums, signals, gap)
        scores = _scores(sums) * (change == change)
        if not len(best := self._best(scores)):
            return None
        sums, before, scores = sums[:, best], signals.before[best], scores[best]
        floor, most = _floors(sums), tuning.SPIKE_DEVIATIONS
        deviations = np.sqrt(np.array([sums[_CHANGES][2], sums[_HEIGHTS][1]]) / (sums[_CHANGES][0] + 1e-9) + 1e-3)
        values = np.array([signals.now[best], before if signals.recent is None else signals.recent[best]])
        changes = np.clip(or_zero(np.log((values + floor) / (before + floor))) / deviations[0], -most, most)
        now, recent = np.maximum((before + floor) * np.exp(changes * deviations[0]) - floor, 0) ** _ROOT
        mean, figure, variance, figure_variance, covariance = _line(sums)
        slope = np.sqrt(figure_variance / variance)
        # A weak signal's line is made steeper, so that the pool's mean is not flattened by those that hardly move.
        slope /= np.maximum(covariance / (slope * variance), tuning.WEAKEST_CORRELATION) ** 0.5
        views = [
            latest**_ROOT + slope * (now - before**_ROOT),
            figure + slope * (now - mean),
            self.lately**_ROOT + slope * (now - _mean(sums[_LATELY]) ** _ROOT),
            latest**_ROOT + slope * (recent - before**_ROOT),
        ]
        shares = scores[:, None] ** tuning.SCORE_POWER * (np.arange(len(best))[:, None] < self._sizes)
        shares /= shares.sum(axis=0) + 1e-300
        indices = np.clip(np.array([change[best], height[best]]) / deviations, -most, most) @ shares
        pooled, own = (np.maximum(roots, 0) ** (1 / _ROOT) for roots in (np.array(views) @ shares, views[0]))
        moves = changes[0] * deviations[0] / deviations
        return Pooled(best, shares, pooled, indices, own, moves, float(scores @ shares[:, 0]))

    def ranking(self) -> list[tuple[str, float]]:
        """The signals in the largest pool when none is missing, each with its score."""
        scores = _scores(self.sums)
        return [(self.names[at], float(scores[at])) for at in self._best(scores)]

    def _best(self, scores: Floats) -> NDArray[np.intp]:
        most = self._sizes.max()
        least = np.partition(scores, -most)[-most] if len(scores) > most else 0.0
        contenders = np.flatnonzero((scores >= least) & (scores > 0))
        return contenders[np.argsort(-scores[contenders], kind="stable")[:most]]

    def _sums(self, names: tuple[str, ...]) -> Floats:
        """A copy of the sums of these signals, with zeros for those never learned."""
        places = self._places(names)
        return self.sums[:, places] * (places >= 0) if self.names else np.zeros((len(self.sums), len(names)))

    def _places(self, names: tuple[str, ...]) -> NDArray[np.intp]:
        if names is not self._asked[0]:
            place_of = {name: place for place, name in enumerate(self.names)}
            self._asked = names, np.array([place_of.get(name, -1) for name in names], dtype=np.intp)
        return self._asked[1]

    def _keep(self, names: tuple[str, ...], sums: Floats) -> None:
        if len(new := np.flatnonzero((self._places(names) < 0) & (sums[0] > 0))):
            self.names = [*self.names, *(names[at] for at in new)]
            self.sums, self._asked = np.pad(self.sums, ((0, 0), (0, len(new)))), ((), new[:0])
        places = self._places(names)
        self.sums[:, places[places >= 0]] = sums[:, places >= 0]


def _mean(sums: Floats) -> Floats:
    """The mean on the scale of roots, from sums that start with a weight and a total of roots."""
    return (sums[1] / (sums[0] + 1e-300)) ** (1 / _ROOT)


def _floors(sums: Floats) -> Floats:
    """What to add to each signal before taking a ratio, which keeps zeros finite."""
    return tuning.SIGNAL_SHIFT * _mean(sums) + 1e-100


def _moves(sums: Floats, signals: Signals, gap: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """In logs: each signal's change since the newest figure, which is NaN if it tells nothing, and its height above
    the last months. Then whether the change is so large that only news can explain it."""
    floor, known = _floors(sums), sums[0] > 0
    change = np.log((signals.now + floor) / (signals.before + floor))
    height = np.log((signals.now + floor) / (_mean(sums[_LATELY]) + floor))
    spike = known & (np.abs(change) > tuning.NEWS_SPIKE * max(gap / 2, 1) ** 0.5)
    change[spike | ~known | (signals.now + signals.before == 0)] = np.nan
    return np.clip(change, -tuning.LARGEST_SIGNAL_CHANGE, tuning.LARGEST_SIGNAL_CHANGE), np.clip(height, -2, 2), spike


def _line(sums: Floats) -> tuple[Floats, ...]:
    """The means and variances of signal and figure, and their covariance. A constant one keeps a little variance."""
    value, figure, squares, figure_squares, products = sums[1:6] / (sums[0] + 1e-300)
    variances = squares - 0.999 * value**2 + 1e-300, figure_squares - 0.999 * figure**2 + 1e-300
    return value, figure, *variances, products - value * figure


def _scores(sums: Floats) -> Floats:
    (weeks, *changes), heights = sums[_CHANGES], sums[_HEIGHTS]
    correlations = [product / np.sqrt(first * second + 1e-9) for product, first, second in (changes, heights)]
    line_rises = sums[5] * sums[0] > sums[1] * sums[2]
    doubted = weeks / (weeks + tuning.CORRELATION_DOUBT_WEEKS) * (weeks > 3)
    return np.dot(tuning.CORRELATION_SHARES, correlations) * doubted * line_rises
