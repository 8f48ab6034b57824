"""What signals add to the official figures, as a River regressor."""

import math
from typing import Any, NamedTuple

import numpy as np
from river import base

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.pool import Pooled, SignalPool, Signals
from weekcast.models.maths.ridge import Likeness, OnlineRidge
from weekcast.models.maths.year import holiday_terms, season_terms

CONTEXT = ("day", "gap", "latest", "previous", "earlier", "baseline", "volume", "expected", "spread", "signals")
"""The features that are not the change of one signal."""
LEVEL_SUFFIX = "\tlevel"

_GAPS = 6
"""Each gap up to this has a ridge of its own, and longer ones share the last."""
_REVISED_WEEKS = 13
_LIKENESS = Likeness(4, tuning.SIGNAL_LIKENESS_TERMS)


class Explanation(NamedTuple):
    """A prediction, and how far each signal that took part moved it, in the figures' unit."""

    value: float
    effects: dict[str, float]
    narrowing: float = 1.0
    """The size of its errors so far against those of `expected`."""


class _Week(NamedTuple):
    """One example. A departure is the logarithm of a figure over the expected one, after adding `shift` to both."""

    gap: int
    latest: float
    expected: float
    usual: float
    shift: float
    signals: Signals
    pooled: Pooled | None
    terms: Floats

    def departure(self, figures: Any) -> Any:
        return _departure(figures, self.expected, self.shift)

    def figure(self, departures: Any) -> Any:
        return np.maximum(self.expected + (self.expected + self.shift) * np.expm1(departures), 0.0)


