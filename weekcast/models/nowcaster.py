"""The default model, as a River regressor."""

import math
from typing import Any, NamedTuple

import numpy as np
from river import base

from weekcast.models.contract import Floats
from weekcast.models.pool import Pooled, SignalPool
from weekcast.models.regression import Ridge, week_weights
from weekcast.models.scale import LogScale
from weekcast.models.terms import DAY, FIGURE, LAGS, SIGNALS, designs, week_row

CONTEXT = ("day", "gap", "latest", "previous", "earlier", "baseline", "volume")
"""The features that are not signals."""
VOLUME = "volume"

_MOST_WEEKS = 400
_LEAST_WEEKS = 8
_LARGEST_CHANGE = 2.0
_LEARNING_WEEKS = 30
_USUAL_LEVERAGE = 0.4
_PREFERENCE = 4
"""Each regression's weight is its squared error to the power of minus this."""


class Explanation(NamedTuple):
    """A prediction, and how far each signal that took part moved it."""

    value: float
    effects: dict[str, float]


class Nowcaster(base.Regressor):
    """Predicts how far a figure has moved since the newest official one, from how far the signals have moved.

    Signals are ranked by their running correlation with the target, and the best are pooled into a few indices. A
    ridge regression maps the indices, the trend, the level and the time of year to the change in the figure's
    logarithm, and the most similar past weeks correct it. A second ridge starts from the baseline instead of the
    newest figure, and gains weight where that is noisy or old. Working on changes makes the model indifferent to a
    platform's growth, and to signals that jump in level.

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
        Another River regressor, to learn the change from the same terms instead of the ridges.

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
        self._weeks = np.empty((0, SIGNALS.start + 1 + 2 * len(pools)))

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        figure = max(float(y), 0.0)
        if not math.isfinite(figure) or self.revise(_number(x, "day", math.nan), figure):
            return
        scale, (latest, _, _, baseline) = LogScale.of(np.append(self._weeks[:, FIGURE], figure)), self._lags(x)
        moves = _limited(scale.level(figure) - scale.level(np.array([latest, baseline])))
        # Its indices are those from before its figure was known, so the ridge learns how far to trust them.
        week = self._row(x, self._pool.learn(_signals(x), moves), figure)
        self._weeks = np.concatenate([self._weeks[1 - _MOST_WEEKS :], week])
        if self.regressor is not None:
            self.regressor.learn_one(dict(enumerate(designs(week, scale)[0].terms[0].tolist())), float(moves[0]))

    def revise(self, day: float, figure: float) -> bool:
        """Replace the figure of a week already learned, and tell whether there was one."""
        same = self._weeks[:, DAY] == day
        self._weeks[same, FIGURE] = figure
        return bool(same.any())

    def predict_one(self, x: dict[Any, Any]) -> float:
        return self.explain_one(x).value

    def explain_one(self, x: dict[Any, Any]) -> Explanation:
        """The prediction, with each signal's effect in the target's unit."""
        if len(self._weeks) < _LEAST_WEEKS:
            return Explanation(float(self._lags(x)[0]), {})
        scale, pooled = LogScale.of(self._weeks[:, FIGURE]), self._pool.pool(_signals(x))
        week = self._row(x, pooled, math.nan)
        change, slopes = self._ridges(week, scale) if self.regressor is None else _delegate(self.regressor, week, scale)
        level = scale.level(week[0, LAGS][0]) + _limited(change)
        names, pulls = pooled.names, pooled.shares @ slopes[1:]
        if volume := week[0, SIGNALS][0]:
            names, pulls = [*names, VOLUME], np.append(pulls, volume * slopes[0])
        effects = scale.figure(level) - scale.figure(level - _limited(pulls))
        return Explanation(float(scale.figure(level)), dict(zip(names, effects.tolist(), strict=True)))

    def ranking(self) -> list[tuple[str, float]]:
        """The best signals, each with its correlation to the target, shrunk where it rests on few weeks."""
        return self._pool.ranking()

    def _ridges(self, week: Floats, scale: LogScale) -> tuple[float, Floats]:
        """The change in level since the newest figure, and its slope in each of `SIGNALS`."""
        near, far, situations = designs(np.concatenate([self._weeks, week]), scale)
        changes = _limited(scale.level(self._weeks[:, FIGURE]) - near.start[:-1])
        weights = week_weights(near.start[:-1] + changes / 2, self.half_life)
        lead = near.start - far.start
        first = Ridge.fit(near.terms[:-1], changes, weights, self.penalty)
        second = Ridge.fit(far.terms[:-1], changes + lead[:-1], weights, self.penalty)
        share = 1 / (1 + (second.squared_error / first.squared_error) ** _PREFERENCE)
        from_near = near.terms[-1] @ first.coefficients + first.correction(situations[:-1] - situations[-1])
        from_far = far.terms[-1] @ second.coefficients - lead[-1]
        slopes = (1 - share) * near.signal_slopes(first.coefficients) + share * far.signal_slopes(second.coefficients)
        change = float((1 - share) * from_near + share * from_far)
        # With few weeks learned, or none like this one, the newest figure is the safer guess.
        confidence = 1 - math.exp(-len(changes) / _LEARNING_WEEKS)
        confidence /= 1 + max(first.leverage(near.terms[-1]) - _USUAL_LEVERAGE, 0.0)
        # High figures have always fallen back, but that says little about an outbreak beyond all experience.
        (latest, previous, earlier, _), ceiling = scale.level(week[0, LAGS]), near.start[:-_LEAST_WEEKS].max()
        if change < 0 and ceiling < earlier < previous < latest:
            confidence *= math.exp(-3 * (previous - ceiling))
        return confidence * change, confidence * slopes

    def _lags(self, x: dict[Any, Any]) -> Floats:
        """The three newest figures and the baseline. A missing one repeats the one before."""
        lags = [self._weeks[-1, FIGURE] if len(self._weeks) else 0.0]
        for name in ("latest", "previous", "earlier", "baseline"):
            lags.append(max(_number(x, name, lags[-1]), 0.0))
        return np.array(lags[1:])

    def _row(self, x: dict[Any, Any], pooled: Pooled, figure: float) -> Floats:
        day, gap = _number(x, "day", math.nan), max(_number(x, "gap", 1.0), 1.0)
        return week_row(figure, day, gap, self._lags(x), np.append(_limited(_number(x, VOLUME, 0.0)), pooled.indices))


def _delegate(regressor: base.Regressor, week: Floats, scale: LogScale) -> tuple[float, Floats]:
    """As `Nowcaster._ridges`, with slopes measured by leaving each term out."""
    design = designs(week, scale)[0]
    terms: dict[Any, float] = dict(enumerate(design.terms[0].tolist()))
    slopes = []
    change = float(regressor.predict_one(terms) or 0.0)
    for key, term in list(terms.items())[-len(design.signal_factors) :]:
        slopes.append(term and (change - float(regressor.predict_one(terms | {key: 0.0}) or 0.0)) / term)
    return change if math.isfinite(change) else 0.0, design.signal_slopes(np.nan_to_num(slopes, posinf=0, neginf=0))


def _limited(change: Any) -> Any:
    return np.minimum(np.maximum(change, -_LARGEST_CHANGE), _LARGEST_CHANGE)


def _signals(x: dict[Any, Any]) -> dict[Any, Any]:
    signals = x.copy()
    for name in CONTEXT:
        signals.pop(name, None)
    return signals


def _number(x: dict[Any, Any], name: str, default: float) -> float:
    value = x.get(name)
    return float(value) if value is not None and math.isfinite(value) else default
