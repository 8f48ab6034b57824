"""The official figures of the whole deployment."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import inf, isnan, nan
from typing import NamedTuple

from weekcast.engine.messages import IssuedFigure, Partial
from weekcast.engine.state import Chunks, Shelf
from weekcast.models.contract import Figures
from weekcast.schemas.series import Series
from weekcast.schemas.strata import stratum_order
from weekcast.schemas.times import WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

_Key = tuple[int, int]
"""A partition and a week."""

_CORRECTION_AFTER_SECONDS = 12 * WEEK_SECONDS
_HABITUAL_REVISIONS, _MISTYPED_SHARE = 3, 1 / 3
_MOST_STRAYS, _STRAY_WEEKS = 2, 520


class Reach(NamedTuple):
    """How far a series' figures go."""

    week: int
    issued: float


class FigureBook:
    """Every issue of every figure, by series."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self._parts: Shelf[_Key, tuple[int, list[IssuedFigure]]] = Shelf(
            "figures", _Key, tuple[int, list[IssuedFigure]]
        )
        self._indexed: dict[_Key, list[IssuedFigure]] = {}
        self._by_series: dict[Series, set[tuple[int, IssuedFigure]]] = defaultdict(set)
        self._irregular: Counter[Series] = Counter()
        """How many of a series' issues are withdrawals or unfinished. Without any, all of its issues stand."""
        self._cache: dict[Series, tuple[Figures, Figures]] = {}
        self._reaches: dict[Series, Reach] = {}
        self.times: dict[float, int] = defaultdict(int)
        """By time, how many figures prove that it has passed. Week closing counts them as events."""

    def series(self, *, every: bool = False) -> list[Series]:
        """Those with a figure that stands, or `every` one with any issue.

        They are in order of target and region, each whole population before its strata.
        """
        found = [series for series, figures in self._by_series.items() if figures]
        found = [one for one in found if every or not self._irregular[one] or len(self.as_issued(one).week)]
        return sorted(found, key=lambda series: (series.target, series.region, stratum_order(series.stratum)))

    def has_strata(self) -> bool:
        return any(series.stratum and figures for series, figures in self._by_series.items())

    def has_unfinished(self) -> bool:
        return any(figure.unfinished for series in +self._irregular for _, figure in self._by_series[series])

    def issues(self, series: Series, weeks: range | None = None) -> list[tuple[int, IssuedFigure]]:
        """Weeks and their figures, in order of week and issue. Withdrawals and unfinished figures are among them."""
        rows = (row for row in self._by_series.get(series, ()) if weeks is None or row[0] in weeks)
        return sorted(rows, key=lambda row: (row[0], row[1].issued))

    def strays(self, series: Series) -> list[int]:
        """The weeks of one or two figures that lie many years before all the rest, as 1922 does if 2022 was meant.

        They are kept and exported. No model or detector sees them, unless figures of the weeks around them follow.
        """
        weeks = sorted({week for week, _ in self._by_series.get(series, ())})
        counts = range(min(_MOST_STRAYS, len(weeks) // 2), 0, -1)
        return next((weeks[:count] for count in counts if weeks[count] - weeks[count - 1] > _STRAY_WEEKS), [])

    def reach(self, series: Series) -> Reach:
        """The newest week and the newest time of issue of a series that has figures."""
        if self._irregular[series]:
            figures = self.as_issued(series)
            return Reach(int(figures.week.max()), float(figures.issued[-1]))
        if series not in self._reaches:
            rows = self._by_series[series]
            self._reaches[series] = Reach(max(week for week, _ in rows), max(figure.issued for _, figure in rows))
        return self._reaches[series]

    def latest(self, weeks: range) -> dict[Series, dict[int, float]]:
        """Every series' newest figures of a few weeks, without going through its history."""
        found: dict[Series, dict[int, float]] = defaultdict(dict)
        for (_, week), figures in self._indexed.items():
            for figure in sorted(figures, key=lambda figure: figure.issued) if week in weeks else ():
                if figure.value is None:
                    found[figure.series].pop(week, None)
                elif not figure.unfinished:
                    found[figure.series][week] = figure.value
        return found

    def unfinished(self, series: Series) -> dict[int, float]:
        """The weeks whose newest issue was counted part-way through a week, with its value."""
        newest = dict(self.issues(series)) if self._irregular[series] else {}
        return {week: one.value for week, one in newest.items() if one.unfinished and one.value is not None}

    def as_issued(self, series: Series) -> Figures:
        """What was known when, without unfinished figures."""
        return self._figures(series)[0]

    def as_corrected(self, series: Series) -> Figures:
        """The same, except that an undated correction is no revision to learn from.

        That is a change to a long-settled figure, a fall to a fraction, or one in a series that is hardly ever revised.
        It takes the place of the value it changes. Without such a change this is the very object of `as_issued`.
        """
        return self._figures(series)[1]

    def apply(self, partial: Partial) -> dict[Series, float]:
        """Take in a partition's news. For each series that changed, return the earliest time of issue concerned."""
        offset, keys = partial.progress.stamp, []
        held = [week for partition, week in self._parts if partition == partial.partition] if partial.whole else []
        emptied: dict[int, list[IssuedFigure]] = {week: [] for week in held}
        for week, figures in (emptied | partial.figures).items():
            key = (partial.partition, week)
            if key not in self._parts or self._parts[key][0] <= offset:
                self._parts.put(key, (offset, figures))
                keys.append(key)
        return self._index(keys)

    def changes(self) -> dict[str, bytes | None]:
        return self._parts.changes()

    def load(self, chunks: Chunks) -> None:
        self._index(self._parts.load(chunks))

    def _index(self, keys: list[_Key]) -> dict[Series, float]:
        changed: dict[Series, float] = defaultdict(lambda: inf)
        for key in keys:
            held, figures = set(self._indexed.get(key, ())), self._parts[key][1]
            self._enter(key[1], held.difference(figures) if held else (), -1, changed)
            self._enter(key[1], set(figures) - held, 1, changed)
            self._indexed[key] = figures
        for series in changed:
            self._cache.pop(series, None)
            self._reaches.pop(series, None)
        return dict(changed)

    def _enter(self, week: int, figures: Iterable[IssuedFigure], step: int, earliest: dict[Series, float]) -> None:
        """Add a week's figures to the index, or with a `step` of -1 remove them. Every command runs this for each."""
        start, end = self._calendar.start(week), self._calendar.end(week)
        for figure in figures:
            series, issued = figure.series, figure.issued
            self._by_series[series] ^= {(week, figure)}
            # An undated figure shows only that its week is over, or has begun.
            reached = start if figure.unfinished else end
            self.times[issued if figure.dated or issued < reached else reached] += step
            if figure.value is None or figure.unfinished:
                self._irregular[series] += step
            if issued < earliest[series]:
                earliest[series] = issued

    def _figures(self, series: Series) -> tuple[Figures, Figures]:
        if series not in self._cache:
            strays = self.strays(series)
            issues = [(week, one) for week, one in self.issues(series) if week not in strays and not one.unfinished]
            rows = [(week, one.issued, nan if one.value is None else one.value) for week, one in issues]
            corrected: list[tuple[int, float, float]] = []
            seldom = len(issues) - len({week for week, _ in issues}) < _HABITUAL_REVISIONS
            for (week, time, value), (_, figure) in zip(rows, issues, strict=True):
                replaces = False
                if not figure.dated and corrected and corrected[-1][0] == week and not isnan(value + corrected[-1][2]):
                    late = time > self._calendar.end(week) + _CORRECTION_AFTER_SECONDS
                    replaces = late or seldom or value < _MISTYPED_SHARE * corrected[-1][2]
                corrected.append((week, corrected.pop()[1] if replaces else time, value))
            issued = Figures.of(rows)
            self._cache[series] = (issued, issued if len(corrected) == len(issues) else Figures.of(corrected))
        return self._cache[series]
