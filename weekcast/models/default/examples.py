"""One week as the `Nowcaster` sees it: what the figures and the pooled signals say, as terms for a regression."""

from typing import Any, NamedTuple

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.default.pool import Pooled
from weekcast.models.maths.ridge import Likeness
from weekcast.models.maths.year import new_year_terms, season_terms
from weekcast.models.outlook.outlook import Start

SIGNAL_TERMS = 6
"""The first terms come from each pool: its four views and its two indices."""
_LIKENESS = Likeness(4, tuning.SIGNAL_LIKENESS_TERMS)
_OTHER_TERMS = {
    **dict.fromkeys(("newest", "above_lately", "above_usual", "trend", "volume", "constant"), 1),
    "season": 2,
    "holidays": 4,
    "likeness": tuning.SIGNAL_LIKENESS_TERMS,
}
"""The terms after those of the pools, and how many there are of each."""


class Example(NamedTuple):
    """A departure is the logarithm of a figure over the expected one, after adding `shift` to both."""

    day: float
    start: Start
    shift: float
    pooled: Pooled | None
    terms: Floats
    newest: float
    """The departure of the newest figure."""

    @classmethod
    def of(cls, day: float, start: Start, pooled: Pooled | None, pools: int, lately: float, volume: float) -> "Example":
        """`day` is NaN if the time of year is unknown. `lately` is the usual figure of the last months."""
        shift, signals = tuning.FIGURE_SHIFT * start.usual + 1e-100, np.zeros((SIGNAL_TERMS, pools))
        if pooled is not None:
            signals = np.concatenate([departure(pooled.views, start.expected, shift), pooled.indices])
        figures = np.array([start.latest, start.previous, lately, tuning.MEAN_TO_USUAL * start.usual])
        newest, *others = departure(figures, start.expected, shift).tolist()
        trend, above_lately, above_usual = (newest - other for other in others)
        season, holidays = np.zeros(2), np.zeros(4)
        if day == day:
            season, holidays = season_terms(day), np.subtract(*new_year_terms([day - 6, day - 6 - 7 * start.gap]))[:4]
        likeness = _LIKENESS(np.array([above_usual, trend, *season]) * tuning.SIGNAL_SITUATION_FACTORS)
        own = [newest, above_lately, above_usual, trend, min(max(volume, -1), 1), 1.0]
        return cls(
            day, start, shift, pooled, np.concatenate([signals.ravel(), own, season, holidays, likeness]), newest
        )

    def departure(self, figures: Any) -> Any:
        return departure(figures, self.start.expected, self.shift)

    def figure(self, departed: float) -> float:
        expected = self.start.expected
        return max(expected + (expected + self.shift) * float(np.expm1(min(max(departed, -2), 2))), 0.0)

    def weight(self, figure: float, power: float) -> float:
        """More for a high week, and ever less for a figure so far off that it may be mistyped."""
        start, shift = self.start, self.shift
        height = (
            (figure + shift) ** 0.5 * (start.expected + shift) ** 0.5 / (tuning.MEAN_TO_USUAL * start.usual + shift)
        )
        credible = min(1, tuning.MISTYPED_SPREADS * start.spread / (abs(self.departure(figure)) + 1e-9))
        return float(min(height**power, tuning.HEAVIEST_WEEK) * credible**2)

    def effects(self, slopes: Floats) -> Floats:
        """How far each pooled signal's move since the newest figure shifts a departure with these slopes by term."""
        if (pooled := self.pooled) is None:
            return np.zeros(0)
        by_signal = slopes[: SIGNAL_TERMS * pooled.shares.shape[1]].reshape(SIGNAL_TERMS, -1) @ pooled.shares.T
        through_views = by_signal[:-2].sum(axis=0) * (self.departure(pooled.own_views) - self.newest)
        return np.clip(through_views + (by_signal[-2:] * pooled.own_moves).sum(axis=0), -2, 2)


def departure(figures: Any, expected: Any, shift: Any) -> Any:
    return np.minimum(np.maximum(np.log((figures + shift) / (expected + shift)), -2), 2)


def by_term(named: dict[str, Any], pools: int) -> Floats:
    """From numbers for kinds of term, as `tuning.EXPERTS` gives them, to one for each term of an example."""
    of_pools = np.repeat([*named.get("views", (0,) * 4), *named.get("indices", (0,) * 2)], pools)
    return np.r_[of_pools, np.repeat([named.get(name, 0.0) for name in _OTHER_TERMS], list(_OTHER_TERMS.values()))]
