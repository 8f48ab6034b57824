"""The weeks ahead: learn from the track record how figures go on from a nowcast."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.maths.regression import Ridge, week_weights
from weekcast.models.maths.scale import LogScale
from weekcast.models.maths.year import holiday_terms, middle_day, season_terms
from weekcast.models.replay.intervals import ANCHOR, ESTIMATE, FIGURE, GAP, WEEK, Track, typical_error
from weekcast.schemas.weeks import Calendar

HORIZONS = (1, 2, 3, 4)


def outlook(calendar: Calendar, track: Track, scale: LogScale, mean_error: float) -> list[tuple[float, float]]:
    """The figure's log and its mean error at each of `HORIZONS`. `mean_error` is that of the newest nowcast."""
    rows = track.rows
    logs, gaps = scale.log(rows[:, ESTIMATE]), np.maximum(rows[:, GAP], 1)
    days = middle_day(calendar, 0) + 7 * rows[:, WEEK]
    rise = np.clip(
        2 * (logs - scale.log(rows[:, ANCHOR])) / gaps, -tuning.OUTLOOK_LARGEST_RISE, tuning.OUTLOOK_LARGEST_RISE
    )
    step, season = (
        np.clip(np.diff(logs, prepend=logs[0]), -tuning.OUTLOOK_LARGEST_STEP, tuning.OUTLOOK_LARGEST_STEP),
        season_terms(days),
    )
    shared = np.column_stack(
        [
            rise,
            step,
            tuning.OUTLOOK_NOWCAST_FACTOR * logs,
            tuning.OUTLOOK_SEASON_FACTOR * season,
            np.full(len(rows), tuning.OUTLOOK_DRIFT_FACTOR),
        ]
    )
    situations = np.column_stack(
        [tuning.SIMILAR_FIGURE_FACTOR * logs, tuning.SIMILAR_TREND_FACTOR * rise, tuning.SIMILAR_SEASON_FACTOR * season]
    )
    forecasts = []
    for horizon in HORIZONS:
        assumed = (
            mean_error * (1 + horizon / min(gaps[-1], tuning.OUTLOOK_LONGEST_GAP_WEEKS)) ** tuning.OUTLOOK_ERROR_GROWTH
        )
        known = np.flatnonzero(~np.isnan(rows[horizon:, FIGURE]))
        if len(known) < tuning.OUTLOOK_LEAST_WEEKS:
            forecasts.append((float(logs[-1]), assumed))
            continue
        terms = np.column_stack(
            [shared, tuning.OUTLOOK_HOLIDAY_FACTOR * (holiday_terms(days + 7 * horizon) - holiday_terms(days))]
        )
        changes = np.clip(
            scale.log(rows[known + horizon, FIGURE]) - logs[known],
            -tuning.OUTLOOK_LARGEST_LEARNED,
            tuning.OUTLOOK_LARGEST_LEARNED,
        )
        weights = week_weights(logs[known] + changes / 2, tuning.OUTLOOK_HALF_LIFE)
        ridge = Ridge.fit(terms[known], changes, weights, tuning.OUTLOOK_PENALTY)
        change = terms[-1] @ ridge.coefficients + ridge.correction(situations[known] - situations[-1])
        errors = np.abs(ridge.residuals) * (tuning.OUTLOOK_OPTIMISM + terms.shape[1] / len(known))
        error = max(typical_error(errors, logs[known] - logs[-1], assumed), mean_error)
        forecasts.append(
            (float(logs[-1] + np.clip(change, -tuning.OUTLOOK_LARGEST_CHANGE, tuning.OUTLOOK_LARGEST_CHANGE)), error)
        )
    return forecasts
