"""The estimate that any model has to beat: persistence, which repeats the newest official figure."""

from dataclasses import replace
from math import inf

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Estimate, Figures, History
from weekcast.models.replay.intervals import Track
from weekcast.models.replay.learners import scale_of
from weekcast.models.replay.releases import Releases
from weekcast.schemas.outputs import PROBABILITIES


def newest_figure(figures: Figures, known: NDArray[np.bool_]) -> tuple[int, float]:
    """The newest week among the `known` figures, of which there must be one, and the last value issued for it."""
    week = figures.week[known].max()
    return int(week), float(figures.value[known & (figures.week == week)][-1])


def repeated(figure: float, week: int, horizon: int = 0) -> Estimate:
    """A figure as the estimate of a week, with no intervals."""
    return Estimate(week, horizon, figure, (np.nan,) * len(PROBABILITIES))


def carried_ahead(nowcast: Estimate, horizon: int) -> Estimate:
    """Persistence `horizon` weeks after one of its nowcasts. It has no intervals for the weeks ahead."""
    return repeated(nowcast.estimate, nowcast.week + horizon, horizon) if horizon else nowcast


def persistence(history: History, last_week: int) -> list[Estimate]:
    """For each week, the newest figure as published by its end, with quantiles from the errors this has made."""
    releases, track, estimates = dict(Releases([replace(history, related={})]).between(-inf, last_week)), Track(), []
    figures: dict[int, float] = {}
    for week in range(min(releases, default=last_week + 1), last_week + 1):
        if release := releases.get(week):
            for published, figure in zip(release.week.tolist(), release.value.tolist(), strict=True):
                figures[published] = figure
                track.observe(published, figure)
            newest, scale = max(figures), scale_of(figures)
        value = figures[newest]
        spread = track.spread(scale, value, week - newest)
        track.add(week, value, value, week - newest, spread.mean_error)
        estimates.append(Estimate(week, 0, value, tuple(spread.quantiles(scale, value).tolist())))
    return estimates
