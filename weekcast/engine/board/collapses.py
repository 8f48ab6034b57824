"""The weeks in which a source's volume had collapsed. Models, detectors and views all ask here."""

from collections import deque
from collections.abc import Mapping
from math import fsum
from statistics import median

from weekcast.engine.board.counts import Counts
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import kind_of

_BASELINE_WEEKS = 8
_SMALLEST_BASELINE = 30
"""A source that usually sends less than this in a week can fall to a fifth by chance."""


def collapsed_weeks(source: str, volumes: Mapping[int, float], leniency: float = 1.0) -> dict[int, float]:
    """The weeks that suddenly have only a small share of the usual volume, each with that usual volume.

    A week is judged by the weeks before it alone. With a `leniency` of 2, twice the share still counts as a collapse.

    >>> collapsed_weeks("post", {1: 100, 2: 120, 3: 90, 4: 5, 5: 110})
    {4: 100}
    """
    kind = kind_of(source)
    share = kind.collapse_share * leniency
    recent: deque[float] = deque(maxlen=_BASELINE_WEEKS)
    low: list[float] = []
    collapsed = {}
    for week, volume in sorted(volumes.items()):
        sudden = len(recent) >= 2 and volume < 2 * share * recent[-1]
        if sudden and (usual := median(recent)) >= _SMALLEST_BASELINE and volume < share * usual:
            collapsed[week] = usual
            low += [volume] if volume else []
            if len(low) >= kind.relearn_weeks:
                recent, low = deque(low, _BASELINE_WEEKS), []
        else:
            recent.append(volume)
            low = []
    return collapsed


class Collapses:
    """The volumes and collapses of each source that has sent something. They are kept until its counts change."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._totals: dict[tuple[str, int], tuple[int, float]] = {}
        self._found: dict[str, tuple[int, dict[int, float]]] = {}

    def volumes(self, source: str) -> dict[int, float]:
        """How much the source sent in each week: posts, articles, views, or the sum of its values."""
        activity, versions = self._counts.activity[source], self._counts.versions[source]
        if kind_of(source).counts_texts:
            return {week: size for week, (size, _) in activity.items()}
        return {week: self._total(source, week, versions[week]) for week in activity}

    def weeks(self, source: str, closed: int) -> set[int]:
        """The collapsed weeks up to `closed`. A detector does not take them for a baseline."""
        version = sum(self._counts.versions[source].values())
        if self._found.get(source, (None,))[0] != version:
            self._found[source] = (version, collapsed_weeks(source, self.volumes(source)))
        return {week for week in self._found[source][1] if week <= closed}

    def missing(self, source: str, closed: int) -> set[int]:
        """Those that a model and a reader see as missing. A ready-made signal has none: it may truly fall so far."""
        return set() if kind_of(source).ready_made else self.weeks(source, closed)

    def _total(self, source: str, week: int, version: int) -> float:
        if self._totals.get((source, week), (None,))[0] != version:
            self._totals[source, week] = (version, fsum(self._counts.week(source, week).get(ALL, {}).values()))
        return self._totals[source, week][1]
