"""The default model, as a River regressor."""

from typing import Any, NamedTuple

import numpy as np
from river import base

from weekcast.models.contract import Floats
from weekcast.models.pool import Pooled, SignalPool
from weekcast.models.regression import Ridge, week_weights
from weekcast.models.scale import LogScale
from weekcast.models.year import holiday_terms, season_terms

CONTEXT = ("day", "gap", "latest", "previous", "earlier", "baseline", "volume")
"""The features that are not signals."""
VOLUME = "volume"

_MOST_WEEKS = 400
_LEAST_WEEKS = 8
_LARGEST_CHANGE = 2.0
_LONGEST_TREND_WEEKS = 4

# The columns of a stored week. From `_TERMS` on they are regression terms: the time of year, volume and indices.
_FIGURE, _DAY, _GAP, _LAGS, _SEASON, _TERMS = 0, 1, 2, slice(3, 7), slice(7, 9), 9


class Explanation(NamedTuple):
    """A prediction, and how far each signal that took part moved it."""

    value: float
    effects: dict[str, float]


class Nowcaster(base.Regressor):
    """Predicts how far a figure has moved since the newest official one, from how far the signals have moved.

    Signals are ranked by their running correlation with the target, and the best are pooled into a few indices. A
    ridge regression maps the indices, the trend, the level and the time of year to the change in the figure's
    logarithm, and the most similar past weeks correct it. Working on changes makes it indifferent to a platform's
    growth, and to signals that jump in level.

    Every feature is optional:

    - `latest`, `previous`, `earlier`: the three newest official figures. By default, the newest target learned.
    - `baseline`: the usual figure of the last months.
    - `gap`: weeks from the newest official figure to the week predicted.
    - `day`: the middle of the week, in days since 1970. Learning a day again revises its figure.
    - `volume`: the change that all signals share.
    - any other: a signal's change in logarithm over the gap or, if its name ends in `LEVEL_SUFFIX`, the logarithm
      of its ratio to its own baseline.

    Parameters
    ----------
    pools
        How many of the best signals make up each index.
    penalty
        The strength of the ridge.
    half_life
        The number of figures after which a week counts half.
    regressor
        Another River regressor, to learn the change from the same terms instead of the ridge.

    Examples
    --------
    >>> import math
    >>> cases = [100.0 + 80 * math.sin(week / 2) * math.cos(week / 7) for week in range(101)]
    >>> def features(week):
    ...     searches = math.log(cases[week] / cases[week - 2])
    ...     return {"latest": cases[week - 2], "gap": 2, "searches": searches}
    >>> model = Nowcaster()
    >>> for week in range(2, 100):
    ...     model.learn_one(features(week), cases[week])
    >>> round(cases[98]), round(cases[100]), round(model.predict_one(features(100)), -1)
    (90, 103, 100.0)
    """

    def __init__(
        self,
        pools: tuple[int, ...] = (3, 10, 30),
        penalty: float = 0.2,
        half_life: float = 200.0,
        regressor: base.Regressor | None = None,
    ) -> None:
        self.pools = pools
        self.penalty = penalty
        self.half_life = half_life
        self.regressor = regressor
        self._pool = SignalPool(pools)
        self._signal_terms = 1 + 2 * len(pools)
        self._weeks = np.empty((0, _TERMS + 7 + self._signal_terms))

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        figure = max(float(y), 0.0)
        if not np.isfinite(figure):
            return
        if "day" in x and self.revise(x["day"], figure):
            return
        scale, lags = LogScale.of(np.append(self._weeks[:, _FIGURE], figure)), self._lags(x)
        moves = np.clip(scale.level(figure) - scale.level(lags[[0, 3]]), -_LARGEST_CHANGE, _LARGEST_CHANGE)
        # Its indices are those from before its figure was known, so the ridge learns how far to trust them.
        week = self._week(x, self._pool.learn(_signals(x), moves), figure)
        self._weeks = np.concatenate([self._weeks[1 - _MOST_WEEKS :], week])
        if self.regressor is not None:
            self.regressor.learn_one(dict(enumerate(_terms(week, scale)[0][0].tolist())), float(moves[0]))

    def revise(self, day: float, figure: float) -> bool:
        """Replace the figure of a week already learned, and tell whether there was one."""
        same = self._weeks[:, _DAY] == day
        self._weeks[same, _FIGURE] = figure
        return bool(same.any())

    def predict_one(self, x: dict[Any, Any]) -> float:
        return self.explain_one(x).value

    def explain_one(self, x: dict[Any, Any]) -> Explanation:
        """The prediction, with each signal's effect in the target's unit."""
        if len(self._weeks) < _LEAST_WEEKS:
            return Explanation(float(self._lags(x)[0]), {})
        scale, pooled = LogScale.of(self._weeks[:, _FIGURE]), self._pool.pool(_signals(x))
        week = self._week(x, pooled, np.nan)
        change, slopes = self._ridge(week, scale) if self.regressor is None else self._delegate(week, scale)
        level = scale.level(week[0, _LAGS][0]) + min(max(change, -_LARGEST_CHANGE), _LARGEST_CHANGE)
        value, volume = float(scale.figure(level)), week[0, -self._signal_terms]
        pulls = np.append((pooled.shares * _index_weights(len(self.pools))) @ slopes[1:], volume * slopes[0])
        effects = value - scale.figure(level - np.clip(pulls, -_LARGEST_CHANGE, _LARGEST_CHANGE))
        return Explanation(value, dict(zip(pooled.names + [VOLUME] * bool(volume), effects.tolist(), strict=False)))

    def ranking(self) -> list[tuple[str, float]]:
        """The best signals, each with its correlation to the target, shrunk where it rests on few weeks."""
        return self._pool.ranking()

    def _ridge(self, week: Floats, scale: LogScale) -> tuple[float, Floats]:
        """The change in level, and its slope in each term that comes from signals."""
        terms, situations, start = _terms(np.concatenate([self._weeks, week]), scale)
        changes = np.clip(scale.level(self._weeks[:, _FIGURE]) - start[:-1], -_LARGEST_CHANGE, _LARGEST_CHANGE)
        weights = week_weights(start[:-1] + changes / 2, np.arange(len(changes), 0.0, -1), self.half_life)
        ridge = Ridge.fit(terms[:-1], changes, weights, self.penalty)
        change = terms[-1] @ ridge.coefficients + ridge.correction(situations[:-1] - situations[-1])
        return float(change), ridge.coefficients[-self._signal_terms :]

    def _delegate(self, week: Floats, scale: LogScale) -> tuple[float, Floats]:
        """As `_ridge`, with slopes measured by leaving each term out."""
        assert self.regressor is not None
        terms, slopes = dict(enumerate(_terms(week, scale)[0][0].tolist())), []
        change = float(self.regressor.predict_one(terms) or 0.0)
        for key, term in list(terms.items())[-self._signal_terms :]:
            slopes.append(term and (change - float(self.regressor.predict_one(terms | {key: 0.0}) or 0.0)) / term)
        return change if np.isfinite(change) else 0.0, np.nan_to_num(slopes, posinf=0.0, neginf=0.0)

    def _lags(self, x: dict[Any, Any]) -> Floats:
        """The three newest figures and the baseline. A missing one repeats the one before."""
        lags = [self._weeks[-1, _FIGURE] if len(self._weeks) else 0.0]
        for name in ("latest", "previous", "earlier", "baseline"):
            lags.append(max(_number(x, name, lags[-1]), 0.0))
        return np.array(lags[1:])

    def _week(self, x: dict[Any, Any], pooled: Pooled, figure: float) -> Floats:
        """One row to store. The factors set how strongly the ridge holds each term back."""
        day, gap = _number(x, "day", np.nan), max(_number(x, "gap", 1.0), 1.0)
        season, holidays = np.zeros(2), np.zeros(4)
        if np.isfinite(day):
            days = np.array([day, day - 7 * gap])
            season, holidays = season_terms(days)[0], np.subtract(*holiday_terms(days))
        reach = min(gap, _LONGEST_TREND_WEEKS) / 2
        own = [[0.3 * reach], 0.5 * reach * season, 0.7 * holidays]
        signals = [[0.4 * _number(x, VOLUME, 0.0)], pooled.indices * _index_weights(len(self.pools))]
        return np.concatenate([[figure, day, gap], self._lags(x), season, *own, *signals])[None]


def _terms(weeks: Floats, scale: LogScale) -> tuple[Floats, Floats, Floats]:
    """For stored weeks: the regression terms, the situation that makes weeks similar, and the level they start from."""
    latest, previous, earlier, _ = scale.level(weeks[:, _LAGS].T)
    reach = np.minimum(weeks[:, _GAP], _LONGEST_TREND_WEEKS) / 2
    trend, before = latest - previous, previous - earlier
    terms = np.column_stack([reach * trend, 0.5 * reach * before, 0.3 * reach * latest, weeks[:, _TERMS:]])
    situations = np.column_stack([2 * latest, 3 * trend, 3 * (trend + before), 1.5 * weeks[:, _SEASON]])
    return terms, situations, latest


def _index_weights(pools: int) -> Floats:
    return np.repeat([0.3, 0.12], pools)


def _signals(x: dict[Any, Any]) -> dict[Any, Any]:
    signals = x.copy()
    for name in CONTEXT:
        signals.pop(name, None)
    return signals


def _number(x: dict[Any, Any], name: str, default: float) -> float:
    value = x.get(name)
    return float(value) if value is not None and np.isfinite(value) else default
