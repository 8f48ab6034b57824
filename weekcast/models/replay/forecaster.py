"""The forecaster behind every model: it replays history a week at a time, on what was known then."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Estimate, Floats, History, Learner, Running
from weekcast.models.outlook.outlook import Weeks
from weekcast.models.replay import peak, snapshots
from weekcast.models.replay.estimates import estimates, informed_paths
from weekcast.models.replay.run import Run
from weekcast.models.replay.snapshots import Inputs

_KEPT = ((4, 8), (24, 48))
"""A copy of the run is kept of every fourth week for 8 weeks, and of every 24th for 48. Late events and revised
figures mostly change the last weeks, so the replay is seldom long."""

Snapshot = tuple[int, bytes]
"""The digest of a run's inputs, and its state."""


@dataclass
class _Checkpoint:
    """A run that nothing changes any more, in memory or as stored, or both."""

    digest: int
    run: Run | None = None
    stored: bytes | None = None


class Replay:
    """Turns a learner into a `Forecaster` and a `JointForecaster`, with quantiles, revisions and every horizon.

    It keeps its run and goes on from there. When the past has changed, it goes back to the nearest copy or to the
    start, so the results are the same either way. See `Run` for `pooled`.
    """

    def __init__(self, new_learner: Callable[[], Learner], pooled: bool = False) -> None:
        self.new_learner, self.pooled = new_learner, pooled
        self._checkpoints: dict[int, _Checkpoint] = {}

    def closing(self, history: History, weeks: Sequence[int]) -> list[Estimate]:
        """See `Forecaster.closing`."""
        return [estimate for (found,) in self.rounds([history], weeks) for estimate in found]

    def current(self, history: History, week: int, running: Running | None) -> list[Estimate]:
        """See `Forecaster.current`."""
        return self.currents([history], week, [running])[0]

    def rounds(
        self, histories: Sequence[History], weeks: Sequence[int], horizons: bool = False
    ) -> Iterator[list[list[Estimate]]]:
        """See `JointForecaster.rounds`."""
        firsts = np.array([history.figures.issued.min(initial=np.inf) for history in histories])
        for run in self._runs(Inputs(histories), weeks):
            wanted = firsts <= histories[0].calendar.end(run.week)
            wanted &= run.week - run.known.anchor <= tuning.ABANDONED_WEEKS
            if wanted.any():
                found = estimates(run, histories, [None] * len(histories) if horizons else None)
            yield [found[row] if kept else [] for row, kept in enumerate(wanted.tolist())]

    def currents(
        self, histories: Sequence[History], week: int, running: Sequence[Running | None]
    ) -> list[list[Estimate]]:
        """See `JointForecaster.currents`."""
        inputs = Inputs(histories)
        (run,) = self._runs(inputs, [week])
        late = [(during, one.only(one.week <= week)) for during, one in inputs.releases.between(week, np.inf)]
        if late := [(during, release) for during, release in late if len(release.week)]:
            run = copy.deepcopy(run)
            for during, release in late:
                run.receive(histories, release, during)
            run.close(histories, week)
        return estimates(run, histories, running)

    def peak_draws(
        self, histories: Sequence[History], week: int, first: int, last: int, draws: int = 1000
    ) -> tuple[Weeks, Floats]:
        """By series and draw, as `week` closed: the highest of the weeks `first` to `last`, and its figure."""
        run = self.run(histories, week)
        return peak.peak_draws(run, informed_paths(run, histories)[0], first, last, draws)

    def run(self, histories: Sequence[History], week: int) -> Run:
        """The run as it stands when `week` has closed. Do not change it."""
        (run,) = self._runs(Inputs(histories), [week])
        return run

    def snapshots(self) -> dict[int, Snapshot]:
        """The copies worth storing, by week. Only a pooled run has any: other learners may hold anything."""
        found = {}
        for week, kept in self._checkpoints.items():
            if self.pooled and week % _KEPT[0][0] == 0:
                kept.stored = kept.stored or snapshots.encode(kept.run)
                found[week] = kept.digest, kept.stored
                if week < max(self._checkpoints):  # It is seldom needed again, and then the bytes bring it back.
                    kept.run = None
        return found

    def resume(self, stored: Mapping[int, Snapshot]) -> None:
        """Go on from stored snapshots, as far as the histories still agree with them."""
        self._checkpoints = {week: _Checkpoint(digest, stored=state) for week, (digest, state) in stored.items()}

    def _runs(self, inputs: Inputs, weeks: Sequence[int]) -> Iterator[Run]:
        """The run at each of the ascending weeks. It is one object, which moves on when the next is asked for."""
        if not len(weeks):
            return
        histories, last, wanted = inputs.histories, weeks[-1], set(weeks)
        run = self._nearest(inputs, weeks[0])
        if run is not None and run.week == last:
            yield run
            return
        run = copy.deepcopy(run) if run else self._new_run(inputs)
        if run.week in wanted:
            yield run
        first = max(run.week + 1, int(inputs.releases.weeks.min(initial=weeks[0])))
        releases = dict(inputs.releases.between(run.week, last))
        for week in range(first, last + 1):
            if week in releases:
                run.receive(histories, releases[week], week)
            run.close(histories, week)
            if week == last or _is_kept(week, last):
                self._checkpoints[week] = _Checkpoint(inputs.digest(week), run if week == last else copy.deepcopy(run))
            if week == last:
                self._checkpoints = {
                    at: one for at, one in self._checkpoints.items() if at == last or _is_kept(at, last)
                }
            if week in wanted:
                yield run

    def _nearest(self, inputs: Inputs, week: int) -> Run | None:
        """The newest copy up to `week` that has seen the same past."""
        for at in sorted((at for at in self._checkpoints if at <= week), reverse=True):
            kept = self._checkpoints[at]
            if kept.digest == inputs.digest(at):
                with suppress(ValueError):  # A damaged snapshot only costs the time to learn again.
                    kept.run = kept.run or snapshots.decode_into(self._new_run(inputs), kept.stored or b"")
                    return kept.run
            del self._checkpoints[at]
        return None

    def _new_run(self, inputs: Inputs) -> Run:
        return Run(self.new_learner, self.pooled, inputs.histories, len(inputs.releases.related_names))


def _is_kept(week: int, newest: int) -> bool:
    return any(week % every == 0 and newest - span < week <= newest for every, span in _KEPT)
