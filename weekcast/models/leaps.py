"""Figures so far from their neighbours that they may be mistyped. An outbreak can look the same, so none is changed."""

from collections.abc import Collection
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from weekcast.models.contract import Figures
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import amount

LEAST_STEP = 5.0
LEAST_HISTORY_WEEKS = 8
_BEYOND_RECORD = 1.5
_LEAST_STEP_WITHOUT_HISTORY = 20.0


class Steps:
    """How far apart two neighbouring figures may lie, going by a series' earlier ones in order."""

    def __init__(self, earlier: Collection[float]) -> None:
        positive = [value for value in earlier if value]
        self.has_history = len(positive) >= LEAST_HISTORY_WEEKS
        self._floor = median(positive) / 4 if positive else 1.0  # So that 0 to 2 cases is no leap.
        record = max((self._step(*pair) for pair in pairwise(earlier)), default=0.0)
        self._limit = max(LEAST_STEP if self.has_history else _LEAST_STEP_WITHOUT_HISTORY, _BEYOND_RECORD * record)
        self._lowest = min(earlier) if self.has_history else 0.0

    def is_leap(self, old: float, new: float) -> bool:
        """The floor hides most falls, so one to far below every earlier figure counts too."""
        return self._step(old, new) > self._limit or LEAST_STEP * new < min(old, self._lowest)

    def _step(self, old: float, new: float) -> float:
        return (max(old, new) + self._floor) / (min(old, new) + self._floor)


class Leap(NamedTuple):
    week: int
    value: float
    before: float

    def in_words(self, calendar: Calendar) -> str:
        return (
            f"the newest figure, {amount(self.value)} in {calendar.label(self.week)}, is far from the "
            f"{amount(self.before)} before it, and is used as it stands"
        )


def may_be_leap(old: float, new: float) -> bool:
    """A quick test that every leap passes."""
    return max(old, new) > LEAST_STEP * min(old, new)


def newest_leap(figures: Figures) -> Leap | None:
    """The newest figure, if it is a leap. Later figures show whether an older one was, and the model then sees to it.

    >>> newest_leap(Figures.of([(1, 0, 12.0), (2, 0, 14.0), (3, 0, 1300.0)]))
    Leap(week=3, value=1300.0, before=14.0)
    """
    known = figures.known()
    weeks = sorted(known)
    if len(weeks) < 3 or not may_be_leap(old := known[weeks[-2]], new := known[weeks[-1]]):
        return None
    if new < old and len(figures.week) > 1.5 * len(weeks):
        return None  # Where most figures are revised, the newest is low because it is not complete.
    return Leap(weeks[-1], new, old) if Steps([known[week] for week in weeks[:-1]]).is_leap(old, new) else None
