"""ISO and MMWR weeks. A week is held as an integer, so that the week after `w` is `w + 1`."""

import re
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache

from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue, quoted
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS

EVERY_WEEK = range(-(10**6), 10**6)

_EPOCH = date(1970, 1, 1)
_LABEL = re.compile(r"\s*(\d{4})\s*-?W?(\d{1,2})\s*", re.IGNORECASE | re.ASCII)


class Calendar(StrEnum):
    """ISO weeks start on Monday, MMWR weeks on Sunday. In both, week 1 holds 4 January.

    >>> Calendar.ISO.label(Calendar.ISO.week_of_day(date(2025, 12, 31)))
    '2026-W01'
    >>> Calendar.MMWR.label(Calendar.MMWR.week_of_day(date(2025, 12, 31)))
    '2025-W53'
    """

    ISO = "iso"
    MMWR = "mmwr"

    @classmethod
    def _missing_(cls, value: object) -> "Calendar | None":
        return cls.__members__.get(str(value).strip().upper())

    @property
    def shift_seconds(self) -> int:
        """From the start of week 0 to the Unix epoch, which was a Thursday."""
        return (3 if self is Calendar.ISO else 4) * DAY_SECONDS

    def week_of(self, seconds: float) -> int:
        return int((seconds + self.shift_seconds) // WEEK_SECONDS)

    def week_of_day(self, day: date) -> int:
        return self.week_of((day - _EPOCH).days * DAY_SECONDS)

    def start(self, week: int) -> float:
        return float(week * WEEK_SECONDS - self.shift_seconds)

    def end(self, week: int) -> float:
        """The moment the week is over, which is the start of the next."""
        return self.start(week + 1)

    def dated_issue(self, seconds: float) -> float:
        """A figure dated the first moment of a week was issued in that week, and not by the end of the one before."""
        return seconds + 1 if seconds == self.start(self.week_of(seconds)) else seconds

    def first_day(self, week: int) -> date:
        return _EPOCH + timedelta(seconds=self.start(week))

    def last_day(self, week: int) -> date:
        return self.first_day(week) + timedelta(days=6)

    @lru_cache(maxsize=16_384)
    def year_and_number(self, week: int) -> tuple[int, int]:
        year = (self.first_day(week) + timedelta(days=3)).year
        return year, week - self.first_week(year) + 1

    @lru_cache(maxsize=16_384)
    def label(self, week: int) -> str:
        return "{}-W{:02}".format(*self.year_and_number(week))

    @lru_cache(maxsize=1_024)
    def first_week(self, year: int) -> int:
        return self.week_of_day(date(year, 1, 4))

    def season_begun(self, week: int, start: int) -> int:
        """The first week of the season that holds `week`, if seasons start at the week number `start`."""
        year, number = self.year_and_number(week)
        return self.first_week(year - (number < start)) + start - 1

    def week(self, year: int, number: int) -> int:
        """The given week of a year, or `BadValue` if the year has no such week."""
        if not limits.EARLIEST_YEAR <= year < limits.END_YEAR:
            raise BadValue(f"year {year} is not between {limits.EARLIEST_YEAR} and {limits.END_YEAR}")
        first, next_first = self.first_week(year), self.first_week(year + 1)
        if not 1 <= number <= next_first - first:
            raise BadValue(f"{year} has no week {number} in the {self.value} calendar: it has {next_first - first}")
        return first + number - 1

    @lru_cache(maxsize=16_384)
    def parse(self, label: str) -> int:
        """Read `2024-W03`, also as `2024W3`, `2024-03` or `202403`."""
        match = _LABEL.fullmatch(label)
        if not match:
            raise BadValue(f"{quoted(label)} is not a week like 2024-W03")
        return self.week(int(match[1]), int(match[2]))
