"""Counts as tables of weeks by signals, where what was not observed is NaN and never zero."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.engine.board.counts import Counts
from weekcast.engine.redefined import is_among
from weekcast.models.contract import Floats
from weekcast.schemas.sources import kind_of

Indices = NDArray[np.intp]

_WEEK_HOURS = 168
_LEAST_COVERAGE = 0.5


class Cells(NamedTuple):
    """Some counts. The arrays run in parallel."""

    weeks: Indices
    columns: Indices
    counts: Floats
    coverage: Floats
    """The share of the week that each count is from: below 1 for a page of which days or hours are missing."""

    def whole(self) -> Floats:
        """The counts scaled up to whole weeks. One that rests on too little of its week is missing."""
        return self.counts / np.where(self.coverage < _LEAST_COVERAGE, np.nan, self.coverage)


_NO_CELLS = Cells(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), np.empty(0))


@dataclass(frozen=True)
class Panel:
    """One source in one region. It holds only what was observed, so a gap of years or a rare page costs nothing."""

    names: tuple[str, ...]
    """Sorted."""
    cells: Cells
    """In order of week."""
    zero_weeks: Indices
    """The weeks in which a signal without a cell was zero. In any other it is missing."""

    @classmethod
    def of_matrix(cls, names: Sequence[str], first_week: int, values: Floats) -> "Panel":
        """From a row of whole weeks' values for each week from `first_week` on. NaN is missing."""
        order = sorted(range(len(names)), key=names.__getitem__)
        values = values[:, order]
        rows, columns = np.nonzero(~np.isnan(values))
        cells = Cells(rows + first_week, columns, values[rows, columns], np.broadcast_to(1.0, len(rows)))
        return cls(tuple(sorted(names)), cells, np.empty(0, np.intp))

    def within(self, weeks: range) -> Cells:
        span = slice(*np.searchsorted(self.cells.weeks, (weeks.start, weeks.stop)))
        return Cells._make(array[span] for array in self.cells)

    def fill(self, block: Floats, weeks: range, kept: list[int]) -> None:
        """Write the whole weeks' counts of the `kept` columns into a matrix of NaN, which has a row for each week."""
        zeros, cells = self.zero_weeks, self._of_columns(weeks, kept)
        block[zeros[(zeros >= weeks.start) & (zeros < weeks.stop)] - weeks.start] = 0.0
        block[cells.weeks - weeks.start, cells.columns] = cells.whole()

    def row(self, week: int, kept: list[int]) -> tuple[Floats, Floats]:
        """The week's counts of the `kept` columns so far, and their coverage."""
        counts, coverage = np.full(len(kept), 0.0 if week in self.zero_weeks else np.nan), np.ones(len(kept))
        cells = self._of_columns(range(week, week + 1), kept)
        counts[cells.columns], coverage[cells.columns] = cells.counts, cells.coverage
        return counts, coverage

    def _of_columns(self, weeks: range, kept: list[int]) -> Cells:
        """With their columns numbered as in `kept`."""
        cells = self.within(weeks)
        if len(kept) == len(self.names):
            return cells
        places = np.full(len(self.names), -1)
        places[kept] = np.arange(len(kept))
        cells = cells._replace(columns=places[cells.columns])
        return Cells._make(array[cells.columns >= 0] for array in cells)


@dataclass
class _Rows:
    """A panel's rows, each recomputed only when its week has changed."""

    columns: dict[str, int] = field(default_factory=dict)
    versions: dict[int, int] = field(default_factory=dict)
    rows: dict[int, Cells] = field(default_factory=dict)
    panel: Panel | None = None


