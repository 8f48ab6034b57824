"""The weeks that `Nowcaster` remembers, and the ways in which they become regression terms."""

from dataclasses import dataclass

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.scale import LogScale
from weekcast.models.maths.year import holiday_terms, season_terms

FIGURE, DAY, GAP, LAGS, SEASON, HOLIDAYS, SIGNALS = 0, 1, 2, slice(3, 7), slice(7, 9), slice(9, 13), slice(13, None)
"""The columns of a week's row. `SIGNALS` holds the volume, the indices of changes, then those of heights."""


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
    """The log of the figure from which it predicts a change."""
    terms: Floats
    signal_factors: Floats
    """The factors of `SIGNALS`, which are the last terms."""

    @classmethod
    def of(
        cls, start: Floats, own: list[Floats], weeks: Floats, volume: float, changes: float, heights: float
    ) -> "Design":
        signals = weeks[:, SIGNALS]
        factors = np.array([volume, changes, heights]).repeat([1, signals.shape[1] // 2, signals.shape[1] // 2])
        return cls(start, np.column_stack([*own, signals * factors]), factors)

    def signal_slopes(self, coefficients: Floats) -> Floats:
        """How far the prediction moves with each of `SIGNALS`."""
        return coefficients[-len(self.signal_factors) :] * self.signal_factors


def designs(weeks: Floats, scale: LogScale) -> tuple[Design, Design, Floats]:
    """The inputs of the ridge from the newest figure, those of the ridge from the baseline, and the situations.

    A week's situation is a point made of its figure, trend and time of year, so that similar weeks lie close.
    """
    latest, previous, earlier, baseline = scale.log(weeks[:, LAGS].T)
    trend, before, height = latest - previous, previous - earlier, latest - baseline
    reach = _reach(weeks)
    calendar = [tuning.DRIFT_FACTOR * reach, *_calendar(weeks)]
    momentum = [
        reach * trend,
        tuning.EARLIER_TREND_FACTOR * reach * before,
        tuning.NEAR_LATEST_FACTOR * reach * latest,
        tuning.NEAR_HEIGHT_FACTOR * height,
    ]
    return (
        Design.of(latest, momentum + calendar, weeks, *tuning.NEAR_SIGNAL_FACTORS),
        Design.of(
            baseline,
            [tuning.FAR_BASELINE_FACTOR * baseline, tuning.FAR_HEIGHT_FACTOR * height, *calendar],
            weeks,
            *tuning.FAR_SIGNAL_FACTORS,
        ),
        _situations(weeks, latest, previous, earlier),
    )


def height_design(weeks: Floats, scale: LogScale) -> tuple[Floats, Floats, Floats]:
    """For the ridge on heights: the newest figure's log, the terms other than signals, and the situations."""
    latest, previous, earlier, _ = scale.log(weeks[:, LAGS].T)
    reach = _reach(weeks)
    own = [
        tuning.ANCHORED_LATEST_FACTOR * latest,
        reach * (latest - previous),
        tuning.EARLIER_TREND_FACTOR * reach * (previous - earlier),
        *_calendar(weeks),
    ]
    return latest, np.column_stack(own), _situations(weeks, latest, previous, earlier)


def _reach(weeks: Floats) -> Floats:
    """How far a trend is carried: 1 for a gap of two weeks since the newest figure."""
    return np.minimum(weeks[:, GAP], tuning.LONGEST_TREND_WEEKS) / 2


def _calendar(weeks: Floats) -> list[Floats]:
    return [
        tuning.SEASON_FACTOR * _reach(weeks)[:, None] * weeks[:, SEASON],
        tuning.HOLIDAY_FACTOR * weeks[:, HOLIDAYS],
    ]


def _situations(weeks: Floats, latest: Floats, previous: Floats, earlier: Floats) -> Floats:
    return np.column_stack(
        [
            tuning.SIMILAR_FIGURE_FACTOR * latest,
            tuning.SIMILAR_TREND_FACTOR * (latest - previous),
            tuning.SIMILAR_TREND_FACTOR * (latest - earlier),
            tuning.SIMILAR_SEASON_FACTOR * weeks[:, SEASON],
        ]
    )
