"""A learner that is in charge of one series' nowcast, such as a paper's model, with its own record of errors."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from weekcast.models.contract import Floats, History, Learner, Past, Point, newest_week
from weekcast.models.maths.quantiles import DEVIATES
from weekcast.models.maths.scale import LogScale
from weekcast.models.periods import Periods
from weekcast.models.replay.intervals import Track
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import PROBABILITIES

_DECILES = [PROBABILITIES.index(0.1), PROBABILITIES.index(0.9)]


class Opinion(NamedTuple):
    """What a learner makes of one week of its series."""

    point: Point
    deciles: Floats | None = None
    """The lowest and highest, where the learner has intervals of its own."""
    narrowing: float = 1.0
    """Otherwise, the size of its errors against the outlook's."""

    def spreads(self, outlook_spreads: Floats, shift: float) -> Floats:
        """Below and above."""
        if self.deciles is None:
            return outlook_spreads * self.narrowing
        return np.log((self.deciles + shift) / (self.point.value + shift)) / DEVIATES[_DECILES]


class LeadingLearner:
    """Gives a `Learner` its figures, and keeps the estimate that it made of the newest closed week."""

    def __init__(self, new_learner: Callable[[], Learner], periods: Periods) -> None:
        self.learner = new_learner()
        self.now: Opinion | None = None
        self.stands_in = False
        """That estimate only repeats the newest figure or the outlook."""
        self.gaps: dict[int, str] = {}
        """The weeks that the learner could not estimate, each with its reason, if it gave one."""
        self._new_learner, self._periods = new_learner, periods
        self._figures: dict[int, float] = {}
        self._unlearned: set[int] = set()
        self._track = Track()

    def receive(self, figures: Iterable[tuple[int, float]]) -> None:
        for week, figure in figures:
            if figure == figure and self._figures.get(week) != figure:
                self._figures[week] = figure
                self._unlearned.add(week)

    def rescale(self, factor: float) -> None:
        """Start again on figures that are `factor` times as large."""
        self._figures = {week: figure * factor for week, figure in self._figures.items()}
        self._track.rescale(factor)
        self.learner, self._unlearned = self._new_learner(), set(self._figures)

    def close(self, history: History, week: int, expected: float) -> None:
        """Learn what is new, and estimate the week. Its own figure waits, so that no model sees its answer."""
        weeks = sorted(one for one in self._unlearned if one < week and not self._periods.excluded(one))
        self._unlearned = {one for one in self._unlearned if one >= week}
        for one in weeks:
            self._track.observe(one, self._figures[one])
        self.learner.learn(Past(history, week, self._figures), weeks)
        if not self._figures:
            return
        anchor = newest_week(self._figures, week - 1)
        latest, gap = (self._figures[week], 1) if anchor is None else (self._figures[anchor], week - anchor)
        point, problem = self._ask(Past(history, week, self._figures, expected=expected))
        self.gaps.pop(week, None)
        self.stands_in = point is None or point.value == expected
        if point is None:
            self.gaps[week] = problem
            point = Point(
                latest, notes=("This repeats the newest official figure" + (f": {problem}." if problem else "."),)
            )
        scale = scale_of(self._figures)
        spread = self._track.spread(scale, point.value, gap)
        self._track.add(week, point.value, latest, gap, spread.mean_error)
        self.now = Opinion(point, spread.quantiles(scale, point.value)[_DECILES])

    def running(self, history: History, week: int, values: Floats) -> Point | None:
        """The estimate of the running week from its signals so far."""
        return self._ask(Past(history, week, self._figures, values))[0]

    def _ask(self, past: Past) -> tuple[Point | None, str]:
        """The learner's estimate, or else its reason if it gives one."""
        try:
            point = self.learner.estimate(past)
        except WeekcastError as error:
            return None, str(error)
        return replace(point, value=max(point.value, 0.0)) if point and math.isfinite(point.value) else None, ""


def scale_of(figures: Mapping[int, float]) -> LogScale:
    return LogScale.of(np.fromiter(figures.values(), np.float64))
