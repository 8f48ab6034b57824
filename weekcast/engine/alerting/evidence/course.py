"""An alert's series week by week, and what in it should make an analyst doubt the alert."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import median
from typing import Any

from weekcast.engine.alerting.episodes import rounded
from weekcast.schemas.times import DAY_SECONDS, to_datetime
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import counted

WEEKS_BEFORE = 26

_MOST_WEEKS_AFTER = 52
_RECENT_WEEKS, _YEAR_WEEKS = 8, 52
_NEAR_ZERO = 0.05
_VOLUME_FACTOR = 2.0
_MOST_ON_ONE_DAY = 0.6


@dataclass(frozen=True)
class Course:
    """Values by week. A week that is missing is left out."""

    observed: Mapping[int, float]
    expected: Mapping[int, float] = field(default_factory=dict)
    volumes: Mapping[int, float] = field(default_factory=dict)
    """What a count is a share of, such as all the region's posts."""

    def history(self, calendar: Calendar, first: int, until: int) -> list[dict[str, Any]]:
        """From half a year before the alert's week `first`. What is missing is null."""
        start = max(first - WEEKS_BEFORE, min(self.observed, default=first))
        stop = min(until, first + _MOST_WEEKS_AFTER, max([first, *self.observed]))
        return [
            {"week": calendar.label(week)}
            | {name: rounded(values[week]) if week in values else None for name, values in self._columns()}
            for week in range(start, stop + 1)
        ]

    def hints(self, first: int) -> Iterator[str]:
        """For a rise in the week `first`."""
        yield from self.gap_hints(first)
        if (weeks := first - min(self.observed, default=first)) < _YEAR_WEEKS:
            yield f"The series has only {counted(weeks, 'earlier week')}, so the time of year is not allowed for."
        usual = median([self.volumes[week] for week in self._recent(first) if week in self.volumes] or [0.0])
        if usual and (ratio := self.volumes.get(first, usual) / usual) >= _VOLUME_FACTOR:
            yield f"The source had {ratio:.1f} times its usual volume. Its coverage may have changed."

    def gap_hints(self, first: int) -> Iterator[str]:
        recent = self._recent(first)
        if (weeks := self._near_zero_weeks(first)) >= _RECENT_WEEKS:
            yield f"It follows {weeks} weeks of near-zero reporting. Reporting may have begun or resumed."
        elif (missing := sum(week not in self.observed for week in recent)) > 1:
            yield f"{missing} of the {len(recent)} weeks before it are missing."

    def _recent(self, first: int) -> range:
        return range(max(first - _RECENT_WEEKS, min(self.observed, default=first)), first)

    def _near_zero_weeks(self, first: int) -> int:
        """A rare symptom is rightly near zero, so for a share of texts it is their volume that is looked at."""
        values, start = self.volumes or self.observed, min(self.observed, default=first)
        limit = _NEAR_ZERO * values.get(first, 0.0)
        quiet = list(takewhile(lambda week: values.get(week, 0.0) <= limit, range(first - 1, start - 1, -1)))
        return len(quiet) if 2 * sum(week in values for week in quiet) >= len(quiet) else 0

    def _columns(self) -> tuple[tuple[str, Mapping[int, float]], ...]:
        return ("observed", self.observed), ("expected", self.expected)


def by_day(calendar: Calendar, week: int, counts: Sequence[float | None]) -> dict[str, float | None]:
    """The first days of a week, by date."""
    days = (to_datetime(calendar.start(week) + day * DAY_SECONDS).date().isoformat() for day in range(7))
    return {day: count and rounded(count) for day, count in zip(days, counts, strict=False)}


def day_hints(days: Mapping[str, float | None]) -> Iterator[str]:
    counts = {day: count for day, count in days.items() if count}
    if len(days) > 2 and counts and (share := max(counts.values()) / sum(counts.values())) >= _MOST_ON_ONE_DAY:
        yield f"{share:.0%} of the week's count is from one day, {max(counts, key=counts.__getitem__)}."
