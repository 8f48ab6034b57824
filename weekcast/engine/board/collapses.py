"""The weeks in which a source was silent or had collapsed, which count as missing."""

from collections import deque
from collections.abc import Iterable, Mapping
from math import fsum
from statistics import median

from weekcast.engine.board.counts import Counts
from weekcast.engine.messages import NEWS, POST, SIGNAL
from weekcast.schemas.regions import ALL

_BASELINE_WEEKS = 8
_SMALLEST_BASELINE = 30
_COLLAPSE = 0.2
_SIGNAL_COLLAPSE = 0.02
"""A ready-made signal measures illness and not traffic, so only a fall to almost nothing is a fault."""
_TEXT_RELEARN_WEEKS, _SERIES_RELEARN_WEEKS = 6, 26
"""Posts and news are used as shares, which stay right at a lower volume. Other sources would make recovery a rise."""


def collapsed_weeks(
    volumes: Mapping[int, float], share: float = _COLLAPSE, relearn_weeks: int = _TEXT_RELEARN_WEEKS
) -> dict[int, float]:
    """The weeks that suddenly have under `share` of the usual volume, with that usual volume.

    Each is judged by the weeks before it alone. A lower volume that lasts `relearn_weeks` becomes the usual one.

    >>> collapsed_weeks({1: 100, 2: 120, 3: 90, 4: 5, 5: 110})
    {4: 100}
    """
    recent: deque[float] = deque(maxlen=_BASELINE_WEEKS)
    low: list[float] = []
    collapsed = {}
    for week, volume in sorted(volumes.items()):
        sudden = len(recent) >= 2 and volume < 2 * share * recent[-1]
        if sudden and (usual := median(recent)) >= _SMALLEST_BASELINE and volume < share * usual:
            collapsed[week] = usual
            low += [volume] if volume else []
            if len(low) >= relearn_weeks:
                recent, low = deque(low, _BASELINE_WEEKS), []
        else:
            recent.append(volume)
            low = []
    return collapsed


class Volumes:
    """How much each source sent in each week: posts, articles, views, or the sum of its values."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._totals: dict[tuple[str, int], tuple[int, float]] = {}

    def of(self, source: str, weeks: Iterable[int] | None = None) -> dict[int, float]:
        """In each week in which the source sent something, or in some of those."""
        activity, versions = self._counts.activity[source], self._counts.versions[source]
        weeks = activity if weeks is None else weeks
        if source in (POST, NEWS):
            return {week: activity[week][0] for week in weeks}
        return {week: self._total(source, week, versions[week]) for week in weeks}

    def _total(self, source: str, week: int, version: int) -> float:
        if self._totals.get((source, week), (None,))[0] != version:
            self._totals[source, week] = (version, fsum(self._counts.week(source, week).get(ALL, {}).values()))
        return self._totals[source, week][1]


def source_collapses(source: str, volumes: Mapping[int, float], leniency: float = 1.0) -> dict[int, float]:
    """`collapsed_weeks` as it suits the kind of source. With a `leniency` of 2, twice the volume still counts."""
    share = _SIGNAL_COLLAPSE if source.startswith(SIGNAL) else _COLLAPSE
    relearn_weeks = _TEXT_RELEARN_WEEKS if source in (POST, NEWS) else _SERIES_RELEARN_WEEKS
    return collapsed_weeks(volumes, share * leniency, relearn_weeks)
