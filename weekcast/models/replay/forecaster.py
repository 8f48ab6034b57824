"""The forecaster behind every model: it replays a learner week by week, on what was known then."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_128

from weekcast.models.contract import Column, Estimate, History, Learner, Running
from weekcast.models.replay.releases import release_weeks, releases_after
from weekcast.models.replay.run import Run

_SETTLED_WEEKS = 4
"""Late events mostly change the last weeks, so a copy of the run is kept between once and twice this far back."""


@dataclass(frozen=True)
class _Checkpoint:
    """A run, with a digest of all that it has seen."""

    run: Run
    columns: tuple[Column, ...]
    digest: bytes

    @classmethod
    def of(cls, run: Run, history: History) -> "_Checkpoint":
        return cls(run, history.columns, _digest(history, run.week, _rows(history, run.week)))

    def agrees(self, history: History) -> bool:
        """Whether the history is the same up to the run's week, apart from new columns that were empty until then."""
        rows = _rows(history, self.run.week)
        if history.columns != self.columns:
            before = set(self.columns)
            old = np.array([column in before for column in history.columns], dtype=bool)
            if old.sum() != len(before) or (rows[:, ~old] > 0).any():
                return False
            rows = rows[:, old]
        return _digest(history, self.run.week, rows) == self.digest


class Replay:
    """Turns a learner into a `Forecaster`, with quantiles, revisions and every horizon.

    It keeps its run and goes on from there. When the past has changed, it goes back to an earlier copy or to the start,
    so the results are the same either way.
    """

    def __init__(self, new_learner: Callable[[], Learner]) -> None:
        self.new_learner = new_learner
        self._checkpoints: list[_Checkpoint] = []
        """Oldest first."""

    def closing(self, history: History, weeks: Sequence[int]) -> list[Estimate]:
        """See `Forecaster.closing`."""
        if not len(weeks) or not len(history.figures.week):
            return []
        closings, first = self.run(history, weeks[-1]).closings, history.figures.issued[0]
        return [closings[week] for week in weeks if week in closings and history.calendar.end(week) >= first]

    def current(self, history: History, week: int, running: Running | None) -> list[Estimate]:
        """See `Forecaster.current`."""
        if not len(history.figures.week):
            return []
        run = self.run(history, week).copy()
        run.receive_late(history, sorted(releases_after(history, week).items()))
        return run.horizons(history, running)

    def run(self, history: History, week: int) -> Run:
        """The run as it stands when `week` has closed. Do not change it."""
        kept = self._checkpoints
        while kept and not (kept[-1].run.week <= week and kept[-1].agrees(history)):
            kept.pop()
        if kept and kept[-1].run.week == week:
            return kept[-1].run
        releases = releases_after(history, kept[-1].run.week if kept else None)
        run = kept[-1].run.copy() if kept else Run(self.new_learner, history, min(week, *releases) - 1)
        while run.week < week:
            run.close(history, releases.get(run.week + 1, {}))
            if run.week % _SETTLED_WEEKS == 0 and week - 2 * _SETTLED_WEEKS < run.week < week:
                kept.append(_Checkpoint.of(run.copy(), history))
        settled = [checkpoint for checkpoint in kept if checkpoint.run.week % _SETTLED_WEEKS == 0]
        self._checkpoints = [*settled[-2:], _Checkpoint.of(run, history)]
        return run


def _rows(history: History, week: int) -> np.ndarray:
    return history.values[: max(week + 1 - history.first_week, 0)]


def _digest(history: History, week: int, rows: np.ndarray) -> bytes:
    figures, releases = history.figures, release_weeks(history)
    known = releases <= week
    digest = xxh3_128(repr((history.calendar, history.target, rows.size and history.first_week)).encode())
    for part in (releases[known], figures.week[known], figures.value[known], rows):
        digest.update(np.ascontiguousarray(part).reshape(-1).data)
    return digest.digest()
