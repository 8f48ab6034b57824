"""What the models say in each of a hub's rounds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from weekcast.models.contract import Estimate, Forecaster, History
from weekcast.models.families import FamilyKey, family_of, jointly, standing_at
from weekcast.models.registry import make_forecaster
from weekcast.models.replay.forecaster import Replay
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.series import Series

SeasonPeak = tuple[list[float], list[float]]
"""The chance of each week to be the highest of a season, and the quantiles of its figure."""


class Outlooks:
    """The series of one target. Its models go on from round to round, so move it to the rounds in order."""

    def __init__(self, histories: Sequence[History]) -> None:
        families: dict[FamilyKey, list[History]] = defaultdict(list)
        for history in sorted(histories, key=lambda one: one.target.series):
            families[family_of(history.target)].append(history)
        self._models = [(make_forecaster(family[0].target), family) for family in families.values()]
        self._closed = 0
        self._peaks: dict[range, dict[Series, SeasonPeak]] = {}
        self.estimates: dict[Series, Mapping[int, Estimate]] = {}
        """By week, for each series that has any in this round."""

    def move_to(self, closed: int) -> None:
        self._closed, self._peaks, self.estimates = closed, {}, {}
        for model, family in self._as_they_stood():
            (made,) = jointly(model).rounds(family, [closed], horizons=True)
            for history, estimates in zip(family, made, strict=True):
                if estimates:
                    self.estimates[history.target.series] = {estimate.week: estimate for estimate in estimates}

    def peak(self, series: Series, season: range) -> SeasonPeak | None:
        """None if the series' model cannot draw the rest of a season."""
        if season not in self._peaks:
            found = self._peaks[season] = {}
            for model, family in self._as_they_stood():
                if isinstance(model, Replay):
                    weeks, heights = model.peak_draws(family, self._closed, season[0], season[-1])
                    quantiles = np.quantile(heights, PROBABILITIES, axis=1).T.tolist()
                    for history, own, levels in zip(family, weeks, quantiles, strict=True):
                        chances = np.bincount(own - season[0], minlength=len(season)) / len(own)
                        found[history.target.series] = chances.tolist(), levels
        return self._peaks[season].get(series)

    def _as_they_stood(self) -> Iterator[tuple[Forecaster, list[History]]]:
        for model, family in self._models:
            yield model, [standing_at(history, history.calendar.end(self._closed)) for history in family]