class Nowcaster(base.Regressor):
    """Predicts a week's figure from how far its signals depart from what the official figures led one to expect.

    Each signal has a running line to the figures. The best by correlation are pooled, and a ridge regression weighs
    what the pools say. Its correction counts as far as such corrections have proved right. `learn_one` updates running
    sums, in the same time however long the history, and `predict_one` fits nothing.

    Every feature is optional:

    - `latest`, `previous`: the two newest official figures. By default, the newest target learned.
    - `expected`, `spread`: a forecast from the figures alone, by default `latest`, and its usual error in logs.
    - `baseline`: the usual figure.
    - `gap`: weeks from the newest official figure to the week predicted.
    - `day`: the middle of the week, in days since 1970. Learning one of the last 13 days again revises its figure.
    - `volume`: the change that all signals share.
    - `signals`: the values of many signals at once, as `Signals`.
    - any other: a signal's change in logarithm over the gap or, if its name ends in `LEVEL_SUFFIX`, the logarithm
      of its ratio to its own baseline.

    Parameters
    ----------
    pools
        How many of the best signals make up each pool.
    penalty
        The strength of the ridge.
    half_life
        The number of figures after which a week counts half.
    regressor
        Another River regressor, to learn the departure from the same terms instead of the ridge.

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
    >>> round(cases[98]), round(cases[100]), 100 < model.predict_one(features(100)) < 108
    (90, 103, True)
    """

    STORED = ("pool", "ridges", "records", "newest", "mean_root")

    def __init__(
        self,
        pools: tuple[int, ...] = tuning.POOLS,
        penalty: float = tuning.PENALTY,
        half_life: float = tuning.HALF_LIFE,
        regressor: base.Regressor | None = None,
    ) -> None:
        self.pools = pools
        self.penalty = penalty
        self.half_life = half_life
        self.regressor = regressor
        self.pool = SignalPool(pools)
        self.ridges = [OnlineRidge(penalty * tuning.PENALTY_FACTOR, 0.5 ** (1 / half_life)) for _ in range(_GAPS)]
        self.records = np.zeros((_GAPS, 6))
        """By gap, running sums over the corrections as first made: weeks, correction times departure, correction
        squared, the spread squared, and the errors with and without it."""
        self.newest = 0.0
        self.mean_root = np.zeros(2)
        """The number of figures, and the sum of their roots."""
        self._learned: dict[float, tuple[_Week, float, float]] = {}
        """By day: the last examples, each with its departure and weight."""

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        figure, day = max(float(y), 0.0), _number(x, "day", math.nan)
        if not math.isfinite(figure):
            return
        if day in self._learned:
            week, departure, weight = self._learned[day]
            self._learned[day] = week, week.departure(figure), weight
            if self.regressor is None and len((ridge := self.ridges[min(week.gap, _GAPS) - 1]).moments):
                left = weight * ridge.memory ** sum(other > day for other in self._learned)
                ridge.correct(week.terms, week.departure(figure) - departure, left)
            return
        week, _, _ = learned = self.learn_correction(x, figure)
        if day == day:
            self._learned = dict([*self._learned.items()][1 - _REVISED_WEEKS :]) | {day: learned}
        self.learn_signals(week.signals, figure, week.latest)

    def learn_correction(self, x: dict[Any, Any], figure: float) -> tuple[_Week, float, float]:
        """The first half of `learn_one`. A week can teach it at several gaps, before its signals are learned once."""
        week = self._week(x)
        departure, spread = float(week.departure(figure)), _number(x, "spread", tuning.ASSUMED_SPREAD)
        height = math.sqrt(figure + week.shift) * math.sqrt(week.expected + week.shift)
        height /= tuning.MEAN_TO_USUAL * week.usual + week.shift
        weight = min(height**tuning.HIGH_WEEK_POWER, tuning.HEAVIEST_WEEK)
        weight *= min(1, tuning.MISTYPED_SPREADS * spread / (abs(departure) + 1e-9)) ** 2
        if self.regressor is not None:
            self.regressor.learn_one(dict(enumerate(week.terms.tolist())), departure)
        elif week.pooled is not None or "expected" not in x:
            at = min(week.gap, _GAPS) - 1
            correction = self._correction(at, week, spread)
            errors = np.minimum(np.abs(departure - np.array([self._trust(at) * correction, 0])) / spread, 8)
            self.records[at] *= tuning.RECORD_MEMORY
            squares = weight * np.array([correction * departure, correction**2, spread**2])
            self.records[at] += 1, *squares, *(weight**0.5 * errors)
            self.ridges[at].learn_rows(week.terms[None], np.array([departure]), np.array([weight]))
        return week, departure, weight

    def learn_signals(self, signals: Signals, figure: float, earlier: float) -> None:
        """The second half. `earlier` is the figure of the week that the signals' `before` values are of."""
        self.newest, self.mean_root = figure, tuning.CORRELATION_MEMORY * self.mean_root + (1, math.sqrt(figure))
        self.pool.learn(signals, figure, earlier, self._usual())

    def predict_one(self, x: dict[Any, Any]) -> float:
        return self.explain_one(x).value

    def explain_one(self, x: dict[Any, Any]) -> Explanation:
        """The prediction, with each signal's effect in the target's unit."""
        week, narrowing, views = self._week(x), 1.0, len(tuning.VIEW_FACTORS) * len(self.pools)
        if self.regressor is not None:
            correction, slopes = _delegate(self.regressor, week.terms, views)
        elif not len(trained := np.flatnonzero(self.records[:, 0])) or (week.pooled is None and "expected" in x):
            return Explanation(week.expected, {})
        else:
            at = int(trained[np.abs(trained + 1 - week.gap).argmin()])
            correction = self._trust(at) * self._correction(at, week, _number(x, "spread", tuning.ASSUMED_SPREAD))
            slopes = self._trust(at) * self.ridges[at].coefficients[:views]
            narrowing = float(np.divide(*(self.records[at, 4:] + tuning.NARROWING_DOUBT)))
        value, effects = float(week.figure(np.clip(correction, -2, 2))), {}
        if (pooled := week.pooled) is not None:
            of_pools = np.dot(tuning.VIEW_FACTORS, slopes.reshape(-1, len(self.pools)))
            pulls = (pooled.shares @ of_pools) * (week.departure(pooled.own_changes) - week.departure(week.latest))
            moved = (value + week.shift) * -np.expm1(-np.clip(pulls, -2, 2))
            effects = {week.signals.names[at]: effect for at, effect in zip(pooled.places, moved.tolist(), strict=True)}
        return Explanation(value, effects, narrowing)

    def ranking(self) -> list[tuple[str, float]]:
        """The best signals, each with its correlation to the target, shrunk where it rests on few weeks."""
        return self.pool.ranking()

    def rescale(self, factor: float) -> None:
        """The figures learned would be `factor` times as large under a new case definition."""
        self.pool.rescale(factor)
        self.newest, self.mean_root = self.newest * factor, self.mean_root * (1, math.sqrt(factor))

    def _usual(self) -> float:
        return float(self.mean_root[1] / (self.mean_root[0] + 1e-300)) ** 2

    def _trust(self, at: int) -> float:
        """The share of its corrections that would have been best so far."""
        weeks, products, squares, spreads = self.records[at, :4].tolist()
        doubt = tuning.TRUST_DOUBT * spreads / max(weeks, 1) + 1e-12
        return min(max((products + doubt * tuning.FIRST_TRUST) / (squares + doubt), 0.0), tuning.LARGEST_TRUST)

    def _correction(self, at: int, week: _Week, spread: float) -> float:
        """Less of it in a week unlike those learned, and none of what only a news story could explain."""
        ridge = self.ridges[at]
        correction = float(ridge.predict_rows(week.terms[None])[0]) / (1 + ridge.leverage(week.terms))
        if correction > 0:  # While the figures are low, a jump in attention is likelier than a jump in illness.
            height = week.latest / (week.usual + week.shift)
            most = float(np.interp(height, *tuning.CREDIBLE_RISE)) * spread + 1e-9
            correction /= (1 + (correction / most) ** 4) ** 0.25
        return correction / (1 + (correction / (tuning.INCREDIBLE_SPREADS * spread + 1e-9)) ** 8)

    def _week(self, x: dict[Any, Any]) -> _Week:
        latest = max(_number(x, "latest", self.newest), 0.0)
        previous, expected = (max(_number(x, name, latest), 0.0) for name in ("previous", "expected"))
        usual = max(_number(x, "baseline", self._usual() or latest), 0.0)
        gap, day = max(round(_number(x, "gap", 1)), 1), _number(x, "day", math.nan)
        shift = tuning.FIGURE_SHIFT * usual + 1e-100
        signals = x["signals"] if isinstance(x.get("signals"), Signals) else _from_changes(x, latest, usual)
        pooled = self.pool.pool(signals, latest, gap)
        views, means = np.zeros((len(tuning.VIEW_FACTORS), len(self.pools))), np.zeros(2)
        if pooled is not None:
            views, means = (_departure(one, expected, shift) for one in (pooled.views, pooled.usual))
        back, before = _departure(np.array([latest, previous]), expected, shift)
        season, holidays = np.zeros(2), np.zeros(4)
        if day == day:  # Three days less centre the last holiday terms on Christmas and the weeks around it.
            season, holidays = season_terms(day), np.subtract(*holiday_terms([day - 3, day - 3 - 7 * gap]))[-5:-1]
        height = -_departure(tuning.MEAN_TO_USUAL * usual, latest, shift)
        terms = [
            (views.T * tuning.VIEW_FACTORS).T.ravel(),
            tuning.HEIGHT_FACTOR * np.array([back, *means]),
            [tuning.TREND_FACTOR * (back - before), tuning.VOLUME_FACTOR * min(max(_number(x, "volume", 0.0), -1), 1)],
            tuning.SEASON_FACTOR * np.array([*season, 0.6]),
            tuning.HOLIDAY_FACTOR * holidays,
            tuning.LIKENESS_FACTOR
            * _LIKENESS(np.array([height, back - before, *season]) * tuning.SIGNAL_SITUATION_FACTORS),
        ]
        return _Week(gap, latest, expected, usual, shift, signals, pooled, np.concatenate(terms))


