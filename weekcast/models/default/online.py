"""Run a River regressor on weekly history: features in, delayed figures to learn from, estimates out."""

import copy
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from river import base

from weekcast.models import tuning
from weekcast.models.contract import Past, Point, newest_week
from weekcast.models.default.blend import Blend
from weekcast.models.default.explanation import Explanation
from weekcast.models.default.features import FEED_VOLUME, SignalFeatures, figure_features
from weekcast.models.default.heights import from_heights
from weekcast.models.default.terms import DAY, GAP
from weekcast.models.maths.year import days_apart, middle_day
from weekcast.models.nowcaster import VOLUME, Nowcaster
from weekcast.models.periods import Periods
from weekcast.schemas.outputs import Driver
from weekcast.schemas.regions import ALL

_KEPT_WEEKS = 4

_Signals = tuple[dict[str, float], set[str]]


class RiverLearner:
    """Feeds a `Nowcaster`, and blends it with the estimates from heights. Another River regressor replaces all."""

    def __init__(self, regressor: base.Regressor) -> None:
        self.nowcaster = regressor if isinstance(regressor, Nowcaster) else Nowcaster(regressor=regressor)
        self._features = SignalFeatures(())
        self._asked: dict[int, dict[str, float]] = {}
        """For each week that waits for its figure: the figure features as they were when it closed."""
        self._recent: dict[tuple[int, int], _Signals] = {}
        """The signal features of the newest weeks, by week and anchor, to save computing them again."""
        self._blends = [
            Blend(odds=tuning.ANCHORED_ODDS, reach=tuning.ANCHORED_REACH),
            Blend(odds=tuning.UNANCHORED_ODDS, reach=tuning.UNANCHORED_REACH),
        ]
        """One for each estimate from heights, applied in turn."""
        self._source_weeks: Counter[str] = Counter()
        self._gaps: tuple[int, ...] = ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        twin.nowcaster = copy.deepcopy(self.nowcaster)
        twin._asked, twin._recent = self._asked.copy(), self._recent.copy()
        twin._blends, twin._source_weeks = list(map(copy.copy, self._blends)), self._source_weeks.copy()
        return twin

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        for week in weeks:
            if self.nowcaster.revise(middle_day(past.calendar, week), past.figures[week]):
                continue
            usual = self._usual_gap(past)
            asked = self._asked.pop(week, None) or self._ask(past, week, newest_week(past.figures, week - usual))
            if asked:
                signals, sources = self._signals(past, week, week - int(asked["gap"]))
                self.nowcaster.learn_one(signals | asked, past.figures[week])
                self._source_weeks.update(sources)
        self._remember(past)

    def estimate(self, past: Past) -> Point | None:
        anchor = newest_week(past.figures, past.week - 1)
        if anchor is None:
            return None
        overdue = past.week - anchor - self._usual_gap(past)
        trust = float(np.interp(overdue, tuning.OVERDUE_WEEKS, (1, 0)))
        stale, usual = [], 0.0
        if trust < 1:
            usual = _earlier_years(past, anchor)
            stale = [f"The newest official figure is {past.week - anchor} weeks old: this leans on earlier years."]
            if trust == 0:
                return Point(usual, notes=tuple(stale))
        (value, effects, _), sources = self._explain(past, anchor)
        if overdue < 0 and (older := newest_week(past.figures, anchor + overdue)) is not None:
            # A figure has come sooner than any learned from, so mix in the estimate from an older one.
            value += tuning.USUAL_GAP_SHARE * (self._explain(past, older)[0].value - value)
        notes = (*stale, *self._notes(past, sources, list(effects)))
        return Point(trust * value + (1 - trust) * usual, _drivers(effects, trust), notes)

    def details(self) -> str:
        lines = [f"  {score:5.2f}  {name}" for name, score in self.nowcaster.ranking()[:10]]
        return "\n".join(["The signals that follow the figures best, by correlation:", *lines]) if lines else ""

    def _explain(self, past: Past, anchor: int) -> tuple[Explanation, set[str]]:
        """The week's estimate from the figure of the week `anchor`, and the sources that had signals for it."""
        (signals, sources), figures = self._signals(past, past.week, anchor), figure_features(past, past.week, anchor)
        changes = self.nowcaster.explain_one(signals | figures)
        names = [name for name in changes.effects if name in self._features.place_of][: tuning.HEIGHTS_SIGNALS]
        if not names or self.nowcaster.regressor is not None:
            return changes, sources
        rows = self.nowcaster.weeks_until(figures)
        weeks = (rows[:, DAY] - middle_day(past.calendar, 0)) / 7
        heights = from_heights(self.nowcaster, rows, names, self._features.heights(past, names, weeks, rows[:, GAP]))
        estimate, scale = changes, self.nowcaster.scale
        for blend, other in zip(self._blends, heights, strict=False):
            if past.running is None:  # A week is first estimated as it closes, before its figure is learned.
                blend.record(figures["day"], estimate, other)
            estimate = blend.of(rows, scale, estimate, other)
        return estimate, sources

    def _usual_gap(self, past: Past) -> int:
        """The delay as set, unless figures have never come that soon."""
        return max(past.target.delay or 0, min(self._gaps, default=1))

    def _remember(self, past: Past) -> None:
        """Keep the week's features as they are now, to learn from when its figure comes."""
        anchor = newest_week(past.figures, past.week - 1)
        if anchor is None or past.week in self._asked:
            return
        self._gaps = (*self._gaps[1 - tuning.GAP_WEEKS :], past.week - anchor)
        self._asked = {week: asked for week, asked in self._asked.items() if week > past.week - tuning.WAITING_WEEKS}
        self._recent = {key: kept for key, kept in self._recent.items() if key[0] > past.week - _KEPT_WEEKS}
        if asked := self._ask(past, past.week, anchor):
            self._asked[past.week] = asked
            self._recent[past.week, anchor] = self._signals(past, past.week, anchor)

    def _ask(self, past: Past, week: int, anchor: int | None) -> dict[str, float] | None:
        """The figure features of a week, unless its anchor is too old to learn from."""
        fresh = anchor is not None and week - anchor <= self._usual_gap(past) + tuning.OVERDUE_WEEKS[0] + 1
        return figure_features(past, week, anchor) if anchor is not None and fresh else None

    def _signals(self, past: Past, week: int, anchor: int) -> _Signals:
        if past.columns is not self._features.columns:
            self._features = self._features.over(past.columns)
        return self._recent.get((week, anchor)) or self._features(past, week, anchor)

    def _notes(self, past: Past, sources: set[str], used: list[str]) -> list[str]:
        notes = [
            f"{source} is warming up: {self._source_weeks[source]} of {tuning.WARM_WEEKS} weeks "
            "beside an official figure."
            for source in sorted(sources)
            if self._source_weeks[source] < tuning.WARM_WEEKS
        ]
        region = past.target.region or ALL
        # A signal with no region, such as a Wikipedia edition, can speak for a country but not for a part of one.
        local = {region, ALL} if region == ALL or len(region) == 2 else {region}
        if not used:
            notes.append("No signal contributed: this rests on the official figures alone.")
        elif not any(self._features.column_of[name].region in local for name in used if name != VOLUME):
            notes.append(f"No local signal contributed: the signals used cover more than {region}.")
        return notes


def _drivers(effects: dict[str, float], trust: float) -> tuple[Driver, ...]:
    """The largest effects, with those of the feeds' volumes as one."""
    merged: defaultdict[str, float] = defaultdict(float)
    for name, effect in effects.items():
        merged[VOLUME if name.endswith(FEED_VOLUME) else name] += trust * effect
    return tuple(
        Driver(*item) for item in sorted(merged.items(), key=lambda item: -abs(item[1]))[: tuning.MOST_DRIVERS]
    )


def _earlier_years(past: Past, anchor: int) -> float:
    """The median figure at this time of earlier years, or the newest figure if there are none."""
    periods = Periods(past.calendar, past.target)
    weeks = np.array(
        [week for week in past.figures if week < past.week - tuning.EARLIER_YEAR_WEEKS and not periods.excluded(week)]
    )
    if not len(weeks):
        return past.figures[anchor]
    apart = days_apart(7.0 * weeks, 7.0 * past.week)
    near = np.flatnonzero(apart <= apart.min() + tuning.EARLIER_YEAR_DAYS)
    return float(
        np.median([past.figures[week] for week in np.sort(weeks[near])[-tuning.EARLIER_YEAR_FIGURES :].tolist()])
    )
