"""Check the answers beyond the estimate: whether growth and the peak fell inside their intervals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from weekcast.models.contract import Estimate
from weekcast.schemas.weeks import Calendar

LEAST_SEASON_WEEKS = 20
"""A season with fewer figures, or whose highest is its first or last, may have peaked outside them."""
_EDGE_WEEKS = 6
_ROUNDING = 5e-4


class GrowthCheck(NamedTuple):
    inside: bool
    probability: float
    """That it was rising, as estimated."""
    rose: bool


class PeakCheck(NamedTuple):
    week_inside: bool
    height_inside: bool
    weeks_off: int


def growth_checks(nowcasts: Sequence[Estimate], figures: Mapping[int, float]) -> Iterator[GrowthCheck]:
    """For each week that has a figure above zero before it and one after it."""
    for one in nowcasts:
        before, after = figures.get(one.week - 1), figures.get(one.week + 1)
        if one.growth and before and after:
            inside = one.growth.low - _ROUNDING <= sqrt(after / before) - 1 <= one.growth.high + _ROUNDING
            yield GrowthCheck(inside, one.growth.rising, after > before)


def peak_checks(
    calendar: Calendar, nowcasts: Sequence[Estimate], figures: Mapping[int, float], seasons: Mapping[int, str]
) -> Iterator[PeakCheck]:
    """For each week in which the peak was not yet all but certain to have passed, in seasons whose peak was seen.

    The first and last weeks of a season are left out, since the model may count them to the season next to it.
    """
    by_season: dict[str, list[int]] = defaultdict(list)
    for week in sorted(figures):
        by_season[seasons[week]].append(week)
    tops = {season: seen_peak(weeks, figures) for season, weeks in by_season.items()}
    for one in nowcasts:
        season = seasons.get(one.week, "")
        central = all(seasons.get(one.week + away, season) == season for away in (-_EDGE_WEEKS, _EDGE_WEEKS))
        if one.peak and one.peak.passed < 0.9 and central and (top := tops.get(season)) is not None:
            week, earliest, latest = map(calendar.parse, (one.peak.week, one.peak.earliest, one.peak.latest))
            yield PeakCheck(earliest <= top <= latest, one.peak.low <= figures[top] <= one.peak.high, abs(week - top))


def seen_peak(weeks: Sequence[int], figures: Mapping[int, float]) -> int | None:
    """The highest of a season's weeks, in order, unless the true peak may lie outside them."""
    top = max(weeks, key=figures.__getitem__)
    return top if len(weeks) >= LEAST_SEASON_WEEKS and weeks[0] < top < weeks[-1] else None
