"""Pool any number of signals into a few estimates, online, in memory that grows only with the number of signals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero

_ROOT = tuning.SIGNAL_ROOT
_LINE, _LATELY, _CHANGES, _HEIGHTS = slice(0, 6), slice(6, 9), slice(9, 13), slice(13, 16)
"""A signal's running sums: for its line to the figures in roots, for the means of the last months, and for the
correlations of changes and of heights above those means."""


class Signals(NamedTuple):
    """The values of signals in one week, and in the week of the newest figure. NaN is missing."""

    names: tuple[str, ...]
    now: Floats
    before: Floats
    recent: Floats | None = None
    """In the last week before this one that is not that of `before`. It tells of signals that lead or lag."""


class Pooled(NamedTuple):
    """What the best signals say about one week. Each has four views of the figure, from its own line to the figures:
    the newest figure plus the signal's change, the line itself, the line through the last months, and the newest
    figure plus its change up to the `recent` week."""

    places: NDArray[np.intp]
    """Of the best signals among the names, best first."""
    shares: Floats
    """By signal and pool."""
    views: Floats
    """By view and pool, as figures."""
    own_changes: Floats
    """Each signal's first view."""
    usual: Floats
    """The mean figure of all time, and of the last months."""


class SignalPool:
    """Ranks signals by their running correlation with the figures, and averages the best few, more and many."""

    STORED = ("names", "sums")

    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.names: list[str] = []
        self.sums = np.zeros((_HEIGHTS.stop, 0))
        self._sizes = np.array(sizes)
        self._asked: tuple[tuple[str, ...], NDArray[np.intp]] = (), np.empty(0, np.intp)

    def usual(self, names: tuple[str, ...]) -> Floats:
        """Each signal's usual value, or zero before it has had one."""
        weight, total = self._sums(names)[:2]
        return (total / (weight + 1e-300)) ** (1 / _ROOT)

    def learn(self, signals: Signals, figure: float, earlier: float, usual: float) -> None:
        """Take in a week's figure. `earlier` is the figure of the week of `signals.before`, or NaN."""
        old = self._sums(signals.names)
        seen = (signals.now > 0) | ((signals.now == 0) & (old[0] > 0))
        if not seen.any():
            return
        shift, floor = tuning.FIGURE_SHIFT * usual + 1e-100, self._floors(old, signals.now)
        change = np.log((signals.now + floor) / (signals.before + floor))
        seen &= ~(np.abs(change) > tuning.NEWS_SPIKE)
        value, root = or_zero(signals.now * seen) ** _ROOT, figure**_ROOT
        lately = (old[_LATELY][1:] / (old[_LATELY][0] + 1e-300)) ** (1 / _ROOT)
        heights = np.log((signals.now + floor) / (lately[0] + floor)), np.log((figure + shift) / (lately[1] + shift))
        height, rise = (or_zero(np.clip(one, -2, 2)) * (old[0] > 0) for one in heights)
        move = np.log((figure + shift) / (earlier + shift))
        moved = seen & ~np.isnan(change + move)
        change, move = or_zero(np.clip(change, -1.3, 1.3)), or_zero(move)
        weight = min(np.sqrt((figure + shift) / (1.5 * usual + shift)), tuning.HEAVIEST_WEEK)
        new = np.empty_like(old)
        ones = np.ones_like(value)
        new[_LINE] = weight * np.array([ones, value, root * ones, value**2, root**2 * ones, value * root])
        new[_LATELY] = ones, value, root * ones
        new[_CHANGES] = moved, moved * change * move, moved * change**2, moved * move**2
        new[_HEIGHTS] = height * rise, height**2, rise**2
        old *= tuning.CORRELATION_MEMORY
        old[_LATELY] *= tuning.LATELY_MEMORY / tuning.CORRELATION_MEMORY
        self._keep(signals.names, old + new * seen)

    def rescale(self, factor: float) -> None:
        """The figures learned would be `factor` times as large under a new case definition."""
        self.sums[[2, 5, 8]] *= factor**_ROOT
        self.sums[4] *= factor ** (2 * _ROOT)

    def pool(self, signals: Signals, latest: float, gap: float) -> Pooled | None:
        """None if no signal that has followed the figures is present."""
        sums, reach = self._sums(signals.names), np.sqrt(gap / tuning.RANKING_GAP_WEEKS)
        floor = self._floors(sums, signals.now)
        change = np.log((signals.now + floor) / (signals.before + floor))
        scores = _scores(sums) * (np.abs(change) < tuning.NEWS_SPIKE * max(reach, 1))
        if not len(best := self._best(scores)):
            return None
        sums, floor, before = sums[:, best], floor[best], signals.before[best]
        most = tuning.SPIKE_DEVIATIONS * reach * np.sqrt(sums[_CHANGES][2] / (sums[_CHANGES][0] + 1e-9) + 1e-3)
        recent = before if signals.recent is None else signals.recent[best]
        changes = np.array([change[best], or_zero(np.log((recent + floor) / (before + floor)))])
        now, recent = np.maximum((before + floor) * np.exp(np.clip(changes, -most, most)) - floor, 0) ** _ROOT
        mean, figure, variance, figure_variance, covariance = _line(sums)
        lately, slope = sums[_LATELY][1:] / (sums[_LATELY][0] + 1e-300), np.sqrt(figure_variance / variance)
        # A weak signal's line is made steeper, so that the pool's mean is not flattened by those that hardly move.
        slope /= np.maximum(covariance / (slope * variance), tuning.WEAKEST_CORRELATION) ** 0.5
        views = [
            latest**_ROOT + slope * (now - before**_ROOT),
            figure + slope * (now - mean),
            lately[1] + slope * (now - lately[0]),
            latest**_ROOT + slope * (recent - before**_ROOT),
        ]
        shares = scores[best, None] ** tuning.SCORE_POWER * (np.arange(len(best))[:, None] < self._sizes)
        shares /= shares.sum(axis=0) + 1e-300
        roots = np.array(views) @ shares, views[0], np.array([figure, lately[1]]) @ shares[:, -1]
        return Pooled(best, shares, *(np.maximum(one, 0) ** (1 / _ROOT) for one in roots))

    def ranking(self) -> list[tuple[str, float]]:
        """The signals in the largest pool when none is missing, each with its score."""
        scores = _scores(self.sums)
        return [(self.names[at], float(scores[at])) for at in self._best(scores)]

    def _best(self, scores: Floats) -> NDArray[np.intp]:
        most = self._sizes.max()
        least = np.partition(scores, -most)[-most] if len(scores) > most else 0.0
        contenders = np.flatnonzero((scores >= least) & (scores > 0))
        return contenders[np.argsort(-scores[contenders], kind="stable")[:most]]

    def _floors(self, sums: Floats, now: Floats) -> Floats:
        """What to add to each signal before taking a ratio, which keeps zeros finite."""
        usual = np.where(sums[0] > 0, (sums[1] / (sums[0] + 1e-300)) ** (1 / _ROOT), or_zero(now))
        return tuning.SIGNAL_SHIFT * usual + 1e-100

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


def _line(sums: Floats) -> tuple[Floats, ...]:
    """The means and variances of signal and figure, and their covariance. A constant one keeps a little variance."""
    value, figure, squares, figure_squares, products = sums[1:6] / (sums[0] + 1e-300)
    variances = squares - 0.999 * value**2 + 1e-300, figure_squares - 0.999 * figure**2 + 1e-300
    return value, figure, *variances, products - value * figure


def _scores(sums: Floats) -> Floats:
    *_, variance, figure_variance, covariance = _line(sums)
    (weeks, *changes), heights = sums[_CHANGES], sums[_HEIGHTS]
    of_line = covariance / (np.sqrt(variance) * np.sqrt(figure_variance))
    of_changes, of_heights = (product / np.sqrt(first * second + 1e-9) for product, first, second in (changes, heights))
    mixed = np.dot(tuning.CORRELATION_SHARES, [of_line, of_changes, of_heights])
    return mixed * weeks / (weeks + tuning.CORRELATION_DOUBT_WEEKS) * (weeks > 3) * (of_line > 0)
