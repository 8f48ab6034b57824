"""Epidemic thresholds and intensity levels by the Moving Epidemic Method (Vega et al. 2013 and 2015).

It has the defaults of R's `mem`, except that a gap inside a season is filled by a straight line, that a season with no
epidemic is left out, and that no level lies below the one before it. Like `mem`, it takes a season's surveillance
weeks and not the whole year: the summer's weeks would add to each season's total, which shortens its epidemic and so
raises the threshold.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from statistics import NormalDist, median
from typing import NamedTuple

import numpy as np

from weekcast.models.contract import Figures, Floats
from weekcast.models.periods import Periods, season_of, season_start
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.targets import LEAST_SEASON_WEEKS
from weekcast.schemas.weeks import Calendar

BASELINE = "baseline"

_LEAST_SEASONS, _MOST_SEASONS = 2, 10
_LEAST_COVERAGE = 0.6
_LEAST_PEAK = 0.05
"""A season under this share of the median peak had no epidemic, as flu had none in 2020/21. On the log scale it would
push the highest level far above anything ever seen."""
_NORTHERN_QUIET_WEEK, _NEAR_WEEKS = 30, 6
_FIRST_AFTER_QUIET, _LAST_AFTER_QUIET = 10, 42
"""Surveillance runs from week 40 to week 20 where week 30 or so is the quietest. Elsewhere it is shifted to match."""
_POOLED_VALUES = 30
_LEAST_GAIN = 0.028
"""The epidemic lasts as long as one more week adds this share of the season's total."""
_THRESHOLD_Z = NormalDist().inv_cdf(0.95)
_LEVEL_Z = np.array([NormalDist().inv_cdf(probability) for probability in (0.4, 0.9, 0.975)])


@dataclass(frozen=True)
class Thresholds:
    """Where the epidemic begins, and where medium, high and very high intensity do. None if that is not known."""

    epidemic: float | None = None
    levels: tuple[float, ...] | None = None
    seasons: tuple[str, ...] = ()
    """The seasons that they were learned from."""

    def starts(self) -> dict[str, float]:
        """The value at which each level begins, in rising order.

        >>> Thresholds(2.5).starts()
        {'baseline': 0.0, 'epidemic': 2.5}
        """
        if self.levels is None:
            return {} if self.epidemic is None else {BASELINE: 0.0, "epidemic": self.epidemic}
        lower = {"low": 0.0} if self.epidemic is None else {BASELINE: 0.0, "low": self.epidemic}
        return lower | dict(zip(("medium", "high", "very high"), self.levels, strict=True))

    def level_of(self, value: float) -> str | None:
        return next((name for name, start in reversed(self.starts().items()) if value > start or not start), None)

    def probabilities(self, quantiles: Sequence[float]) -> dict[str, float]:
        """The probability of each level."""
        found, above = {}, 1.0
        for name, end in self._ends:
            beyond = round(probability_above(quantiles, end), 3)
            found[name], above = round(above - beyond, 3), beyond
        return found

    @cached_property
    def _ends(self) -> list[tuple[str, float]]:
        starts = self.starts()
        return list(zip(starts, [*starts.values(), np.inf][1:], strict=True))


def probability_above(quantiles: Sequence[float], value: float) -> float:
    """From the quantiles at `PROBABILITIES`: straight between them, and 0 or 1 outside.

    >>> probability_above([100 * probability for probability in PROBABILITIES], 75)
    0.25
    """
    if not 0 < (at := bisect_right(quantiles, value)) < len(quantiles):
        return 0.0 if at else 1.0
    share = (value - quantiles[at - 1]) / (quantiles[at] - quantiles[at - 1])
    return 1 - (PROBABILITIES[at - 1] + share * (PROBABILITIES[at] - PROBABILITIES[at - 1]))


class _Season(NamedTuple):
    """The week number at which a season's year starts, and its first and last surveillance week, counted from there."""

    start: int
    first: int
    last: int


@lru_cache(maxsize=16_384)
def _season_name(calendar: Calendar, season: _Season, week: int) -> str | None:
    """None for a week outside surveillance."""
    place = (min(calendar.year_and_number(week)[1], 52) - season.start) % 52
    return season_of(calendar, season.start, week) if season.first <= place <= season.last else None


