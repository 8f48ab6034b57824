"""When each series' season peaks and how high, from possible courses of the weeks that are left."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from weekcast.models import tuning
from weekcast.models.contract import Floats, History
from weekcast.models.maths.quantiles import DEVIATION, rounded
from weekcast.models.outlook.outlook import Weeks
from weekcast.models.outlook.yearly import YEAR_WEEKS
from weekcast.models.replay.paths import NOW, OFFSETS, Paths
from weekcast.models.replay.run import Run
from weekcast.schemas.outputs import Peak

_DRAWS = 60
_RANKS = [_DRAWS // 2, _DRAWS // 20 - 1, _DRAWS - _DRAWS // 20]
"""Of the median and the 90% interval among the draws."""
_EARLIER = np.arange(-YEAR_WEEKS, OFFSETS[0])


def peaks(run: Run, paths: Paths, histories: Sequence[History]) -> list[Peak | None]:
    """For each series that has figures of an earlier season."""
    week, calendar, seasoned = run.week, histories[0].calendar, (~np.isnan(run.outlook.season_end)).tolist()
    if not any(seasoned):
        return [None] * len(histories)
    first = week - (week - run.outlook.season_end[:, None]) % YEAR_WEEKS
    for row, history in enumerate(histories):
        if start := history.target.season_start:
            first[row] = calendar.season_begun(week, start)
    weeks, heights = peak_draws(run, paths, first, np.maximum(first + YEAR_WEEKS - 1, week), _DRAWS)
    passed = (weeks <= week).mean(axis=1).round(2).tolist()
    ranked = zip(np.sort(weeks)[:, _RANKS].tolist(), rounded(np.sort(heights)[:, _RANKS]).tolist(), passed, strict=True)
    label = calendar.label
    return [
        Peak(label(middle), label(earliest), label(latest), height, low, high, share) if known else None
        for known, ((middle, earliest, latest), (height, low, high), share) in zip(seasoned, ranked, strict=True)
    ]


def peak_draws(run: Run, paths: Paths, first: Floats | int, last: Floats | int, draws: int) -> tuple[Weeks, Floats]:
    """By series and draw: the highest week from `first` to `last`, within a year of the run's week, and its figure."""
    shift, errors = paths.shift, _errors(draws)
    inside = (paths.weeks >= first) & (paths.weeks <= last)
    medians = np.where(inside, np.log1p(paths.medians / shift), -np.inf)
    spreads = np.hypot(paths.spreads, paths.surprises / DEVIATION)
    below, above = spreads[:, :, None].astype(np.float32)
    courses = medians[:, None].astype(np.float32) + np.minimum(errors, 0) * below + np.maximum(errors, 0) * above
    columns = courses.argmax(axis=2)
    logs = np.take_along_axis(courses, columns[..., None], 2)[..., 0].astype(float)
    # Errors in logs compound over many weeks, but people run out: beyond the record, a wave grows more slowly.
    record = np.fmax(np.fmax.reduce(run.known.published, 1), paths.medians[:, : NOW + 1].max(axis=1))[:, None]
    logs -= tuning.PEAK_SATURATION * np.maximum(logs - np.log1p(record / shift), 0)
    heights = np.where(logs > -np.inf, np.maximum(shift * np.expm1(logs), 0), -1)
    settled = (np.take_along_axis(spreads[1], columns, 1) == 0) & (heights >= 0)
    heights = np.where(settled, np.take_along_axis(paths.medians, columns, 1), heights)
    weeks = run.week + _EARLIER
    earlier = run.known.at(np.broadcast_to(weeks, (len(shift), len(weeks))))
    earlier = np.where((weeks >= first) & (weeks <= last) & (earlier == earlier), earlier, -1)
    highest = earlier.max(axis=1, keepdims=True)
    floor = np.maximum(np.where(inside, paths.floors, 0).max(axis=1, keepdims=True), highest * paths.only_fill_up)
    highest = highest * np.exp(run.known.surprises[:, -1:] * errors[:, 0] / DEVIATION)
    weeks = np.where(highest >= heights, weeks[earlier.argmax(axis=1), None], paths.weeks[columns])
    heights = np.maximum(np.maximum(heights, highest), floor)
    return weeks, np.where(paths.grain == 1, np.rint(heights), heights)


@cache
def _errors(draws: int) -> NDArray[np.float32]:
    """By draw and week, in spreads: the same for every series and run, and alike in weeks that lie close."""
    apart = np.abs(OFFSETS[:, None] - OFFSETS) / tuning.PEAK_ERROR_WEEKS
    independent = np.random.RandomState(0).normal(size=(-(-draws // 2), len(OFFSETS)))
    half = independent @ np.linalg.cholesky((1 + apart) * np.exp(-apart)).T
    errors = np.r_[half, -half][:draws] / np.sqrt((half**2).mean(axis=0))
    return (DEVIATION * tuning.PEAK_WIDENING * errors).astype(np.float32)
