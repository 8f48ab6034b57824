"""One source's counts over any period: by signal, by region and by week."""

from collections import defaultdict
from collections.abc import Iterable

from weekcast.engine.board.board import Board
from weekcast.engine.messages import UNPLACED
from weekcast.schemas.sources import kind_of


class SourceCounts:
    """A week in which the source sent nothing, or had collapsed, is missing."""

    def __init__(self, board: Board, source: str, weeks: range) -> None:
        self.weeks, self._kind = weeks, kind_of(source)
        closed, sent = board.closing.closed, board.counts.activity.get(source, {})
        down = board.collapses.missing(source, closed) if sent and closed is not None else ()
        self._weeks = {week: board.counts.week(source, week) for week in sent if week in weeks and week not in down}

    def regions(self) -> set[str]:
        return {region for by_region in self._weeks.values() for region in by_region} - {UNPLACED}

    def weekly(self, region: str, signal: str) -> list[float | None]:
        """A value for each of `weeks`."""
        absent = 0.0 if self._kind.counts_texts else None
        if self._kind.covers_every_region:
            found = {week: by_region.get(region, {}).get(signal, absent) for week, by_region in self._weeks.items()}
        else:
            found = {week: one[region].get(signal, absent) for week, one in self._weeks.items() if region in one}
        return list(map(found.get, self.weeks))

    def by_signal(self, region: str, newest_weeks: int | None = None) -> dict[str, float]:
        """Totals, the largest first, over the period or the region's newest weeks. Ready-made values give means."""
        weeks = [self._weeks[week][region] for week in sorted(self._weeks, reverse=True) if region in self._weeks[week]]
        return self._summed(pair for counts in weeks[:newest_weeks] for pair in counts.items())

    def by_region(self, signal: str) -> dict[str, float]:
        """As `by_signal`."""
        regions = (pair for by_region in self._weeks.values() for pair in by_region.items())
        return self._summed((region, counts[signal]) for region, counts in regions if region and signal in counts)

    def _summed(self, pairs: Iterable[tuple[str, float]]) -> dict[str, float]:
        values: dict[str, list[float]] = defaultdict(list)
        for name, value in pairs:
            values[name].append(value)
        sizes = {name: sum(own) / (len(own) if self._kind.ready_made else 1) for name, own in values.items()}
        return dict(sorted(sizes.items(), key=lambda one: (-one[1], one[0])))
