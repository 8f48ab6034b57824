"""What signals add to the official figures, as a River regressor."""

import math
from typing import Any, NamedTuple

import numpy as np
from river import base

from weekcast.models import tuning
from weekcast.models.default.examples import SIGNAL_TERMS, Example, by_term
from weekcast.models.default.experts import REVISED_WEEKS, Correction, Experts
from weekcast.models.default.pool import SignalPool, Signals
from weekcast.models.outlook.outlook import Start

CONTEXT = (
    *("day", "gap", "latest", "previous", "earlier", "baseline"),
    *("volume", "expected", "spread", "signals", "sooner"),
)
"""The features that are not the change of one signal."""
LEVEL_SUFFIX = "\tlevel"

_GAPS = 6
"""Each gap up to this has experts of its own, and longer ones share the last."""


class Explanation(NamedTuple):
    """A prediction, and how far each signal that took part moved it, in the figures' unit."""

    value: float
    effects: dict[str, float]
    narrowing: float = 1.0
    """The size of its errors so far against those of `expected`."""


class Nowcaster(base.Regressor):
    """Predicts a week's figure from how far its signals depart from what the official figures led one to expect.

    Each signal has a running line to the figures. The best by correlation are pooled, and three ridge regressions
    weigh what the pools say. Each one's correction counts as far as it has proved right. `learn_one` updates running
    sums, in the same time however long the history, and keeps only the last 13 examples.

    Every feature is optional:

    - `latest`, `previous`: the two newest official figures. By default, the newest target learned.
    - `expected`, `spread`: a forecast from the figures alone, by default `latest`, and its usual error in logs.
    - `baseline`: the usual figure.
    - `gap`: weeks from the newest official figure to the week predicted.
    - `day`: the middle of the week, in days since 1970. Learning one of the last 13 days again revises its figure.
    - `volume`: the change that all signals share.
    - `signals`: the values of many signals at once, as `Signals`.
    - `sooner`: the features of the same week at a shorter gap, for `learn_one` to learn as well.
    - any other: a signal's change in logarithm over the gap or, if its name ends in `LEVEL_SUFFIX`, the logarithm
      of its ratio to its own baseline.

    Parameters
    ----------
    pools
        How many of the best signals make up each pool.
    penalty
        The strength of the ridges.
    half_life
        The number of figures after which a week counts half.
    regressor
        Another River regressor, to learn the change since the newest figure instead of the ridges.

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

    STORED = ("pool", "experts", "days", "newest", "mean_root")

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
        self.experts: dict[int, Experts] = {}
        """By gap."""
        self.days: list[float] = []
        """Those of the last examples."""
        self.newest = 0.0
        self.mean_root = np.zeros(2)
        """The number of figures, and the sum of their roots."""

    def new_part(self, gap: int) -> Experts:
        """A fresh value for `experts`."""
        return Experts(gap, len(self.pools), self.penalty, self.half_life)

    def learn_one(self, x: dict[Any, Any], y: Any) -> None:
        figure, day = max(float(y), 0.0), _number(x, "day", math.nan)
        if not math.isfinite(figure):
            return
        if day in self.days:
            for experts in self.experts.values():
                experts.revise(day, figure)
            return
        if day == day:
            self.days = [*self.days[1 - REVISED_WEEKS :], day]
        start, signals = self._read(x)
        self._learn_correction(x, self._example(x, start, signals), figure)
        if (sooner := x.get("sooner")) and start.gap <= _GAPS:
            self._learn_correction(sooner, self._example(sooner, *self._read(sooner)), figure)
        self.learn_signals(signals, figure, start.latest, start.gap)

    def learn_signals(self, signals: Signals, figure: float, latest: float, gap: int) -> None:
        """The part of `learn_one` that needs no forecast: how each signal follows the figures.

        `latest` is the figure of the week that the signals' `before` values are of, or NaN.
        """
        self.newest, self.mean_root = figure, tuning.CORRELATION_MEMORY * self.mean_root + (1, math.sqrt(figure))
        self.pool.learn(signals, figure, latest, self._usual(), gap)

    def predict_one(self, x: dict[Any, Any]) -> float:
        return self.explain_one(x).value

    def explain_one(self, x: dict[Any, Any]) -> Explanation:
        """The prediction, with each signal's effect in the target's unit."""
        start, signals = self._read(x)
        example = self._example(x, start, signals)
        if self.regressor is not None:
            correction = _delegate(self.regressor, example, len(self.pools))
        elif self.experts and _adds_something(x, example):
            correction = self._experts_near(start.gap).correction(example)
        else:
            return Explanation(start.expected, {})
        value = example.figure(correction.departure)
        effects = (value + example.shift) * -np.expm1(-example.effects(correction.slopes))
        names = [signals.names[at] for at in example.pooled.places] if example.pooled else []
        return Explanation(value, dict(zip(names, effects.tolist(), strict=True)), correction.narrowing)

    def ranking(self) -> list[tuple[str, float]]:
        """The best signals, each with its correlation to the target, shrunk where it rests on few weeks."""
        return self.pool.ranking()

    def rescale(self, factor: float) -> None:
        """The figures learned would be `factor` times as large under a new case definition."""
        self.pool.rescale(factor)
        for experts in self.experts.values():
            experts.rescale(factor)
        self.newest, self.mean_root = self.newest * factor, self.mean_root * (1, math.sqrt(factor))

    def _usual(self) -> float:
        return float(self.mean_root[1] / (self.mean_root[0] + 1e-300)) ** 2

    def _learn_correction(self, x: dict[Any, Any], example: Example, figure: float) -> None:
        if self.regressor is not None:
            self.regressor.learn_one(_named_terms(example, len(self.pools)), example.departure(figure) - example.newest)
        elif _adds_something(x, example):
            if (gap := min(example.start.gap, _GAPS)) not in self.experts:
                self.experts[gap] = self.new_part(gap)
            self.experts[gap].learn(example, figure)

    def _experts_near(self, gap: int) -> Experts:
        """Those of the nearest gap, passing over any that has come up too seldom to have learned much."""
        enough = min(max(experts.weeks for experts in self.experts.values()) / 2, tuning.WARM_WEEKS)
        practised = (at for at, experts in self.experts.items() if experts.weeks >= enough)
        return self.experts[min(practised, key=lambda at: (abs(at - gap), at))]

    def _read(self, x: dict[Any, Any]) -> tuple[Start, Signals]:
        latest = max(_number(x, "latest", self.newest), 0.0)
        previous, expected = (max(_number(x, name, latest), 0.0) for name in ("previous", "expected"))
        usual, gap = max(_number(x, "baseline", self._usual() or latest), 0.0), max(round(_number(x, "gap", 1)), 1)
        start = Start(gap, latest, previous, usual, expected, max(_number(x, "spread", tuning.ASSUMED_SPREAD), 1e-9))
        return start, x["signals"] if isinstance(x.get("signals"), Signals) else _from_changes(x, latest, usual)

    def _example(self, x: dict[Any, Any], start: Start, signals: Signals) -> Example:
        pooled, lately = self.pool.pool(signals, start.latest, start.gap), self.pool.lately or start.latest
        return Example.of(_number(x, "day", math.nan), start, pooled, len(self.pools), lately, _number(x, "volume", 0))


def _adds_something(x: dict[Any, Any], example: Example) -> bool:
    """Without signals, a forecast from the figures already holds all that the other terms could add."""
    return example.pooled is not None or "expected" not in x


def _from_changes(x: dict[Any, Any], latest: float, usual: float) -> Signals:
    """A signal given by its change counts as a series that stood at the newest figure, and has moved that far."""
    changes = {str(name): _number(x, name, math.nan) for name in x if name not in CONTEXT}
    names = tuple(sorted(changes))
    starts = np.array([usual if name.endswith(LEVEL_SUFFIX) else latest for name in names])
    now = starts * np.exp(np.clip([changes[name] for name in names], -2, 2))
    return Signals(names, now, np.full(len(names), latest))


def _named_terms(example: Example, pools: int) -> dict[Any, float]:
    """For another regressor: the terms of the expert that starts from the newest figure, by their place."""
    freedoms = by_term(tuning.MOVE_EXPERT.freedoms, pools)
    return {at: float(example.terms[at] * freedoms[at]) for at in np.flatnonzero(freedoms).tolist()}


def _delegate(regressor: base.Regressor, example: Example, pools: int) -> Correction:
    """Its correction, with slopes in the signals' terms that are measured by leaving each out."""
    given, slopes = _named_terms(example, pools), np.zeros(len(example.terms))
    change = float(regressor.predict_one(given) or 0.0)
    for at, term in given.items():
        if term and at < SIGNAL_TERMS * pools:
            slopes[at] = (change - float(regressor.predict_one(given | {at: 0.0}) or 0.0)) / example.terms[at]
    finite = np.nan_to_num([change, *slopes], posinf=0, neginf=0)
    return Correction(example.newest + float(finite[0]), finite[1:], 1.0)


def _number(x: dict[Any, Any], name: Any, default: float) -> float:
    value = x.get(name)
    return float(value) if value is not None and math.isfinite(value) else default
