"""Put a source's table through the detector."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from weekcast.engine.alerting.evidence.course import Course
from weekcast.engine.alerting.rises import ELEVATED_Z, Rise
from weekcast.engine.alerting.table import Columns, WatchTable
from weekcast.models.contract import Floats
from weekcast.models.detectors import Detector, Weekly
from weekcast.models.detectors.windows import median_before
from weekcast.schemas.weeks import Calendar

_RECENT_WEEKS, _HALF_YEAR = 8, 26
_CELLS_AT_ONCE = 50_000
_LEAST_OTHER_TEXTS = 10.0
"""A count is judged as a share of the source's other texts, taken to be at least this many. So a feed that holds only
posts about one disease is judged by its plain counts."""
_LEAST_TALLIES = 10
"""Posts and news count as at least this many series, since any concept could turn up."""
_HOLDING_SHARE = 0.6
_LONGEST_GAP_WEEKS = 530
"""No detector looks further back than this."""


@dataclass(frozen=True)
class Screen:
    """The detector, and the least count and the least ratio to the expected count that may be an alarm."""

    calendar: Calendar
    detector: Detector
    least: float
    ratio: float

    def rises(self, table: WatchTable, weeks: range, missing: Collection[int], closed: int) -> dict[int, list[Rise]]:
        """The elevated series of each of the weeks. A week after `closed` must stand out on what it has so far."""
        found: dict[int, list[Rise]] = {}
        for era in _eras(table.rows):
            part = range(max(era.start, weeks.start), min(era.stop, weeks.stop))
            found |= self._rises(table, era.start, part, missing, closed)
        return found

    def courses(
        self, table: WatchTable, columns: list[int], missing: Collection[int], closed: int
    ) -> dict[int, Course]:
        """Each column's counts, and what the detector expected of each week from the weeks before it."""
        found: dict[int, tuple[dict[int, float], ...]] = {column: ({}, {}, {}) for column in columns}
        for era in _eras(table.rows):
            weeks = range(era.start, min(era.stop, closed + 2))
            for part in _parts(np.array(columns), len(weeks)) if weeks else ():
                series = self._weekly(table, weeks, part, missing, closed)
                expected = self.detector.judge(series, 0, np.ones(len(weeks)))[0].expected
                matrices = (series.counts, expected, table.dense(weeks, part)[1])
                for i, column in enumerate(part.tolist()):
                    for by_week, matrix in zip(found[column], matrices, strict=True):
                        rows = np.flatnonzero(np.isfinite(matrix[:, i]))
                        by_week.update(zip((rows + weeks.start).tolist(), matrix[rows, i].tolist(), strict=True))
        return {column: Course(*values) for column, values in found.items()}

    def _rises(
        self, table: WatchTable, since: int, weeks: range, missing: Collection[int], closed: int
    ) -> dict[int, list[Rise]]:
        found: dict[int, list[Rise]] = {}
        rows = [table.rows[week] for week in weeks if week in table.rows and week not in missing]
        if not rows:
            return found
        high = np.unique(np.concatenate([row.columns[row.values >= _HOLDING_SHARE * self.least] for row in rows]))
        history = range(since, weeks.stop)
        first = weeks.start - since
        recent, judged = history[max(first - _HALF_YEAR, 0) :], len(history) - first

        def candidates(columns: Columns) -> np.ndarray:
            counts = self._weekly(table, recent, columns, missing, closed).counts
            return self._could_rise(counts, table.tallied)[-judged:]

        parts = [candidates(part) for part in _parts(high, len(recent))]
        possible = np.hstack([np.empty((judged, 0), bool), *parts])
        watched = np.array([max(_watched(table, week), _watched(table, week - 1)) for week in history[first:]])
        for part in _parts(np.flatnonzero(possible.any(axis=0)), len(history)):
            columns = high[part]
            series = self._weekly(table, history, columns, missing, closed)
            (expected, z), alarms = self.detector.judge(series, first, watched)
            counts = series.counts[first:]
            elevated = possible[:, part] & (alarms | (z > ELEVATED_Z))
            if self.ratio > 1:
                elevated &= counts >= np.sqrt(self.ratio) * expected
                alarms &= counts >= self.ratio * expected
            alarms &= counts >= self.least
            cells = np.nonzero(elevated)
            values = (*cells, *(matrix[cells] for matrix in (counts, expected, z, alarms)))
            for row, column, *rise in zip(*(one.tolist() for one in values), strict=True):
                found.setdefault(history[first + row], []).append(Rise(*table.keys[columns[column]][:2], *rise))
        return found

    def _could_rise(self, counts: Floats, tallied: bool) -> np.ndarray:
        """The count itself must have grown: a share can also rise because other posts have stopped.

        Without a denominator it must also be above the last half year's, or the end of a dip would be a rise.
        """
        enough = counts >= _HOLDING_SHARE * self.least
        if self.ratio == 1:
            return enough
        for weeks in (_RECENT_WEEKS,) if tallied else (_RECENT_WEEKS, _HALF_YEAR):
            enough &= ~(counts < np.sqrt(self.ratio) * median_before(counts, weeks))
        return enough

    def _weekly(
        self, table: WatchTable, weeks: range, columns: Columns, missing: Collection[int], closed: int
    ) -> Weekly:
        counts, volumes = table.dense(weeks, columns)
        counts[[week - weeks.start for week in missing if week in weeks]] = np.nan
        if table.tallied:
            exposure = np.maximum(volumes - counts, _LEAST_OTHER_TEXTS)
        else:
            has_denominator = np.logical_or.accumulate(volumes > 0, axis=0)
            exposure = np.where(has_denominator, np.where(volumes > 0, volumes, np.nan), 1.0)
        if weeks[-1] > closed:
            usual = median_before(exposure[-_RECENT_WEEKS - 1 :], _RECENT_WEEKS)[-1]
            exposure[-1] = np.fmax(exposure[-1], usual)
        return Weekly(self.calendar, weeks.start, counts, exposure)


def _eras(weeks: Collection[int]) -> list[range]:
    """The stretches between very long gaps, so that a record with a mistyped year adds no century of empty weeks.

    >>> _eras([0, 2800, 2810])
    [range(0, 1), range(2800, 2811)]
    """
    ordered = sorted(weeks)
    gaps = [(last, first) for last, first in pairwise(ordered) if first - last > _LONGEST_GAP_WEEKS]
    bounds = [*ordered[:1], *(week for gap in gaps for week in gap), *ordered[-1:]]
    return [range(first, last + 1) for first, last in zip(bounds[::2], bounds[1::2], strict=True)]


def _watched(table: WatchTable, week: int) -> int:
    if week not in table.rows:
        return 0
    values = table.rows[week].values
    return max(int(np.count_nonzero(values > 1)), _LEAST_TALLIES) if table.tallied else len(values)


def _parts(columns: Columns, weeks: int) -> list[Columns]:
    """Few enough columns at a time to stay in the processor's cache."""
    size = max(_CELLS_AT_ONCE // weeks, 1)
    return [columns[start : start + size] for start in range(0, len(columns), size)]
