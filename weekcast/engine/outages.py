"""The weeks in which a source was silent or had collapsed, which count as missing."""

from collections import deque
from collections.abc import Mapping
from statistics import median

_BASELINE_WEEKS = 8
_SMALLEST_BASELINE = 30
_COLLAPSE = 0.2


def collapsed_weeks(volumes: Mapping[int, float]) -> set[int]:
    """The weeks with under a fifth of the usual volume, judged by the weeks before each alone.

    >>> collapsed_weeks({1: 100, 2: 120, 3: 90, 4: 5, 5: 110})
    {4}
    """
    recent: deque[float] = deque(maxlen=_BASELINE_WEEKS)
    collapsed = set()
    for week, volume in sorted(volumes.items()):
        if len(recent) >= 2 and (usual := median(recent)) >= _SMALLEST_BASELINE and volume < _COLLAPSE * usual:
            collapsed.add(week)
        recent.append(volume)
    return collapsed
