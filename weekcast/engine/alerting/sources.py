"""What is watched for outbreaks in each kind of source, kept up to date in a table."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from weekcast.engine.alerting.table import WatchedKey, WatchTable
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.signal_matrix import Panels
from weekcast.engine.geography import Geography
from weekcast.engine.messages import UNPLACED
from weekcast.engine.patterns import matches
from weekcast.models.periods import Periods
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import ILL, kind_of, own_name
from weekcast.schemas.strata import split_stratum, with_stratum

_MOST_TIMES_THE_SECOND_DAY = 2.0
_FEW_VIEWS = 0.2
"""A day with this share of `min_views` is no spike, so that a quiet page keeps its baseline."""


def first_change(
    seen: Mapping[int, int], versions: Mapping[int, int], was_closed: int | None, closed: int
) -> int | None:
    """The first week whose counts have changed or that has closed or opened, or None if there is none."""
    changed = [] if seen == versions else [week for week, version in versions.items() if seen.get(week) != version]
    if was_closed is not None and was_closed != closed:
        changed.append(min(was_closed, closed) + 1)
    return min(changed, default=None)


class SourceTable:
    """Posts, news, one project's pageviews or one source's signals.

    Signals are named `fever:ill`, `news/dengue`, `it.wikipedia/Febbre` and `trends/flu`.
    """

    def __init__(self, settings: Settings, geography: Geography, counts: Counts, panels: Panels, source: str) -> None:
        self._settings, self._counts, self._panels, self._source = settings.alerts, counts, panels, source
        self._geography = geography
        self._kind = kind = kind_of(source)
        self.table = WatchTable(tallied=kind.counts_texts, one_volume=kind.covers_every_region)
        self._versions: dict[int, int] = {}
        self._closed: int | None = None
        self._column = cache(self._watched_column)

    def refresh(self, closed: int) -> int | None:
        """Take in what has changed, and return the first week concerned."""
        versions = self._counts.versions[self._source]
        first = first_change(self._versions, versions, self._closed, closed)
        if first is not None:
            for week, version in versions.items():
                was_open = self._closed is None or week > self._closed
                if self._versions.get(week) != version or was_open != (week > closed):
                    self._put(week, week > closed)
        self._versions, self._closed = dict(versions), closed
        return first

    def _put(self, week: int, is_open: bool) -> None:
        by_region = self._by_region(week, is_open)
        volumes = {region: counts[ALL] for region, counts in by_region.items() if ALL in counts}
        column = self._column
        values = {column(region, name): n for region, counts in by_region.items() for name, n in counts.items()}
        values.pop(-1, None)
        self.table.put(week, values, volumes)

    def _by_region(self, week: int, is_open: bool) -> Mapping[str, Mapping[str, float]]:
        source = self._source
        if self.table.tallied:
            counted = {
                region: counts for region, counts in self._counts.week(source, week).items() if region != UNPLACED
            }
            for region, repeats in self._repeats(week).items():
                if region in counted:
                    counted[region] = {name: n - repeats.get(name, 0) for name, n in counted[region].items()}
            return counted
        if self._kind.counts_pages:
            return {ALL: self._views(week, is_open)}
        # Ready-made values are watched only for the regions that they were given for. A sum over regions would jump
        # whenever another region began to send.
        given: dict[str, dict[str, float]] = {}
        for tally in self._counts.tallies(source, week):
            for region, counts in tally.counts.items():
                given.setdefault(region or ALL, {}).update(counts)
        return given

    def _repeats(self, week: int) -> Mapping[str, Mapping[str, int]]:
        """By region and signal, what counts but is no ground for an alert: copies of a story, echoes of a few words."""
        if not self._kind.has_authors:
            return self._counts.articles.repeats(week)
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for region, authors in self._counts.profiles.echoes(week).items():
            for whole in self._geography.containing(region):
                found[whole].update({concept + ILL: count for concept, count in authors.items()})
        return found

    def _views(self, week: int, is_open: bool) -> dict[str, float]:
        panel = self._panels.get(self._source, ALL)
        cells = panel.within(range(week, week + 1))
        daily = {page: days for tally in self._counts.tallies(self._source, week) for page, days in tally.daily.items()}
        if daily:
            spikes = [self._spike(daily.get(panel.names[column], ())) for column in cells.columns.tolist()]
            cells = cells._replace(counts=cells.counts - spikes)
        totals = cells.counts if is_open else np.rint(cells.whole())
        views = zip(cells.columns.tolist(), totals.tolist(), strict=True)
        # No views at all usually means that the page did not exist yet.
        return {panel.names[column]: n for column, n in sorted(views) if n > 0}

    def _spike(self, days: Sequence[float]) -> float:
        """The views by which a page's busiest day stands out. Bots and front pages do that; illness lasts longer."""
        second, top = sorted([0.0, 0.0, *days])[-2:]
        return max(top - max(_MOST_TIMES_THE_SECOND_DAY * second, _FEW_VIEWS * self._settings.min_views), 0.0)

    def _watched_column(self, region: str, key: str) -> int:
        """-1 for a series that is not watched."""
        name, stratum = split_stratum(key)
        signal = name if self._kind.has_authors else f"{own_name(self._source)}/{name}"
        wanted = not self._kind.has_authors or matches(self._settings.post_signals, name)
        if name == ALL or not wanted or matches(self._settings.ignore, name, signal):
            return -1
        return self.table.column(WatchedKey(region, with_stratum(signal, stratum)))


def official_table(settings: Settings, figures: FigureBook) -> WatchTable:
    """The newest value of each figure, even if unfinished, without the periods that its target leaves out."""
    table, rows = WatchTable(tallied=False), dict[int, dict[int, float]]()
    for series in figures.series():
        if not matches(settings.alerts.ignore, series.target):
            periods = Periods(settings.calendar, settings.target(*series))
            for week, value in (figures.as_issued(series).known() | figures.unfinished(series)).items():
                if not periods.excluded(week):
                    key = WatchedKey(
                        series.region, with_stratum(series.target, series.stratum), periods.definition(week)
                    )
                    rows.setdefault(week, {})[table.column(key)] = value
    for week, values in rows.items():
        table.put(week, values, {})
    return table
