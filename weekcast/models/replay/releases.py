"""Group issued figures by the week during which they became known."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Figures, Floats, History
from weekcast.schemas.times import WEEK_SECONDS

Numbers = NDArray[np.int64]
OWN = -1


class Release(NamedTuple):
    """Figures that became known during one week, in order of issue."""

    series: Numbers
    origin: Numbers
    """`OWN`, or the place of another target among the `related_names`."""
    week: Numbers
    value: Floats
    issued: Floats
    """In weeks, so that the number of a week is the time at which it starts."""

    def only(self, kept: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Release":
        return Release._make(part[kept] for part in self)


class Releases:
    """Every figure of some series, and of the other targets that feed them.

    The figures of the very first release count as known after the usual delay, however late they were dated, so
    that a history published all at once still builds a track record. No week before that release gets an estimate.
    """

    def __init__(self, histories: Sequence[History]) -> None:
        self.related_names = sorted({name for history in histories for name in history.related})
        parts = [
            (row, origin, history, figures)
            for row, history in enumerate(histories)
            for origin, figures in (
                (OWN, history.figures),
                *((self.related_names.index(name), history.related[name]) for name in sorted(history.related)),
            )
        ]
        sizes = [len(figures.week) for *_, figures in parts]
        everything = Release(
            np.repeat([row for row, *_ in parts], sizes),
            np.repeat([origin for _, origin, *_ in parts], sizes),
            np.concatenate([figures.week for *_, figures in parts]),
            np.concatenate([figures.value for *_, figures in parts]),
            np.concatenate([_issue_times(history, figures) for *_, history, figures in parts]),
        )
        issued = np.ceil(everything.issued).astype(np.int64) - 1
        first = issued[everything.origin == OWN].min(initial=np.iinfo(np.int64).max)
        due = everything.week + np.array([history.target.due_week(0) for history in histories])[everything.series]
        known = np.maximum(np.where(issued <= first, np.minimum(issued, due), issued), everything.week)
        order = np.argsort(known, kind="stable")
        self.weeks: Numbers = known[order]
        """For each figure, the week by whose end it was known."""
        self.figures = everything.only(order)

    def between(self, after: float, until: float) -> Iterator[tuple[int, Release]]:
        """The releases of the weeks after one and up to another, each with its week."""
        start, stop = np.searchsorted(self.weeks, (after, until), side="right").tolist()
        while start < stop:
            end = int(np.searchsorted(self.weeks, self.weeks[start], side="right"))
            yield int(self.weeks[start]), self.figures.only(slice(start, end))
            start = end


def _issue_times(history: History, figures: Figures) -> Floats:
    return (figures.issued + history.calendar.shift_seconds) / WEEK_SECONDS
