"""The last half year of the signals that matter most in a region."""

from collections.abc import Collection, Iterable
from statistics import median
from typing import NamedTuple

from weekcast.engine.board.board import Board
from weekcast.engine.queries.exploring import SourceCounts
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import ILL, TOPIC

_WEEKS, _USUAL_WEEKS, _RANKED_WEEKS = 26, 8, 3


class DriverSignal(NamedTuple):
    """What a model's name for an input stands for. One that is no signal, such as another target, has no source."""

    source: str | None
    region: str
    signal: str


def driver_signal(name: str, sources: Iterable[str], regions: Iterable[str]) -> DriverSignal:
    """The name is `source:signal`, perhaps with a region between them. Any of the three may hold a colon.

    >>> driver_signal("post:US-TX:fever:ill", ["news", "post"], ["US", "US-TX"])
    DriverSignal(source='post', region='US-TX', signal='fever:ill')
    """
    source = max((one for one in sources if name.startswith(f"{one}:")), key=len, default=None)
    signal = name.removeprefix(f"{source}:")
    region = next((one for one in regions if signal.startswith(f"{one}:")), ALL)
    return DriverSignal(source, region, signal.removeprefix(f"{region}:"))


class RecentSignal(NamedTuple):
    """Counts by week. None is a week that is missing, as in `SourceCounts`."""

    source: str
    region: str
    name: str
    closed: list[float | None]
    """Up to the newest closed week."""
    running: float | None

    @property
    def usual(self) -> float | None:
        """The median of the weeks before the newest closed one."""
        known = [count for count in self.closed[-_USUAL_WEEKS - 1 : -1] if count is not None]
        return median(known) if known else None


class RecentSignals:
    """One source in one region or, if it has nothing there, in the nearest whole that it has."""

    def __init__(self, board: Board, source: str, region: str, closed: int) -> None:
        self._source, self._counts = source, SourceCounts(board, source, range(closed - _WEEKS + 1, closed + 2))
        containing = board.geography.containing
        wholes = self._counts.regions().intersection(containing(region))
        self._region = max(sorted(wholes), key=lambda whole: len(containing(whole)), default=ALL)
        self._names = list(self._counts.by_signal(self._region, _RANKED_WEEKS))

    def signals(self, most: int, first: Collection[str] = ()) -> list[RecentSignal]:
        """The volume, the signals named `first`, reports of illness, and then the largest."""
        names = [name for name in self._names if not name.startswith(TOPIC)]
        return self._of(sorted(names, key=lambda name: (name != ALL, name not in first, not name.endswith(ILL)))[:most])

    def topics(self, most: int) -> list[RecentSignal]:
        return self._of([name for name in self._names if name.startswith(TOPIC)][:most])

    def _of(self, names: Iterable[str]) -> list[RecentSignal]:
        counts = {name: self._counts.weekly(self._region, name) for name in names}
        return [RecentSignal(self._source, self._region, name, row[:-1], row[-1]) for name, row in counts.items()]