class Panels:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._cache: dict[tuple[str, str], _Rows] = {}
        self._redefinitions: dict[str, tuple[dict[int, int], dict[int, set[str]]]] = {}

    def get(self, source: str, region: str) -> Panel:
        """The panel of a source that has sent something. The same object comes back until its counts change."""
        cache, versions = self._cache.setdefault((source, region), _Rows()), self._counts.versions[source]
        if cache.panel is None or cache.versions != versions:
            for week, version in versions.items():
                if cache.versions.get(week) != version:
                    self._update_row(cache, source, region, week)
            cache.versions = dict(versions)
            cache.panel = _assemble(cache, tallied=kind_of(source).counts_texts)
            if redefinitions := self._redefined(source):
                cache.panel = _with_gaps(cache.panel, redefinitions)
        return cache.panel

    def _redefined(self, source: str) -> dict[int, set[str]]:
        """Worked out once for all regions."""
        versions, held = self._counts.versions[source], self._redefinitions.get(source)
        if held is None or held[0] != versions:
            held = self._redefinitions[source] = dict(versions), self._counts.redefinitions(source)
        return held[1]

    def _update_row(self, cache: _Rows, source: str, region: str, week: int) -> None:
        by_region = self._counts.week(source, week)
        counts = by_region.get(region, {})
        if not (by_region if kind_of(source).covers_every_region else counts):
            cache.rows.pop(week, None)
            return
        columns = np.array([cache.columns.setdefault(name, len(cache.columns)) for name in counts], np.intp)
        weeks, values = np.broadcast_to(week, len(counts)), np.array(list(counts.values()))
        cache.rows[week] = Cells(weeks, columns, values, self._coverage(source, week, counts))

    def _coverage(self, source: str, week: int, counts: dict[str, float]) -> Floats:
        tallies = self._counts.tallies(source, week)
        days = {page: mask for tally in tallies for page, mask in tally.days.items()}
        if not days:
            return np.broadcast_to(1.0, len(counts))
        # Hourly dumps leave out pages with no views, so an hour counts as seen if any page of the project had it.
        hours = {hour for tally in tallies for hour in tally.hours}
        share = {
            mask: sum(hour in hours or mask >> hour // 24 & 1 for hour in range(_WEEK_HOURS)) / _WEEK_HOURS
            for mask in set(days.values())
        }
        return np.array([share[days[page]] if page in days else 1.0 for page in counts])


def _assemble(cache: _Rows, tallied: bool) -> Panel:
    names, weeks = sorted(cache.columns), sorted(cache.rows)
    sorted_place = np.argsort([cache.columns[name] for name in names])
    cells = Cells._make(map(np.concatenate, zip(_NO_CELLS, *map(cache.rows.__getitem__, weeks), strict=True)))
    zero_weeks = np.array(weeks if tallied else (), np.intp)
    return Panel(tuple(names), cells._replace(columns=sorted_place[cells.columns]), zero_weeks)


def _with_gaps(panel: Panel, redefinitions: dict[int, set[str]]) -> Panel:
    """Before the settings added a signal, and after they removed it, it is missing and not zero.

    That is any stretch between its changes in which it was never counted, with the weeks of those changes.
    """
    parts, weeks = [panel.cells], panel.zero_weeks
    for column, name in enumerate(panel.names):
        if changes := [week for week, names in redefinitions.items() if is_among(name, names)]:
            counted = panel.cells.weeks[panel.cells.columns == column]
            for start, end in pairwise([-np.inf, *changes, np.inf]):
                if ((weeks > start) & (weeks < end)).any() and not ((counted > start) & (counted < end)).any():
                    gap = weeks[(weeks >= start) & (weeks <= end)]
                    parts.append(Cells(gap, np.full(len(gap), column), np.full(len(gap), np.nan), np.ones(len(gap))))
    cells = Cells._make(map(np.concatenate, zip(*parts, strict=True)))
    # Of two cells for one week and signal, the gap's is kept.
    _, last = np.unique((cells.weeks * len(panel.names) + cells.columns)[::-1], return_index=True)
    return replace(panel, cells=Cells._make(array[::-1][last] for array in cells))
