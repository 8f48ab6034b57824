"""The default model's estimate from changes, as a River regressor."""

import math
from typing import Any

import numpy as np
from river import base

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.explanation import Explanation, limited
from weekcast.models.default.pool import SignalPool
from weekcast.models.default.terms import DAY, FIGURE, LAGS, SIGNALS, designs, week_row
from weekcast.models.maths.regression import Ridge, week_weights
from weekcast.models.maths.scale import LogScale

CONTEXT = ("day", "gap", "latest", "previous", "earlier", "baseline", "volume")
"""The features that are not signals."""
VOLUME = "volume"


class Nowcaster(base.Regressor):
    """Predicts how far a figure has moved since the newest official one, from how far the signals have moved.

    Signals are ranked by their running correlation with the target, and the best are pooled into a few indices. A
    ridge regression maps the indices, the trend, the newest figure and the time of year to the change in the figure's
    logarithm, and the most similar past weeks correct it. A second ridge starts from the baseline instead of the
    newest figure, and gains weight where that is noisy or old. Working on changes makes the model indifferent to a
    platform's growth, and to signals whose counts jump for good.

    Every feature is optional:

    - `latest`, `previous`, `earlier`: the three newest official figures. By default, the newest target learned.
    - `baseline`: the usual figure of the last months.
    - `gap`: weeks from the newest official figure to the week predicted.
    - `day`: the middle of the week, in days since 1970. Learning a day again revises its figure.
    - `volume`: the change that all signals share.
    - any other: a signal's change in logarithm over the gap or, if its name ends in `HEIGHT_SUFFIX`, the logarithm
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
        pools: tuple[int, ...] = tuning.POOLS,
        penalty: float = tuning.PENALTY,
        half_life: float = tuning.HALF_LIFE,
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
        moves = limited(scale.log(figure) - scale.log(np.array([latest, baseline])))
        # Its indices are those from before its figure was known, so the ridge learns how far to trust them.
        week = self._row(x, self._pool.learn(_signals(x), moves).indices, figure)
        self._weeks = np.concatenate([self._weeks[1 - tuning.TRAINING_WEEKS :], week])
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
        if len(self._weeks) < tuning.LEAST_TRAINING_WEEKS:
            return Explanation(float(self._lags(x)[0]), {})
        scale, pooled = self.scale, self._pool.pool(_signals(x))
        week = self._row(x, pooled.indices, math.nan)
        fit = self._ridges(week, scale) if self.regressor is None else _delegate(self.regressor, week, scale)
        change, slopes, confidence = fit
        names, pulls = pooled.names, pooled.shares @ slopes[1:]
        if volume := week[0, SIGNALS][0]:
            names, pulls = [*names, VOLUME], np.append(pulls, volume * slopes[0])
        return Explanation.of(scale, scale.log(week[0, LAGS][0]), change, names, pulls, confidence)

    @property
    def scale(self) -> LogScale:
        """The scale of the figures learned."""
        return LogScale.of(self._weeks[:, FIGURE])

    def weeks_until(self, x: dict[Any, Any]) -> Floats:
        """The weeks that it remembers and then this one, without its signals, as rows of `week_row`."""
        return np.concatenate([self._credible(self.scale), self._row(x, np.zeros(2 * len(self.pools)), math.nan)])

    def ranking(self) -> list[tuple[str, float]]:
        """The best signals, each with its correlation to the target, shrunk where it rests on few weeks."""
        return self._pool.ranking()

    def _ridges(self, week: Floats, scale: LogScale) -> tuple[float, Floats, float]:
        """The change in logs since the newest figure, its slope in each of `SIGNALS`, and the confidence."""
        learned = self._credible(scale)
        near, far, situations = designs(np.concatenate([learned, week]), scale)
        changes = limited(scale.log(learned[:, FIGURE]) - near.start[:-1])
        weights = week_weights(near.start[:-1] + changes / 2, self.half_life)
        # The `near` ridge starts from the newest figure and the `far` one from the baseline, `lead` below it.
        lead = near.start - far.start
        first = Ridge.fit(near.terms[:-1], changes, weights, self.penalty)
        second = Ridge.fit(far.terms[:-1], changes + lead[:-1], weights, self.penalty)
        share = 1 / (1 + (second.squared_error / first.squared_error) ** tuning.RIDGE_PREFERENCE)
        offsets = situations[:-1] - situations[-1]
        from_near = near.terms[-1] @ first.coefficients + first.correction(offsets)
        from_far = far.terms[-1] @ second.coefficients + second.correction(offsets) - lead[-1]
        slopes = (1 - share) * near.signal_slopes(first.coefficients) + share * far.signal_slopes(second.coefficients)
        change = float((1 - share) * from_near + share * from_far)
        # With few weeks learned, or none like this one, the newest figure is the safer guess.
        confidence = first.confidence(near.terms[-1], tuning.CHANGES_USUAL_LEVERAGE)
        # High figures have always fallen back, but that says little about an outbreak beyond all experience.
        (latest, previous, earlier, _), ceiling = (
            scale.log(week[0, LAGS]),
            near.start[: -tuning.LEAST_TRAINING_WEEKS].max(),
        )
        if change < 0 and ceiling < earlier < previous < latest:
            confidence *= math.exp(-tuning.RECORD_CAUTION * (previous - ceiling))
        return change, slopes, confidence

    def _credible(self, scale: LogScale) -> Floats:
        """The weeks learned, without those that rest on a figure far above all others, as a mistyped one is."""
        highest = scale.log(np.maximum(self._weeks[:, FIGURE], self._weeks[:, LAGS].max(axis=1)))
        credible = (
            highest
            < scale.log(np.partition(self._weeks[:, FIGURE], -tuning.CREDIBLE_RANK)[-tuning.CREDIBLE_RANK])
            + tuning.MISTYPED
        )
        return self._weeks[credible] if credible.sum() >= tuning.LEAST_TRAINING_WEEKS else self._weeks

    def _lags(self, x: dict[Any, Any]) -> Floats:
        """The three newest figures and the baseline. A missing one repeats the one before."""
        lags = [self._weeks[-1, FIGURE] if len(self._weeks) else 0.0]
        for name in ("latest", "previous", "earlier", "baseline"):
            lags.append(max(_number(x, name, lags[-1]), 0.0))
        return np.array(lags[1:])

    def _row(self, x: dict[Any, Any], indices: Floats, figure: float) -> Floats:
        day, gap = _number(x, "day", math.nan), max(_number(x, "gap", 1.0), 1.0)
        return week_row(figure, day, gap, self._lags(x), np.append(limited(_number(x, VOLUME, 0.0)), indices))


def _delegate(regressor: base.Regressor, week: Floats, scale: LogScale) -> tuple[float, Floats, float]:
    """As `Nowcaster._ridges`, with slopes measured by leaving each term out."""
    design = designs(week, scale)[0]
    terms: dict[Any, float] = dict(enumerate(design.terms[0].tolist()))
    slopes = []
    change = float(regressor.predict_one(terms) or 0.0)
    for key, term in list(terms.items())[-len(design.signal_factors) :]:
        slopes.append(term and (change - float(regressor.predict_one(terms | {key: 0.0}) or 0.0)) / term)
    finite = np.nan_to_num([change, *slopes], posinf=0, neginf=0)
    return float(finite[0]), design.signal_slopes(finite[1:]), 1.0


def _signals(x: dict[Any, Any]) -> dict[Any, Any]:
    signals = x.copy()
    for name in CONTEXT:
        signals.pop(name, None)
    return signals


def _number(x: dict[Any, Any], name: str, default: float) -> float:
    value = x.get(name)
    return float(value) if value is not None and math.isfinite(value) else default
