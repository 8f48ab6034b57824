"""Counts as matrices of weeks by signals, where what was not observed is NaN and never zero."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from weekcast.engine.counts import Counts
from weekcast.engine.partials import NEWS, POST
from weekcast.models.contract import Floats

_WEEK_HOURS = 168


@dataclass(frozen=True)
class Panel:
    """One source in one region, from the source's first week to its last."""

    first_week: int
    names: tuple[str, ...]
    """Sorted."""
    counts: Floats
    coverage: Floats
    """The share of the week that each count is from: below 1 for a page of which days or hours are missing."""


@dataclass
class _Rows:
    """A panel's rows, each recomputed only when its week has changed."""

    columns: dict[str, int] = field(default_factory=dict)
    versions: dict[int, int] = field(default_factory=dict)
    rows: dict[int, tuple[NDArray[np.intp], Floats, Floats | None]] = field(default_factory=dict)
    panel: Panel | None = None


class Panels:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._cache: dict[tuple[str, str], _Rows] = {}

    def get(self, source: str, region: str) -> Panel:
        """The panel of a source that has sent something. The same object comes back until its counts change."""
        cache, versions = self._cache.setdefault((source, region), _Rows()), self._counts.versions[source]
        if cache.panel is None or cache.versions != versions:
            for week, version in versions.items():
                if cache.versions.get(week) != version:
                    self._update_row(cache, source, region, week)
            cache.versions = dict(versions)
            cache.panel = _assemble(cache, absent=0.0 if source in (POST, NEWS) else np.nan)
        return cache.panel

    def _update_row(self, cache: _Rows, source: str, region: str, week: int) -> None:
        by_region = self._counts.week(source, week)
        counts = by_region.get(region, {})
        # No article about a place is news of a kind. No post from it says nothing about its health.
        if not (by_region if source == NEWS else counts):
            cache.rows.pop(week, None)
            return
        columns = np.array([cache.columns.setdefault(name, len(cache.columns)) for name in counts], np.intp)
        cache.rows[week] = (columns, np.array(list(counts.values())), self._coverage(source, week, counts))

    def _coverage(self, source: str, week: int, counts: dict[str, float]) -> Floats | None:
        tallies = self._counts.tallies(source, week)
        days = {page: mask for tally in tallies for page, mask in tally.days.items()}
        if not days:
            return None
        # Hourly dumps leave out pages with no views, so an hour counts as seen if any page of the project had it.
        hours = {hour for tally in tallies for hour in tally.hours}
        share = {
            mask: sum(hour in hours or mask >> hour // 24 & 1 for hour in range(_WEEK_HOURS)) / _WEEK_HOURS
            for mask in set(days.values())
        }
        return np.array([share[days[page]] if page in days else 1.0 for page in counts])


def _assemble(cache: _Rows, absent: float) -> Panel:
    first, names = min(cache.versions), sorted(cache.columns)
    shape = (max(cache.versions) - first + 1, len(names))
    sorted_place = np.argsort([cache.columns[name] for name in names])
    counts = np.full(shape, np.nan)
    partly_covered = any(row[2] is not None for row in cache.rows.values())
    coverage = np.ones(shape) if partly_covered else np.broadcast_to(1.0, shape)
    for week, (columns, values, shares) in cache.rows.items():
        counts[week - first] = absent
        counts[week - first, sorted_place[columns]] = values
        if shares is not None:
            coverage[week - first, sorted_place[columns]] = shares
    return Panel(first, tuple(names), counts, coverage)
