"""One pass through the history of a target's series, a release at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import History, Learner, Past
from weekcast.models.default.online import RiverLearner
from weekcast.models.outlook.guards import lone_spikes
from weekcast.models.outlook.outlook import NEVER, Outlook, Weeks
from weekcast.models.outlook.prior import STEPS
from weekcast.models.periods import Periods
from weekcast.models.replay import totals
from weekcast.models.replay.known_figures import KnownFigures
from weekcast.models.replay.learners import LeadingLearner
from weekcast.models.replay.releases import OWN, Release
from weekcast.models.replay.revisions import AGES


class Run:
    """All that has been learned when `week` has closed.

    With `pooled`, each estimate starts from the outlook, and the learners only add what signals say. Otherwise the
    learners are in charge of the nowcast, and the outlook carries it to the weeks around.
    """

    STORED = ("week", "known", "outlook", "sums", "releases", "counts", "signals")

    def __init__(
        self, new_learner: Callable[[], Learner], pooled: bool, histories: Sequence[History], related_targets: int
    ) -> None:
        self.week = NEVER
        self.periods = [Periods(history.calendar, history.target) for history in histories]
        self.known = KnownFigures(self.periods, related_targets)
        self.outlook = Outlook(len(histories))
        self.sums: list[totals.Sum] = []
        self.releases = 0
        """How many have come since the sums last had cause to change."""
        self.counts = np.zeros(len(histories), dtype=np.int64)
        """How many weeks have had a figure, by series."""
        self.signals: dict[int, RiverLearner] = {}
        """The learners of a pooled run, for the series that have signals."""
        self.leaders = [] if pooled else [LeadingLearner(new_learner, periods) for periods in self.periods]
        self._new_learner = new_learner

    def new_part(self, row: int) -> Any:
        """A fresh value for `signals`."""
        return self._new_learner()

    def receive(self, histories: Sequence[History], release: Release, during: int) -> None:
        """Take in the figures that were issued during a week."""
        known, outlook = self.known, self.outlook
        release = self._under_present_definitions(release)
        if not len(release.week):
            return
        before = known.anchor.copy()
        outlook.forget(known.receive(release, outlook))
        own = release.only(release.origin == OWN)
        self.counts += np.bincount(own.series[own.week > before[own.series]], minlength=len(before))
        self._teach_outlook(before)
        if self.leaders:
            self._inform_leaders(own)
        else:
            self._revise_signals(own.only(own.week <= before[own.series]))
            self._teach_signals(histories, own, before, during)
        # Others' newer figures also tell of a series that lags a little, but one long silent keeps its last outlook.
        renewed = known.anchor >= max(known.anchor.max() - STEPS, NEVER + 1)
        renewed[own.series] = True
        renewed &= ~np.isnan(known.at(known.anchor[:, None])[:, 0])
        for anchor in np.unique(known.anchor[renewed]).tolist():
            outlook.forecast(np.flatnonzero(renewed & (known.anchor == anchor)), anchor, *known.around(anchor))
        if len(own.week) and len(histories) > 2:
            self._review_sums(
                histories, joined=bool((self.counts[known.anchor > before] == tuning.SUM_LEAST_WEEKS).any())
            )

    def close(self, histories: Sequence[History], week: int) -> None:
        """Let the learners that are in charge estimate the week."""
        self.week = week
        if self.leaders:
            expected = self.outlook.path(week - self.outlook.anchor[:, None])[0]
            for leader, history, figure in zip(self.leaders, histories, expected[:, 0].tolist(), strict=True):
                leader.close(history, week, figure)

    def details(self, row: int) -> str:
        """What has been learned about a series, for a person to read."""
        if self.leaders:
            return self.leaders[row].learner.details()
        return self.signals[row].details() if row in self.signals else ""

    def _under_present_definitions(self, release: Release) -> Release:
        """Start each new case definition that the release brings, and leave out the figures under older ones."""
        kept = np.ones(len(release.week), dtype=bool)
        for row, periods in enumerate(self.periods):
            if (
                not periods.changes
                or not (own := np.flatnonzero((release.series == row) & (release.origin == OWN))).size
            ):
                continue
            definitions = np.searchsorted(periods.changes, release.week[own], side="right")
            if (newest := int(definitions.max())) > self.known.definition[row]:
                first = own[definitions == newest][release.week[own[definitions == newest]].argmin()]
                self._redefine(row, newest, int(release.week[first]), float(release.value[first]))
            kept[own] = definitions == self.known.definition[row]
        return release.only(kept)

    def _redefine(self, row: int, definition: int, week: int, figure: float) -> None:
        """Scale the past by how the first figure under a new definition compares with its outlook."""
        expected = float(self.outlook.path(week - self.outlook.anchor[:, None])[0][row, 0])
        factor = figure / expected if figure and expected and self.counts[row] else 1.0
        self.known.redefine(row, definition, factor)
        self.outlook.forget(np.array([row]))
        if self.leaders:
            self.leaders[row].rescale(factor)
        elif row in self.signals:
            self.signals[row].rescale(factor)

    def _teach_outlook(self, before: Weeks) -> None:
        known = self.known
        for row, periods in enumerate(self.periods):
            if periods.excluded_spans and any(map(periods.excluded, (before[row], known.anchor[row]))):
                self.outlook.forget(np.array([row]))
        mistyped = np.flatnonzero(
            lone_spikes(known.corrected[:, :3], self.outlook.shift)[:, 1] & (known.anchor > before)
        )
        self.outlook.forget_one(mistyped, known.anchor[mistyped] - 1)
        for age in range(min(int((known.anchor - before).max()), AGES) - 1, -1, -1):
            rows = np.flatnonzero((known.anchor - age > before) & ~np.isnan(known.corrected[:, age]))
            if len(rows):
                self.outlook.learn(rows, known.anchor[rows] - age, known.corrected[rows, age])

    def _revise_signals(self, revised: Release) -> None:
        """Tell the learners what the figures that they were taught are now expected to come to."""
        known = self.known
        for row in self.signals.keys() & set(revised.series.tolist()):
            weeks = set(revised.week[revised.series == row].tolist())
            for week, figure in zip(known.recent_weeks[row].tolist(), known.corrected[row].tolist(), strict=True):
                if week in weeks:
                    self.signals[row].revise(week, figure)

    def _teach_signals(self, histories: Sequence[History], own: Release, before: Weeks, during: int) -> None:
        for row in np.flatnonzero(self.known.anchor > before).tolist():
            history = histories[row]
            new = np.unique(own.week[(own.series == row) & (own.week > before[row])]) if history.columns else ()
            for week in map(int, new):
                if week >= history.first_week and not self.periods[row].excluded(week):
                    self._teach_week(row, Past(history, week, {}), during - week)

    def _teach_week(self, row: int, past: Past, delay: int) -> None:
        known, outlook, week, back = self.known, self.outlook, past.week, tuning.BULK_GAP_WEEKS
        earlier, figure = known.at(np.array([[week - back, week]]), [row])[0].tolist()
        if (age := known.anchor[row] - week) < AGES:
            figure = float(known.corrected[row, age])
        last = outlook.start(row, week, 1)
        # A mistyped figure must not bend the signals' lines, and whether it is one shows only a week later.
        if figure != figure or (last and figure > tuning.SPIKE_RATIO * (last.expected + 2 * outlook.shift[row])):
            return
        # In the middle of a week, the newest figure is a week nearer than it is when a week closes.
        gaps = range(max(delay - 1, 1), max(delay, 1) + 1)
        starts = [start for gap in gaps if (start := outlook.start(row, week, gap))]
        if row not in self.signals:
            self.signals[row] = self.new_part(row)
        self.signals[row].teach(past, figure, starts, earlier)

    def _inform_leaders(self, own: Release) -> None:
        for row, leader in enumerate(self.leaders):
            mine = own.only(own.series == row)
            newest = zip(self.known.recent_weeks[row].tolist(), self.known.corrected[row].tolist(), strict=True)
            leader.receive((dict(zip(mine.week.tolist(), mine.value.tolist(), strict=True)) | dict(newest)).items())

    def _review_sums(self, histories: Sequence[History], joined: bool) -> None:
        """The search is slow. It is made when a series joins or a sum stops holding, and then at doubling intervals."""
        figures = self.known.published[:, -tuning.SUM_WEEKS :]
        changed = joined or not all(totals.adds_up(figures, whole, parts) for whole, *parts in self.sums)
        self.releases = 0 if changed else self.releases + 1
        if changed or (self.releases >= tuning.SUM_FIRST_REPEAT and self.releases.bit_count() == 1):
            self.sums = totals.find_sums(figures, [history.target.series for history in histories])
