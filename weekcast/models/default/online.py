"""Run a `Nowcaster` on one series' weekly history: signals in, delayed figures to learn from, estimates out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from river import base

from weekcast.models import tuning
from weekcast.models.contract import Floats, Past, Point, newest_week
from weekcast.models.default.features import FEED_VOLUME, Feeds
from weekcast.models.default.pool import Signals
from weekcast.models.maths.gaps import known_mean
from weekcast.models.nowcaster import Nowcaster
from weekcast.models.outlook.outlook import Start
from weekcast.models.replay.learners import Opinion
from weekcast.schemas.countries import name_and_code
from weekcast.schemas.outputs import Driver
from weekcast.schemas.regions import ALL


class RiverLearner:
    """In a pooled run it corrects the outlook, through `teach` and `opinion`. As a `Learner` it is on its own, and
    starts from the newest figure. Any other River regressor takes the place of the nowcaster's ridges."""

    STORED = ("nowcaster", "source_weeks", "gaps")

    def __init__(self, regressor: base.Regressor) -> None:
        self.nowcaster = regressor if isinstance(regressor, Nowcaster) else Nowcaster(regressor=regressor)
        self.source_weeks: dict[str, int] = {}
        """How many figures have been learned beside each source."""
        self.gaps: list[int] = []
        """The gaps at which the newest figure was learned."""
        self._feeds = Feeds(())
        self._learned: set[int] = set()

    def teach(self, past: Past, figure: float, starts: Sequence[Start], earlier: float) -> None:
        """Learn the figure of `past.week`, beside the outlooks of it at ascending gaps.

        If there were none, the signals are compared with the change from `earlier`, `BULK_GAP_WEEKS` before.
        """
        gaps = [start.gap for start in starts]
        rows = self._shares(past, gaps or [tuning.BULK_GAP_WEEKS])
        if not (sources := self._feeds.sources(rows[0])):
            return
        if starts:
            *sooner, features = (self._features(past.week, start, rows) for start in starts)
            self.nowcaster.learn_one(features | {"sooner": sooner[0] if sooner else None}, figure)
            self.gaps = gaps
        else:
            signals = Signals(self._feeds.names, rows[0], rows[tuning.BULK_GAP_WEEKS])
            self.nowcaster.learn_signals(signals, figure, earlier, tuning.BULK_GAP_WEEKS)
        self._count(sources)

    def revise(self, week: int, figure: float) -> None:
        """Replace the figure of a week, if it was among the last to be taught."""
        if 7.0 * week in self.nowcaster.days:
            self.nowcaster.learn_one({"day": 7.0 * week}, figure)

    def opinion(self, past: Past, start: Start) -> Opinion | None:
        """None if the newest figure is older than any that the signals have been learned beside."""
        if not self.gaps or start.gap > max(self.gaps[-1] + 2, tuning.SIGNAL_REACH_WEEKS):
            return None
        point, narrowing = self._explain(past, start)
        return Opinion(point, narrowing=narrowing)

    def rescale(self, factor: float) -> None:
        self.nowcaster.rescale(factor)

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        for week in weeks:
            anchor = newest_week(past.figures, week - max(past.target.due_week(0), 1))
            if week not in self._learned and (start := _plain_start(past, week, anchor)):
                rows = self._shares(Past(past.history, week, {}), [start.gap])
                self.nowcaster.learn_one(self._features(week, start, rows), past.figures[week])
                self._learned.add(week)
                self._count(self._feeds.sources(rows[0]))

    def estimate(self, past: Past) -> Point | None:
        if start := _plain_start(past, past.week, newest_week(past.figures, past.week - 1)):
            return self._explain(past, start)[0]
        return None if past.expected is None else Point(past.expected)

    def details(self) -> str:
        lines = [f"  {score:5.2f}  {name}" for name, score in self.nowcaster.ranking()[:10]]
        return "\n".join(["The signals that follow the figures best, by correlation:", *lines]) if lines else ""

    def _shares(self, past: Past, gaps: Iterable[int]) -> dict[int, Floats]:
        """The signals of `past.week`, the two weeks before and those of these gaps, by how far back they lie."""
        self._feeds, backs = self._feeds.over(past.columns), sorted({0, 1, 2, *gaps})
        rows = past.rows([past.week - back for back in backs])
        return dict(zip(backs, self._feeds.shares(rows, self.nowcaster.pool.usual(self._feeds.names)), strict=True))

    def _features(self, week: int, start: Start, rows: Mapping[int, Floats]) -> dict[str, Any]:
        now, before, volumes = rows[0], rows[start.gap], slice(len(self._feeds.columns), None)
        features = {
            "day": 7.0 * week,
            "gap": start.gap,
            "latest": start.latest,
            "previous": start.previous,
            "baseline": start.usual,
            "volume": float(known_mean(np.log(now[volumes] / before[volumes]))),
            "signals": Signals(self._feeds.names, now, before, rows[2 if start.gap == 1 else 1]),
        }
        return features | {"expected": start.expected, "spread": start.spread} if start.spread > 0 else features

    def _explain(self, past: Past, start: Start) -> tuple[Point, float]:
        rows = self._shares(past, [start.gap])
        value, effects, narrowing = self.nowcaster.explain_one(self._features(past.week, start, rows))
        return Point(value, _drivers(effects), self._notes(past, self._feeds.sources(rows[0]), effects)), narrowing

    def _count(self, sources: set[str]) -> None:
        for source in sorted(sources):
            self.source_weeks[source] = self.source_weeks.get(source, 0) + 1

    def _notes(self, past: Past, sources: set[str], used: Mapping[str, float]) -> tuple[str, ...]:
        notes = [
            f"{source} is warming up: {weeks} of {tuning.WARM_WEEKS} weeks beside an official figure."
            for source in sorted(sources)
            if (weeks := self.source_weeks.get(source, 0)) < tuning.WARM_WEEKS
        ]
        region = past.target.region or ALL
        # A signal with no region, such as a Wikipedia edition, can speak for a country but not for a part of one.
        local = {region, ALL} if region == ALL or len(region) == 2 else {region}
        if not used:
            notes.append("No signal contributed: this rests on the official figures alone.")
        elif not any(self._feeds.region_of[name] in local for name in used):
            notes.append(f"No local signal contributed: the signals used cover more than {name_and_code(region)}.")
        return tuple(notes)


def _plain_start(past: Past, week: int, anchor: int | None) -> Start | None:
    """The newest figure as the expected one, with no usual figure or spread, unless it is long overdue."""
    if anchor is None or week - past.target.due_week(anchor) > tuning.SIGNAL_REACH_WEEKS:
        return None
    latest = past.figures[anchor]
    return Start(week - anchor, latest, past.figures.get(anchor - 1, latest), np.nan, latest, 0.0)


def _drivers(effects: Mapping[str, float]) -> tuple[Driver, ...]:
    """The largest effects, with those of the feeds' volumes as one."""
    merged: defaultdict[str, float] = defaultdict(float)
    for name, effect in effects.items():
        merged["volume" if name.endswith(FEED_VOLUME) else name] += effect
    largest = sorted(merged.items(), key=lambda item: -abs(item[1]))[: tuning.MOST_DRIVERS]
    return tuple(Driver(*item) for item in largest)
