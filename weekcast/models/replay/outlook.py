"""The weeks ahead: learn from the track record how figures go on from a nowcast."""

import numpy as np

from weekcast.models.maths.regression import Ridge, week_weights
from weekcast.models.maths.scale import LogScale
from weekcast.models.maths.year import holiday_terms, middle_day, season_terms
from weekcast.models.replay.intervals import ANCHOR, ESTIMATE, FIGURE, GAP, WEEK, Track, typical_error
from weekcast.schemas.weeks import Calendar

HORIZONS = (1, 2, 3, 4)
_LEAST_WEEKS = 20
_PENALTY = 0.5
_HALF_LIFE = 200.0
_ERROR_GROWTH = 0.75
_OPTIMISM = 1.05
"""Residuals are smaller than errors on new weeks: by this factor, and by more when there are few."""


def outlook(calendar: Calendar, track: Track, scale: LogScale, mean_error: float) -> list[tuple[float, float]]:
    """The level and its mean error at each of `HORIZONS` after the track's last week, whose own is `mean_error`."""
    rows = track.rows
    levels, gaps = scale.level(rows[:, ESTIMATE]), np.maximum(rows[:, GAP], 1)
    days = middle_day(calendar, 0) + 7 * rows[:, WEEK]
    rise = np.clip(2 * (levels - scale.level(rows[:, ANCHOR])) / gaps, -1.5, 1.5)
    step, season = np.clip(np.diff(levels, prepend=levels[0]), -1, 1), season_terms(days)
    shared = np.column_stack([rise, step, 0.3 * levels, 0.5 * season, np.full(len(rows), 0.3)])
    situations = np.column_stack([2 * levels, 3 * rise, 1.5 * season])
    forecasts = []
    for horizon in HORIZONS:
        assumed = mean_error * (1 + horizon / min(gaps[-1], 4)) ** _ERROR_GROWTH
        known = np.flatnonzero(~np.isnan(rows[horizon:, FIGURE]))
        if len(known) < _LEAST_WEEKS:
            forecasts.append((float(levels[-1]), assumed))
            continue
        terms = np.column_stack([shared, 0.7 * (holiday_terms(days + 7 * horizon) - holiday_terms(days))])
        changes = np.clip(scale.level(rows[known + horizon, FIGURE]) - levels[known], -3, 3)
        weights = week_weights(levels[known] + changes / 2, _HALF_LIFE)
        ridge = Ridge.fit(terms[known], changes, weights, _PENALTY)
        change = terms[-1] @ ridge.coefficients + ridge.correction(situations[known] - situations[-1])
        errors = np.abs(ridge.residuals) * (_OPTIMISM + terms.shape[1] / len(known))
        error = max(typical_error(errors, levels[known] - levels[-1], assumed), mean_error)
        forecasts.append((float(levels[-1] + np.clip(change, -2, 2)), error))
    return forecasts
