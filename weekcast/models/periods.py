"""The periods that a target's settings name: weeks left out, case definitions and seasons."""

from bisect import bisect_right
from collections.abc import Mapping

import numpy as np

from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar

YEAR_WEEKS = 365.2425 / 7
_USUAL_SEASON_START = 30
_NEARNESS = np.exp(-((((np.arange(52)[:, None] - np.arange(52) + 26) % 52 - 26) / 8) ** 2))
"""For each week of the year, the weights of its neighbours, which fall with distance."""


class Periods:
    """Which weeks count, and which are comparable."""

    def __init__(self, calendar: Calendar, target: Target) -> None:
        self.excluded_spans = [(calendar.parse(first), calendar.parse(last)) for first, last in target.exclude]
        self.changes = sorted(map(calendar.parse, target.definition_changes))

    def excluded(self, week: int) -> bool:
        return bool(self.excluded_spans) and any(first <= week <= last for first, last in self.excluded_spans)

    def definition(self, week: int) -> int:
        """How many changes of case definition there had been by this week."""
        return bisect_right(self.changes, week)


def season_start(calendar: Calendar, target: Target, figures: Mapping[int, float]) -> int:
    """The week number at which a season starts: the target's own, or else the middle of the quietest quarter."""
    if target.season_start:
        return target.season_start
    if not figures or max(figures) - min(figures) < 51:
        return _USUAL_SEASON_START
    numbers = np.array([min(calendar.year_and_number(week)[1], 52) - 1 for week in figures])
    # Weeks that never have a figure count as quiet.
    means = np.bincount(numbers, list(figures.values()), 52) / np.maximum(np.bincount(numbers, minlength=52), 1)
    return int(np.argmin(_NEARNESS @ means)) + 1


def season_of(calendar: Calendar, start: int, week: int) -> str:
    """The name of the week's season.

    >>> week = Calendar.ISO.parse("2024-W03")
    >>> season_of(Calendar.ISO, 30, week), season_of(Calendar.ISO, 1, week)
    ('2023/24', '2024')
    """
    year, number = calendar.year_and_number(week)
    year -= number < start
    return str(year) if start == 1 else f"{year}/{(year + 1) % 100:02}"