def _departure(figures: Any, expected: float, shift: float) -> Any:
    return np.minimum(np.maximum(np.log((figures + shift) / (expected + shift)), -2), 2)


def _from_changes(x: dict[Any, Any], latest: float, usual: float) -> Signals:
    """A signal given by its change counts as a series that stood at the newest figure, and has moved that far."""
    changes = {str(name): _number(x, name, math.nan) for name in x if name not in CONTEXT}
    names = tuple(sorted(changes))
    starts = np.array([usual if name.endswith(LEVEL_SUFFIX) else latest for name in names])
    now = starts * np.exp(np.clip([changes[name] for name in names], -2, 2))
    return Signals(names, now, np.full(len(names), latest))


def _delegate(regressor: base.Regressor, terms: Floats, views: int) -> tuple[float, Floats]:
    """Its correction, and the slopes of that in the first terms, measured by leaving each out."""
    given: dict[Any, float] = dict(enumerate(terms.tolist()))
    correction = float(regressor.predict_one(given) or 0.0)
    slopes = [
        term and (correction - float(regressor.predict_one(given | {key: 0.0}) or 0.0)) / term
        for key, term in list(given.items())[:views]
    ]
    finite = np.nan_to_num([correction, *slopes], posinf=0, neginf=0)
    return float(finite[0]), finite[1:]


def _number(x: dict[Any, Any], name: Any, default: float) -> float:
    value = x.get(name)
    return float(value) if value is not None and math.isfinite(value) else default
