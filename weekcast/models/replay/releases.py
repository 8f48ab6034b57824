"""Group issued figures by the week during which they became known."""

import numpy as np

from weekcast.models.contract import History
from weekcast.schemas.times import WEEK_SECONDS


def release_weeks(history: History) -> np.ndarray:
    """The week by whose end each figure was known.

    The figures of the very first release count as known after the usual delay, however late they were dated, so
    that a history published all at once still builds a track record. No week before that release gets an estimate.
    """
    figures = history.figures
    weeks = np.ceil((figures.issued + history.calendar.shift_seconds) / WEEK_SECONDS).astype(np.int64) - 1
    due = figures.week + history.target.due_week(0)
    return np.where(weeks == weeks[:1], np.minimum(weeks, due), weeks)


def releases_after(history: History, after: int | None) -> dict[int, dict[int, float]]:
    """The figures issued during each week after the given one, or during any week."""
    figures, weeks = history.figures, release_weeks(history)
    wanted = slice(None) if after is None else weeks > after
    releases: dict[int, dict[int, float]] = {}
    for release, week, value in zip(*(a[wanted].tolist() for a in (weeks, figures.week, figures.value)), strict=True):
        releases.setdefault(release, {})[week] = value
    return releases
