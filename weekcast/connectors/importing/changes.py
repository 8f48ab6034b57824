"""How a file of official figures differs from what a deployment holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf

from msgspec import Struct

from weekcast.engine.board.figures import FigureBook
from weekcast.engine.messages import IssuedFigure
from weekcast.schemas.events import Official
from weekcast.schemas.regions import normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

_NONE = (None, False)
"""The value of a week that has no issue, and whether that is unfinished."""


class Change(Struct, array_like=True, frozen=True):
    """A new or revised row, with what it takes to undo it."""

    target: str
    region: str
    week: str
    value: float | None
    """None says that the week has no figure."""
    issued: float | None
    was: float | None
    """The figure that it revises. None for a new row."""
    held: tuple[tuple[float, float | None], ...]
    """The time and value of each issue that the week had before the import."""
    stratum: str | None = None
    unfinished: bool = False
    was_unfinished: bool = False

    @property
    def series(self) -> Series:
        return Series(self.target, normal_region(self.region), self.stratum or "")

    def event(self) -> Official:
        return self.issue(self.value, self.issued, self.unfinished)

    def issue(self, value: float | None, issued: float | None, unfinished: bool) -> Official:
        """Any issue of the same week."""
        return Official(
            self.target, self.region, self.week, value, issued, None, self.stratum, value is None, unfinished
        )

    def erasure(self, issued: float | None) -> Official:
        """The event that erases one issue of the same week, or all of them."""
        return Official(self.target, self.region, self.week, None, issued, stratum=self.stratum)


@dataclass
class SeriesChanges:
    """One series' newest whole figures by week, in the deployment and in the file, and the rows that differ."""

    series: Series
    held: dict[int, float]
    given: dict[int, float] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    missing: set[int] = field(default_factory=set)
    """The weeks for which the file says that there is no figure."""
    unchanged: int = 0
    undated: int = 0
    """Revisions that could not take the date that was asked for: the figure they revise counts as published later."""
    outdated: int = 0
    """Changes that a later issue in the deployment overrides."""
    is_earlier_issue: bool = False
    """The file is dated, and before the newest dated figure held."""

    @property
    def is_whole(self) -> bool:
        """The file reads as the whole series again, and not as some weeks to add or correct."""
        shared = len(self.held.keys() & self.given.keys())
        return shared > 1 and (min(self.given) <= min(self.held) or 2 * shared >= len(self.held))

    @property
    def vanished(self) -> list[int]:
        """The weeks that the deployment has and that the file should have too."""
        first, last = (-inf, inf) if self.is_whole or not self.given else (min(self.given), max(self.given))
        return [
            week for week in self.held if week not in self.given and week not in self.missing and first <= week <= last
        ]


def compare(
    figures: Iterable[Official], book: FigureBook, calendar: Calendar, issued: float | None = None
) -> list[SeriesChanges]:
    """`issued` dates the new and revised rows that have no date of their own."""
    rows: dict[Series, dict[int, list[Official]]] = defaultdict(lambda: defaultdict(list))
    for figure in figures:
        rows[figure.series][calendar.parse(figure.week)].append(figure)
    found = []
    for series in sorted(rows.keys() | _left_out(rows, book)):
        issues = issues_by_week(book, series)
        whole = {week: one.value for week, its in issues.items() for one in its if not one.unfinished}
        found.append(
            result := SeriesChanges(series, {week: value for week, value in whole.items() if value is not None})
        )
        dates = [row.issued or issued or inf for its_rows in rows[series].values() for row in its_rows]
        newest = max((one.issued for its in issues.values() for one in its if one.dated), default=-inf)
        result.is_earlier_issue = max(dates, default=inf) < newest - 1  # See `Calendar.dated_issue`.
        for week, its_rows in sorted(rows[series].items()):
            _compare_week(result, week, its_rows, issues.get(week, []), calendar, issued)
    return [one for one in found if one.held or one.given or one.changes or one.unchanged]


def issues_by_week(book: FigureBook, series: Series) -> dict[int, list[IssuedFigure]]:
    """Oldest first."""
    issues = defaultdict(list)
    for week, figure in book.issues(series):
        issues[week].append(figure)
    return dict(issues)


def _left_out(rows: Mapping[Series, object], book: FigureBook) -> set[Series]:
    """The other regions of a target for which the file has several of the deployment's, in the file's strata."""
    held = book.series()
    targets = Counter(target for target, _ in {series[:2] for series in held if series in rows})
    strata = {(series.target, series.stratum) for series in rows}
    return {series for series in held if targets[series.target] > 1 and (series.target, series.stratum) in strata}


def _compare_week(
    result: SeriesChanges,
    week: int,
    rows: list[Official],
    held: list[IssuedFigure],
    calendar: Calendar,
    issued: float | None,
) -> None:
    states = {figure.issued: (figure.value, figure.unfinished) for figure in held}
    before = tuple((figure.issued, figure.value) for figure in held)
    # An undated figure's time of issue is a guess, which must not make it outrank a file that comes after it.
    guessed = held[-1].issued if held and not held[-1].dated else -inf
    is_outranked = issued is not None and guessed > issued
    rows = sorted(rows, key=lambda row: inf if row.issued is None else row.issued)
    for row in rows:
        date = row.issued if row.issued is not None or is_outranked else issued
        if row.missing and row is rows[-1] and date is not None and guessed > date:
            date = None
        time = inf if date is None else calendar.dated_issue(date)
        was, was_unfinished = states.get(max((earlier for earlier in states if earlier <= time), default=inf), _NONE)
        if (was, was_unfinished) == (row.value, row.unfinished):
            result.unchanged += not row.missing
            continue
        result.changes.append(
            Change(
                row.target,
                row.region,
                row.week,
                row.value,
                date,
                was,
                before,
                row.stratum,
                row.unfinished,
                was_unfinished,
            )
        )
        result.undated += is_outranked and date is None
        result.outdated += any(later > time for later in states)
        states[time] = row.value, row.unfinished
    for row in [row for row in rows if not row.unfinished][-1:]:
        if row.value is None:
            result.missing.add(week)
        else:
            result.given[week] = row.value
