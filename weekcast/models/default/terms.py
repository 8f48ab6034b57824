"""The weeks that `Nowcaster` remembers, and the ways in which they become regression terms."""

from dataclasses import dataclass

import numpy as np

from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale
from weekcast.models.maths.year import holiday_terms, season_terms

FIGURE, DAY, GAP, LAGS, SEASON, HOLIDAYS, SIGNALS = 0, 1, 2, slice(3, 7), slice(7, 9), slice(9, 13), slice(13, None)
"""The columns of a week's row. `SIGNALS` holds the volume, the indices of changes, then those of levels."""

_LONGEST_TREND_WEEKS = 4


def week_row(figure: float, day: float, gap: float, lags: Floats, signals: Floats) -> Floats:
    """`lags` are the three newest figures and the baseline. Without a `day`, the time of year has no effect."""
    season, holidays = np.zeros(2), np.zeros(4)
    if np.isfinite(day):
        days = np.array([day, day - 7 * gap])
        season, holidays = season_terms(days)[0], np.subtract(*holiday_terms(days))
    return np.concatenate([[figure, day, gap], lags, season, holidays, signals])[None]


@dataclass(frozen=True)
class Design:
    """One regression's inputs, with a row for each week. A term's factor sets how freely the ridge may use it."""

    start: Floats
    """The level from which it predicts a change."""
    terms: Floats
    signal_factors: Floats
    """The factors of `SIGNALS`, which are the last terms."""

    @classmethod
    def of(
        cls, start: Floats, own: list[Floats], weeks: Floats, volume: float, changes: float, levels: float
    ) -> "Design":
        signals = weeks[:, SIGNALS]
        factors = np.array([volume, changes, levels]).repeat([1, signals.shape[1] // 2, signals.shape[1] // 2])
        return cls(start, np.column_stack([*own, signals * factors]), factors)

    def signal_slopes(self, coefficients: Floats) -> Floats:
        """How far the prediction moves with each of `SIGNALS`."""
        return coefficients[-len(self.signal_factors) :] * self.signal_factors


def designs(weeks: Floats, scale: LogScale) -> tuple[Design, Design, Floats]:
    """From the newest figure, from the baseline, and each week's situation, in which similar weeks lie close."""
    latest, previous, earlier, baseline = scale.level(weeks[:, LAGS].T)
    trend, before, height = latest - previous, previous - earlier, latest - baseline
    reach = _reach(weeks)
    calendar = [0.3 * reach, *_calendar(weeks)]
    momentum = [reach * trend, 0.5 * reach * before, 0.3 * reach * latest, 0.25 * height]
    return (
        Design.of(latest, momentum + calendar, weeks, volume=0.4, changes=0.3, levels=0.12),
        Design.of(baseline, [0.2 * baseline, 0.07 * height, *calendar], weeks, volume=0.3, changes=0.06, levels=0.1),
        _situations(weeks, latest, previous, earlier),
    )


def level_design(weeks: Floats, scale: LogScale) -> tuple[Floats, Floats, Floats]:
    """For a regression on the level itself: the newest figure's level, the terms other than signals, the situations."""
    latest, previous, earlier, _ = scale.level(weeks[:, LAGS].T)
    reach = _reach(weeks)
    own = [0.5 * latest, reach * (latest - previous), 0.5 * reach * (previous - earlier), *_calendar(weeks)]
    return latest, np.column_stack(own), _situations(weeks, latest, previous, earlier)


def _reach(weeks: Floats) -> Floats:
    return np.minimum(weeks[:, GAP], _LONGEST_TREND_WEEKS) / 2


def _calendar(weeks: Floats) -> list[Floats]:
    return [0.5 * _reach(weeks)[:, None] * weeks[:, SEASON], 0.7 * weeks[:, HOLIDAYS]]


def _situations(weeks: Floats, latest: Floats, previous: Floats, earlier: Floats) -> Floats:
    return np.column_stack([2 * latest, 3 * (latest - previous), 3 * (latest - earlier), 1.5 * weeks[:, SEASON]])
