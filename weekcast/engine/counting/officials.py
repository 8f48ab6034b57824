"""Official figures in one partition, with every issue of each."""

from collections.abc import Callable

from msgspec import Struct

from weekcast.engine.messages import IssuedFigure
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Official
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings


class _Issue(Struct, array_like=True, gc=False):
    value: float | None
    arrival: float
    dated: bool
    missing: bool = False
    unfinished: bool = False

    @property
    def is_erased(self) -> bool:
        return self.value is None and not self.missing


_Week = dict[Series, dict[float, _Issue]]
"""By series, then by time of issue."""


class OfficialFigures:
    """Applies the rules for revisions, corrections, withdrawals and figures without a date."""

    def __init__(self, settings: Settings, chunks: Chunks) -> None:
        self._settings = settings
        self._weeks: Shelf[int, _Week] = Shelf("officials", int, _Week)
        self._weeks.load(chunks)
        for week in self._weeks.values():
            for old in [series for series in week if series.region != normal_region(series.region)]:
                new = old._replace(region=normal_region(old.region))  # Format 1 may hold `UK` beside `GB`.
                week[new] = week.pop(old) | week.get(new, {})
        self._series = {series for week in self._weeks.values() for series in week}
        self._unsent: set[int] = set()

    def add(self, figure: Official, arrival: float) -> None:
        calendar, series = self._settings.calendar, figure.series
        if series not in self._series and len(self._series) >= limits.SERIES:
            raise BadValue(f"over the limit of {limits.SERIES:,} series of official figures")
        self._series.add(series)
        week = calendar.parse(figure.week)
        issues = self._weeks.setdefault(week, {}).setdefault(series, {})
        issue = _Issue(figure.value, arrival, figure.issued is not None, figure.missing, figure.unfinished)
        if figure.issued is not None:
            issued = calendar.dated_issue(figure.issued)
            if issued not in issues or issues[issued].arrival <= arrival:
                issues[issued] = issue
        elif issue.is_erased:
            issues.clear()
        else:
            usual_issue = self._settings.target(*series).issue_time(calendar, week)
            _add_undated(issues, issue, usual_issue)
        self._weeks.touch(week)
        self._unsent.add(week)

    def move_to(self, home_of: Callable[[str], "OfficialFigures"]) -> None:
        """Give each series to the partition of its Kafka key."""
        homes = {series: home_of(f"{series.target}/{series.region}") for series in self._series}
        for week, by_series in self._weeks.items():
            for series, issues in by_series.items():
                home = homes[series]
                home._series.add(series)
                home._weeks.setdefault(week, {}).setdefault(series, {}).update(issues)
                home._weeks.touch(week)

    def drop(self, is_unwanted: Callable[[Series], bool]) -> set[Series]:
        """Remove every figure of some series, and return those."""
        gone = set(filter(is_unwanted, self._series))
        self._series -= gone
        for week, by_series in self._weeks.items():
            for series in gone & by_series.keys():
                del by_series[series]
                self._weeks.touch(week)
                self._unsent.add(week)
        return gone

    def resend_all(self) -> None:
        self._unsent.update(self._weeks)

    def unsent(self) -> dict[int, list[IssuedFigure]]:
        """All figures of the weeks that changed since the last call."""
        weeks, self._unsent = self._unsent, set()
        return {
            week: [
                IssuedFigure(*series[:2], issued, issue.value, issue.dated, series.stratum, issue.unfinished)
                for series, issues in self._weeks[week].items()
                for issued, issue in issues.items()
                if not issue.is_erased
            ]
            for week in weeks
        }

    def changes(self) -> dict[str, bytes | None]:
        return self._weeks.changes()


def _add_undated(issues: dict[float, _Issue], new: _Issue, usual_issue: float) -> None:
    if new.arrival in issues and not issues[new.arrival].dated:
        del issues[new.arrival]  # Two values that arrive together are one issue, corrected.
    newest = max((issued for issued, issue in issues.items() if not issue.is_erased), default=None)
    if newest is None:
        if not new.missing:
            issues[min(new.arrival, usual_issue)] = new
    elif (issues[newest].value, issues[newest].unfinished) != (new.value, new.unfinished):
        issues[new.arrival] = new
