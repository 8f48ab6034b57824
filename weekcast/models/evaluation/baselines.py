"""The estimate that any model has to beat."""

import numpy as np

from weekcast.models.contract import Estimate, History
from weekcast.models.maths.scale import LogScale
from weekcast.models.replay.intervals import Track
from weekcast.models.replay.releases import releases_after


def persistence(history: History, last_week: int) -> list[Estimate]:
    """For each week, the newest figure as published by its end, with quantiles from the errors this has made."""
    releases, track, estimates = releases_after(history, None), Track(), []
    figures: dict[int, float] = {}
    for week in range(min(releases, default=last_week + 1), last_week + 1):
        for reported, figure in releases.get(week, {}).items():
            figures[reported] = figure
            track.observe(reported, figure)
        newest, scale = max(figures), LogScale.of(np.fromiter(figures.values(), np.float64))
        spread = track.spread(scale, figures[newest], week - newest)
        track.add(week, figures[newest], figures[newest], week - newest, spread.mean_error)
        estimates.append(Estimate(week, 0, figures[newest], tuple(spread.quantiles(scale, figures[newest]).tolist())))
    return estimates
