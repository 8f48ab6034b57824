"""The forecaster behind every model: it replays a learner week by week, on what was known then."""

from collections.abc import Callable, Sequence

import numpy as np

from weekcast.models.contract import Estimate, History, Running
from weekcast.models.learner import Learner, Past, Point
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import QUANTILE_LEVELS


class Replay:
    """Turns a learner into a `Forecaster`."""

    def __init__(self, new_learner: Callable[[], Learner]) -> None:
        self.new_learner = new_learner

    def closing(self, history: History, weeks: Sequence[int]) -> list[Estimate]:
        found = (self._estimate(history, week, history.calendar.end(week), [0]) for week in weeks)
        return [estimate for estimates in found for estimate in estimates]

    def current(self, history: History, week: int, running: Running | None) -> list[Estimate]:
        newest = max(history.figures.known(), default=week)
        return self._estimate(history, week, np.inf, range(max(min(newest + 1 - week, 0), -12), 5))

    def _estimate(self, history: History, week: int, as_of: float, horizons: Sequence[int]) -> list[Estimate]:
        figures = {w: value for w, value in history.figures.known(as_of).items() if w <= week}
        if not figures:
            return []
        past, learner = Past(history, week, figures), self.new_learner()
        learner.learn(past, sorted(figures))
        try:
            point = learner.estimate(past) or Point(figures[max(figures)])
        except WeekcastError as error:
            point = Point(figures[max(figures)], notes=(str(error),))
        levels = np.array(QUANTILE_LEVELS)
        quantiles = tuple(float(f"{q:.6g}") for q in point.value * (levels / (1 - levels)) ** 0.2)
        return [Estimate(week + h, h, quantiles[11], quantiles, point.drivers, point.notes) for h in horizons]