class Intensity:
    """The thresholds of one series, for any week and as of any time."""

    def __init__(self, calendar: Calendar, target: Target, figures: Figures) -> None:
        self._calendar, self._target, self.figures = calendar, target, figures
        self._periods = Periods(calendar, target)
        self._times: dict[int, Floats] = {}
        self._seasons: dict[tuple[int, int], _Season] = {}
        self._thresholds: dict[tuple[int, int, int], Thresholds] = {}

    def thresholds(self, week: int, as_of: float = np.inf) -> Thresholds:
        """Those of the settings, or else learned from the seasons before the week's, with figures issued by `as_of`."""
        calendar = self._calendar
        # Figures are only added as time goes on, so their number tells whether anything is new.
        before = calendar.first_week(calendar.year_and_number(week)[0]) - LEAST_SEASON_WEEKS
        if (learned := (before, self._issues(before, as_of))) not in self._seasons:
            self._seasons[learned] = self._season(self._usable(before, as_of))
        season = self._seasons[learned]
        first, definition = calendar.season_begun(week, season.start), self._periods.definition(week)
        if (key := (first, self._issues(first, as_of), definition)) not in self._thresholds:
            seasons: dict[str, dict[int, float]] = defaultdict(dict)
            for past, value in self._usable(first, as_of).items():
                if (name := _season_name(calendar, season, past)) and self._periods.definition(past) == definition:
                    seasons[name][past] = value
            self._thresholds[key] = self._with_given(moving_epidemic(self._whole(seasons)))
        return self._thresholds[key]

    def _issues(self, before: int, as_of: float) -> int:
        """How many figures of the weeks before this one had been issued."""
        if before not in self._times:
            self._times[before] = self.figures.issued[self.figures.week < before]
        times = self._times[before]
        return len(times) if not len(times) or times[-1] <= as_of else int(times.searchsorted(as_of, "right"))

    def _season(self, figures: dict[int, float]) -> _Season:
        if weeks := self._target.season_weeks:
            return _Season(weeks[0], 0, (weeks[1] - weeks[0]) % 52)
        quiet = season_start(self._calendar, Target(self._target.name), figures)
        origin = _NORTHERN_QUIET_WEEK if abs(quiet - _NORTHERN_QUIET_WEEK) <= _NEAR_WEEKS else quiet
        start = self._target.season_start or quiet
        if abs(_weeks_between(start, origin)) > _FIRST_AFTER_QUIET + _NEAR_WEEKS:  # It would cut each wave in two.
            start = quiet
        lead = _weeks_between(start, origin)
        return _Season(start, lead + _FIRST_AFTER_QUIET, lead + _LAST_AFTER_QUIET)

    def _usable(self, before: int, as_of: float) -> dict[int, float]:
        known = self.figures.only(self.figures.week < before).known(as_of)
        return {week: known[week] for week in sorted(known) if not self._periods.excluded(week)}

    def _whole(self, seasons: dict[str, dict[int, float]]) -> dict[str, tuple[float, ...]]:
        """The newest seasons whose wave was seen: those with most of their weeks, and no exclusion in the middle."""
        least = max(LEAST_SEASON_WEEKS, _LEAST_COVERAGE * max(map(len, seasons.values()), default=0))
        whole = {}
        for name, figures in seasons.items():
            weeks, peak = range(min(figures), max(figures) + 1), max(figures, key=figures.__getitem__)
            cut = any(map(self._periods.excluded, [*weeks, peak - 1, peak + 1]))
            if len(figures) >= least and figures[peak] and not cut:
                whole[name] = tuple(np.interp(weeks, list(figures), list(figures.values())).tolist())
        peaks = {name: max(values) for name, values in list(whole.items())[-_MOST_SEASONS:]}
        lowest = _LEAST_PEAK * median(peaks.values()) if peaks else 0.0
        return {name: whole[name] for name, peak in peaks.items() if peak >= lowest}

    def _with_given(self, learned: Thresholds) -> Thresholds:
        given, epidemic, levels = self._target, learned.epidemic, learned.levels
        if given.threshold is not None:
            epidemic, levels = given.threshold, levels and tuple(max(level, given.threshold) for level in levels)
        if given.levels is not None:
            epidemic, levels = epidemic and min(epidemic, given.levels[0]), given.levels
        return Thresholds(epidemic, levels, () if given.threshold and given.levels else learned.seasons)


def _weeks_between(first: int, second: int) -> int:
    """From one week number to another, the short way round the year."""
    return (second - first + 26) % 52 - 26


def moving_epidemic(seasons: dict[str, tuple[float, ...]]) -> Thresholds:
    """Thresholds from the highest values before, and during, each season's epidemic."""
    if len(seasons) < _LEAST_SEASONS:
        return Thresholds()
    each = max(1, round(_POOLED_VALUES / len(seasons)))
    before, during = (
        np.concatenate([np.sort(part)[-each:] for part in parts])
        for parts in zip(*map(_split_at_epidemic, seasons.values()), strict=True)
    )
    if len(before) < 2:
        return Thresholds()
    # Where every week before the epidemics was zero, an epidemic takes what the weakest of their high weeks had.
    epidemic = before.mean() + _THRESHOLD_Z * before.std(ddof=1) or during[during > 0].min()
    shift = 0 if during.all() else 1
    logs = np.log(during + shift)
    levels = np.maximum(np.exp(logs.mean() + _LEVEL_Z * logs.std(ddof=1)) - shift, epidemic)
    return Thresholds(_rounded(epidemic), tuple(map(_rounded, levels)), tuple(seasons))


@lru_cache(maxsize=4_096)
def _split_at_epidemic(season: tuple[float, ...]) -> tuple[Floats, Floats]:
    """The values before the season's epidemic, and those in it."""
    values = np.array(season)
    totals, lengths = np.concatenate(([0], values.cumsum())), np.arange(len(values) + 1)
    # By length and first week. A run that would pass the season's end is cut there, and never beats a whole one.
    sums = totals[np.minimum(lengths[:, None] + lengths, len(values))] - totals
    gains = np.diff(_smoother(len(lengths)) @ (sums.max(axis=1) / totals[-1]))
    length = max(1, int(np.argmax(gains < _LEAST_GAIN))) if gains.min() < _LEAST_GAIN else len(values)
    start = int(sums[length].argmax())
    return values[:start], values[start : start + length]


@cache
def _smoother(size: int) -> Floats:
    """The matrix of a local linear regression with a normal kernel one week wide."""
    distance = np.arange(size) - np.arange(size)[:, None]
    kernel = np.exp(-(distance**2) / 2)
    first, second = ((kernel * distance**power).sum(axis=1, keepdims=True) for power in (1, 2))
    weights = kernel * (second - distance * first)
    return weights / weights.sum(axis=1, keepdims=True)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
