"""Where each series stands in the newest complete week: its level, its trend, and how old its figures are."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from weekcast.engine.board.board import Board
from weekcast.engine.geography import Geography
from weekcast.models.intensity import BASELINE
from weekcast.models.leaps import Leap, may_be_leap, newest_leap
from weekcast.schemas.outputs import Growth, Nowcast
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.series import Series

UNKNOWN = "unknown"
LEVELS = (UNKNOWN, BASELINE, "low", "epidemic", "medium", "high", "very high")
"""In rising order. A target that has a threshold and no levels above it is at `baseline` or `epidemic`."""
_TREND_STARTS = {"falling": 0.0, "likely falling": 0.1, "steady": 0.25, "likely rising": 0.75, "rising": 0.9}
"""By the chance of rising. These are the bounds of CDC's epidemic trends."""
TRENDS = (UNKNOWN, *_TREND_STARTS)
OVERDUE_WEEKS = 3
"""Figures that are this much later than usual are called old. A holiday can hold them up for less."""
_RECENT_WEEKS = 12


class Standing(NamedTuple):
    """One series. `rank_key` orders these by level."""

    series: Series
    estimate: float | None
    level: str
    severity: float
    """The mean place in `LEVELS` under the levels' probabilities. It ranks the series that share a level."""
    growth: Growth | None
    recent: list[float | None]
    """The figures of the last few weeks, and estimates where there are none yet."""
    newest_week: int
    """Of its figures."""
    is_old: bool
    leap: Leap | None = None

    @property
    def trend(self) -> str:
        return trend_of(self.growth)

    @property
    def is_above_threshold(self) -> bool:
        return LEVELS.index(self.level) > LEVELS.index(BASELINE)

    @property
    def is_rising(self) -> bool:
        return TRENDS.index(self.trend) > TRENDS.index("steady")

    @property
    def rank_key(self) -> tuple[float, ...]:
        return -LEVELS.index(self.level), -self.severity, -(self.estimate or 0)


def trend_of(growth: Growth | None) -> str:
    """
    >>> [trend_of(Growth(0, 0, 0, rising)) for rising in (0.02, 0.5, 0.8)], trend_of(None)
    (['falling', 'steady', 'likely rising'], 'unknown')
    """
    return max(_TREND_STARTS.items(), key=lambda one: (one[1] <= growth.rising, one[1]))[0] if growth else UNKNOWN


def level_of(nowcast: Nowcast | None) -> str:
    """The level that the estimate lies in. One that rests on earlier years alone has none."""
    if nowcast is None or nowcast.earlier_years_only:
        return UNKNOWN
    below = zip(nowcast.levels, accumulate(nowcast.levels.values()), strict=True)
    return next((name for name, share in below if share >= 0.5), UNKNOWN)


def severity_of(probabilities: Mapping[str, float]) -> float:
    return sum(LEVELS.index(name) * probability for name, probability in probabilities.items())


def are_whole(figures: Iterable[float | None]) -> bool:
    """Whether figures count whole cases, so that estimates of them should be shown as whole numbers too."""
    return all(figure is None or float(figure).is_integer() for figure in figures)


def whole_region(regions: Collection[str], geography: Geography) -> str | None:
    """The one of the regions that most of the others are parts of, such as the nation among its states.

    >>> [whole_region(some, Geography({})) for some in (["US", "US-TX"], ["DE", "SK Köln"], ["FR", "IT"], ["IT"])]
    ['US', 'DE', None, 'IT']
    """
    countries = [region for region in regions if country_of(region) == region]
    unplaced = countries if len(countries) == 1 else []  # Names that are no codes lie in the only country there is.
    parts = Counter(whole for region in regions for whole in geography.containing(region) if whole in regions)
    parts.update(whole for region in regions if not country_of(region) and region != ALL for whole in unplaced)
    return next((whole for whole, count in parts.most_common(1) if 2 * count > len(regions)), None)


class Standings:
    """Every series of a board, from its stored nowcasts. It reads only the last few weeks, so it is quick."""

    def __init__(self, board: Board, closed: int) -> None:
        self._board, self._closed = board, closed
        self._weeks = range(closed - _RECENT_WEEKS + 1, closed + 1)
        self.series = board.figures.series()

    def by_target(self) -> dict[str, list[Series]]:
        return {target: list(own) for target, own in groupby(self.series, key=lambda series: series.target)}

    @cached_property
    def _figures(self) -> dict[Series, dict[int, float]]:
        return self._board.figures.latest(self._weeks)

    def of(self, series: Series) -> Standing:
        nowcasts = {one.horizon: one for one in self._board.nowcasts.current(series)}
        now, figures, recent = nowcasts.get(0), self._figures.get(series, {}), []
        for week in self._weeks:
            estimated = nowcasts.get(week - self._closed)
            recent.append(estimated.estimate if estimated else figures.get(week))
        return Standing(
            series,
            now.estimate if now else None,
            level_of(now),
            severity_of(now.levels) if now else 0.0,
            now.growth if now else None,
            recent,
            self._board.figures.reach(series).week,
            self.overdue_weeks(series) >= OVERDUE_WEEKS,
            self._leap(series),
        )

    def _leap(self, series: Series) -> Leap | None:
        newest = [value for _, value in sorted(self._figures.get(series, {}).items())][-2:]
        return newest_leap(self._board.figures.as_issued(series)) if len(newest) < 2 or may_be_leap(*newest) else None

    def overdue_weeks(self, series: Series) -> int:
        """How many weeks' figures should have come by now, and have not."""
        due = self._board.settings.target(*series).due_week(self._board.figures.reach(series).week)
        return self._closed - due

    def are_whole(self, every: Collection[Series]) -> bool:
        figures = [value for series in every for value in self._figures.get(series, {}).values()]
        if not figures and every:
            figures = self._board.figures.as_issued(min(every)).value.tolist()
        return are_whole(figures)
