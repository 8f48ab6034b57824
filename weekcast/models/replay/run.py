"""One pass of a learner through history, a week at a time."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Self

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Estimate, History, Learner, Past, Point, Running, newest_week
from weekcast.models.periods import Periods
from weekcast.models.replay.intervals import FIGURE, Spread, Track
from weekcast.models.replay.known_figures import KnownFigures
from weekcast.models.replay.outlook import HORIZONS, outlook
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Driver

WEEKS_BACK = 12
_CARRIED = tuning.CARRY_OVER ** np.arange(len(HORIZONS))
"""How much of a change to one week's estimate carries on to each of the next."""


class Run:
    """A learner, the figures it has been given and its track record, as they stand when `week` has closed."""

    def __init__(self, new_learner: Callable[[], Learner], history: History, week: int) -> None:
        self.week = week
        self.learner = new_learner()
        self.closings: dict[int, Estimate] = {}
        self.gaps: dict[int, str] = {}
        """The weeks that the learner could not estimate, each with its reason, if it gave one."""
        self._new_learner = new_learner
        self._periods = Periods(history.calendar, history.target)
        self._known = KnownFigures(self._periods)
        self._track = Track()
        self._now: Point | None = None
        """The learner's estimate of `week`."""
        self._held: list[int] = []
        """Weeks whose figure came before they closed. Learning it then would let a model see its own answer."""

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.learner, twin._known, twin._track = (
            copy.deepcopy(self.learner),
            self._known.copy(),
            copy.deepcopy(self._track),
        )
        twin.closings, twin.gaps = self.closings.copy(), self.gaps.copy()
        return twin

    def close(self, history: History, issued: Mapping[int, float]) -> None:
        """Go on to the next week, during which these figures were issued."""
        self.week += 1
        self._receive(history, issued, self.week)
        if self._known.figures:
            self.closings[self.week] = self._record(history)

    def receive_late(self, history: History, releases: Sequence[tuple[int, Mapping[int, float]]]) -> None:
        """Take in the figures issued since the week closed, and estimate it again."""
        if not releases:
            return
        learner, gap = self.learner, self._anchor(self.week)[1] if self._now else math.inf
        for release, issued in releases:
            self._receive(history, issued, release)
        if self.learner is learner and gap <= self._anchor(self.week)[1] + 1:
            # Only the next figure came. Keep the track as it was when the week closed, since the outlook learned from
            # such rows; `_ahead` shifts the outlook by what the figure changes.
            self.closings[self.week] = self._finish(self.week, *self._nowcast(history, self.week))
        else:
            self.closings[self.week] = self._record(history)

    def horizons(self, history: History, running: Running | None) -> list[Estimate]:
        """The weeks not yet published or still being revised, the newest closed one, and those ahead."""
        if self._now is None:
            return []
        figures = self._known.figures
        newest = newest_week(figures, self.week)
        earlier = [
            self._finish(week, *self._nowcast(history, week))
            for week in range(self.week - WEEKS_BACK, self.week)
            if week in self._known.unsettled or (newest is not None and week > newest)
        ]
        return [*earlier, self.closings[self.week], *self._ahead(history, self._now, running)]

    def _receive(self, history: History, issued: Mapping[int, float], release: int) -> None:
        changed = set(self._held)
        for definition, part in groupby(sorted(issued), key=self._periods.definition):
            figures = {week: issued[week] for week in part}
            if definition > self._known.definition:
                self._redefine(definition, figures)
                changed.update(self._known.figures)
            changed.update(self._known.receive(figures, release))
        usable = sorted(week for week in changed if not self._periods.excluded(week))
        self._held = [week for week in usable if week >= self.week]
        weeks = [week for week in usable if week < self.week]
        for week in weeks:
            self._track.observe(week, self._known.figures[week])
        self.learner.learn(Past(history, self.week, self._known.figures), weeks)

    def _redefine(self, definition: int, figures: Mapping[int, float]) -> None:
        """Scale the past by how the first figure under a new definition compares with its estimate, and learn anew."""
        week, old, factor = min(figures), self._known.figures, 1.0
        if old:
            expected = self._track.estimate(week)
            expected = old[max(old)] if expected is None else expected
            factor = figures[week] / expected if figures[week] and expected else 1.0
        self._known.redefine(definition, factor)
        self._track.rescale(factor)
        self.learner = self._new_learner()

    def _record(self, history: History) -> Estimate:
        """Estimate the newest closed week, and add it to the track record."""
        point, spread, problem = self._model(history, self.week)
        self._now = point
        if problem is None:
            self.gaps.pop(self.week, None)
        else:
            self.gaps[self.week] = problem
        anchor, gap = self._anchor(self.week)
        self._track.add(self.week, point.value, anchor, gap, spread.mean_error)
        return self._finish(self.week, *self._with_figure(self.week, point, spread))

    def _nowcast(self, history: History, week: int) -> tuple[Point, Spread]:
        return self._with_figure(week, *self._model(history, week)[:2])

    def _anchor(self, week: int) -> tuple[float, int]:
        """The newest figure before the week, or else the first there is, and how many weeks lie between."""
        figures = self._known.figures
        anchor = newest_week(figures, week - 1)
        return (figures[min(figures)], 1) if anchor is None else (figures[anchor], week - anchor)

    def _ask(self, past: Past) -> tuple[Point | None, str]:
        """The learner's estimate, or else its reason if it gives one."""
        try:
            point = self.learner.estimate(past)
        except WeekcastError as error:
            return None, str(error)
        return replace(point, value=max(point.value, 0.0)) if point and math.isfinite(point.value) else None, ""

    def _model(self, history: History, week: int) -> tuple[Point, Spread, str | None]:
        """The learner's estimate or, if it has none, the newest figure with the reason."""
        (point, problem), (anchor, gap) = self._ask(Past(history, week, self._known.figures)), self._anchor(week)
        if point is not None:
            return point, self._track.spread(self._known.scale, point.value, gap), None
        note = "This repeats the newest official figure" + (f": {problem}." if problem else ".")
        return Point(anchor, notes=(note,)), self._track.spread(self._known.scale, anchor, gap), problem

    def _with_figure(self, week: int, point: Point, spread: Spread) -> tuple[Point, Spread]:
        """Weigh the week's own figure, if it has one, against the model's estimate by the precision of each."""
        if week not in self._known.figures:
            return point, spread
        scale, figure, error = self._known.scale, self._known.figures[week], self._known.unsettled.get(week)
        if error is None:
            return Point(figure, notes=("This is the official figure.",)), replace(spread, mean_error=0.0)
        own = spread.mean_error * (tuning.HINDSIGHT if week < self.week else 1.0)
        share = error**2 / (error**2 + own**2)
        value = float(scale.figure(share * scale.log(point.value) + (1 - share) * scale.log(figure)))
        note = "The official figure is still being revised: this estimates its final value."
        point = replace(_weighed(point, share), value=value, notes=(note,))
        return point, replace(spread, mean_error=tuning.DEPENDENCE / math.hypot(1 / error, 1 / spread.mean_error))

    def _ahead(self, history: History, now: Point, running: Running | None) -> list[Estimate]:
        scale = self._known.scale
        spread = self._track.spread(scale, now.value, self._anchor(self.week)[1])
        logs, errors = np.array(outlook(history.calendar, self._track, scale, spread.mean_error)).T
        # The outlook starts from the model's estimate, which newer figures may have moved.
        logs += (scale.log(self.closings[self.week].estimate) - scale.log(now.value)) * _CARRIED
        if now.next_week is not None and math.isfinite(now.next_week):
            logs[0] = scale.log(max(now.next_week, 0.0))
        points = [Point(0.0, notes=now.notes if self.week not in self._known.figures else ())] * len(HORIZONS)
        if running is not None and (found := self._running_week(history, running)):
            point, share = found
            logs += share * (scale.log(point.value) - logs[0]) * _CARRIED
            points[0] = _weighed(point, share)
        return [
            self._finish(self.week + horizon, replace(point, value=float(value)), replace(spread, mean_error=error))
            for horizon, point, value, error in zip(HORIZONS, points, scale.figure(logs), errors, strict=True)
        ]

    def _running_week(self, history: History, running: Running) -> tuple[Point, float] | None:
        """The estimate from the running week's signals, if any moved it, and its weight against the outlook."""
        figures, seen = self._known.figures, running.values > 0
        if not seen.any():
            return None
        # The next week to be published gets its estimate as a figure, so that the gap is the one the model learned.
        if (following := max(figures) + 1) < self.week:
            figures = figures | {following: self._model(history, following)[0].value}
        point, _ = self._ask(Past(history, self.week + 1, figures, running.values))
        if point is None or not point.drivers:
            return None
        elapsed = min(float(running.elapsed[seen].mean()), 1.0)
        notes = (f"The signals cover {elapsed:.0%} of this week.", *point.notes)
        return replace(point, notes=notes), tuning.RUNNING_SHARE * elapsed

    def _finish(self, week: int, point: Point, spread: Spread) -> Estimate:
        notes = list(point.notes)
        if spread.mean_error and np.count_nonzero(~np.isnan(self._track.rows[:, FIGURE])) < tuning.FEW_FIGURES:
            notes.append("There is little history to go by, so the intervals are wide.")
        if self._periods.definition(week) > self._known.definition:
            notes.append("No figure has come under the new case definition: this follows the old one.")
        quantiles = tuple(map(_rounded, spread.quantiles(self._known.scale, point.value).tolist()))
        telling = (driver for driver in point.drivers if abs(driver.effect) > tuning.LEAST_DRIVER_EFFECT * point.value)
        drivers = tuple(Driver(driver.signal, _rounded(driver.effect)) for driver in telling)
        return Estimate(week, week - self.week, quantiles[len(quantiles) // 2], quantiles, drivers, tuple(notes))


def _weighed(point: Point, share: float) -> Point:
    return replace(point, drivers=tuple(Driver(driver.signal, share * driver.effect) for driver in point.drivers))


def _rounded(number: float) -> float:
    return float(f"{number:.6g}")
