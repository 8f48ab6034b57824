"""The official figures as they stand after each release, made comparable and corrected for revisions to come."""

import math
from collections.abc import Sequence

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import moved_on, or_zero
from weekcast.models.maths.quantiles import DEVIATION
from weekcast.models.outlook import related
from weekcast.models.outlook.guards import lone_spikes
from weekcast.models.outlook.outlook import NEVER, Outlook, Rows, Weeks
from weekcast.models.outlook.prior import STEPS
from weekcast.models.outlook.shapes import WINDOW_WEEKS, Scales
from weekcast.models.periods import Periods
from weekcast.models.replay.ages import Ages, by_age
from weekcast.models.replay.releases import OWN, Release
from weekcast.models.replay.revisions import AGES, Revisions
from weekcast.models.replay.weekdays import Weekdays

_KEPT_WEEKS = WINDOW_WEEKS + STEPS
_RELATED_WEEKS = related.WEEKS + STEPS


class KnownFigures:
    """The last five years of every series. Recent weeks count back from each one's anchor, its newest week."""

    STORED = (
        *("end", "published", "related", "anchor", "definition"),
        *("ages", "weekdays", "last_release", "revisions", "corrected", "best", "deviations", "surprises"),
    )

    def __init__(self, periods: Sequence[Periods], related_targets: int) -> None:
        series, self._periods = len(periods), periods
        self.end = NEVER
        """The week of the last column of `published` and `related`."""
        self.published = np.full((series, _KEPT_WEEKS), np.nan)
        self.related = np.full((series, related_targets, _RELATED_WEEKS), np.nan)
        self.anchor = np.full(series, NEVER)
        self.definition = np.zeros(series, dtype=np.int64)
        self.ages, self.weekdays = Ages(series), Weekdays(series)
        self.last_release = np.full((series, AGES), np.nan)
        """The recent figures as they were when they last grew older."""
        self.revisions = Revisions(series)
        self.corrected = np.full((series, AGES), np.nan)
        """For recent weeks, the final figures that the revisions alone lead one to expect."""
        self.best, self.deviations = self.corrected.copy(), np.zeros((series, AGES))
        """The same weighed against the outlook, and the standard deviation of its log, which is zero once settled."""
        self.surprises = np.zeros((series, AGES))
        """The standard deviation of the rare revisions that even a settled figure may still get."""

    def at(self, weeks: Weeks, rows: list[int] | slice = slice(None)) -> Floats:
        """The published figures of a row of weeks for each series, or each of `rows`."""
        places = weeks - self.end + _KEPT_WEEKS - 1
        found = np.take_along_axis(self.published[rows], np.clip(places, 0, _KEPT_WEEKS - 1), 1)
        return np.where((places >= 0) & (places < _KEPT_WEEKS), found, np.nan)

    @property
    def recent_weeks(self) -> Weeks:
        return self.anchor[:, None] - np.arange(AGES)

    def redefine(self, row: int, definition: int, factor: float) -> None:
        """Carry a series over to a new case definition, under which its figures would be `factor` times as large."""
        self.definition[row], self.last_release[row] = definition, np.nan
        self.published[row] *= factor
        self.revisions.forget(row)

    def receive(self, release: Release, outlook: Outlook) -> Rows:
        """Take in figures under each series' present definition. Returns the series whose history was rewritten."""
        if (later := int(release.week.max()) - self.end) > 0:
            self.published, self.related = moved_on(self.published, later), moved_on(self.related, later)
            self.end += later
        own = release.only((release.origin == OWN) & (release.week > self.end - _KEPT_WEEKS))
        other = release.only((release.origin != OWN) & (release.week > self.end - _RELATED_WEEKS))
        self.related[other.series, other.origin, other.week - self.end - 1] = other.value
        if not len(own.week):
            return np.empty(0, np.intp)
        scales, soon = self._learn(own)
        published, ages = self.at(self.recent_weeks), self.ages.newest[:, None] + np.arange(AGES)
        self.corrected, self.deviations, self.surprises = self.revisions.expected(published, ages, soon, scales)
        self.best = self.corrected
        if self.deviations.any():
            self._weigh_against(outlook, scales)
            self.best = np.where(self.revisions.only_fill_up()[:, None], np.maximum(self.best, published), self.best)
        return np.flatnonzero(self.revisions.rewritten)

    def around(self, anchor: int) -> tuple[Floats, Scales, Floats]:
        """Up to `STEPS` weeks after `anchor`: the best figures, their scales then, and other targets' logs."""
        figures = self.published.copy()
        for row, periods in enumerate(self._periods):
            for (
                first,
                last,
            ) in periods.excluded_spans:  # The newest figures stay, since an outlook must start somewhere.
                last = min(last, self.anchor[row] - AGES)
                figures[row, max(first - self.end - 1 + _KEPT_WEEKS, 0) : max(last - self.end + _KEPT_WEEKS, 0)] = (
                    np.nan
                )
        ahead = anchor + STEPS - self.end
        figures = moved_on(figures, ahead)
        scales = Scales.of(figures[:, :-STEPS])
        figures[lone_spikes(figures, scales.shift)] = np.nan
        places = self.recent_weeks - anchor - STEPS + _KEPT_WEEKS - 1
        rows, ages = np.nonzero((self.deviations > 0) & (places >= 0) & (places < _KEPT_WEEKS))
        figures[rows, places[rows, ages]] = self.best[rows, ages]
        others = moved_on(self.related, ahead)[..., -related.WEEKS :]
        return figures, scales, Scales.of(others).logs(others) if others.size else others

    def _learn(self, own: Release) -> tuple[Scales, Floats]:
        """Store figures, and learn from how they changed. Returns the scales, and `Weekdays.rest` for recent weeks."""
        earlier, weeks, was = self.anchor.copy(), self.recent_weeks, self.ages.newest
        during = math.ceil(own.issued.max()) - 1
        before, until_then = self.at(weeks), self.at(np.broadcast_to(during - np.arange(AGES), weeks.shape))
        self.published[own.series, own.week - self.end - 1] = own.value
        np.maximum.at(self.anchor, own.series, own.week)
        scales, after, issued = Scales.of(self.published), self.at(weeks), self._issue_times(own, before[:, 0])
        # The rest of a week's issues count as made, so that a step always spans whole weeks.
        time_left, rest = self.weekdays.rest(issued)
        soon = or_zero(by_age(rest, self.anchor - during))
        revised = after * np.exp(or_zero(by_age(rest, earlier - during)))
        raised = self.ages.move_on(issued + time_left, self.anchor, self.anchor > earlier, self.revisions.unlearned())
        self.revisions.raise_ages(raised)
        was, fell = was + raised, np.asarray((after < before).any(axis=1))
        spans = self.ages.newest + self.anchor - earlier - was
        self.revisions.observe(by_age(self.last_release, was), by_age(revised, was), spans, fell, scales)
        self.weekdays.observe(own.only(~self.revisions.rewritten[own.series]), during, until_then)
        renewed = ~np.isnan(issued)
        self.last_release[renewed] = (self.at(self.recent_weeks) * np.exp(soon))[renewed]
        return scales, soon

    def _issue_times(self, own: Release, newest: Floats) -> Floats:
        """When each series, whose newest figure was `newest`, was brought up to date in a release.

        It is NaN for a series that sat the release out, or only had older figures corrected.
        """
        issued = np.full(len(newest), np.nan)
        np.fmax.at(issued, own.series, own.issued)
        renewed = np.bincount(own.series[own.week == self.anchor[own.series]], minlength=len(newest)) > 0
        # A release may leave out what has not changed. That is believable where few more cases were expected.
        quiet = (newest == np.rint(newest)) & (self.corrected[:, 0] - newest < tuning.QUIET_CASES)
        return np.where(renewed, issued, np.where(quiet, own.issued.max(), np.nan))

    def _weigh_against(self, outlook: Outlook, scales: Scales) -> None:
        """A Kalman filter from the oldest week on: each corrected figure against the week before and its outlook."""
        shift = scales.shift[:, None]
        logs = np.log(self.corrected + shift)
        variances = or_zero(
            (self.deviations * (self.corrected + scales.grain[:, None]) / (self.corrected + shift)) ** 2
        )
        changes, spreads = outlook.first_steps(self.recent_weeks)
        changes[self.revisions.rewritten] = np.nan
        for age in range(STEPS - 1, -1, -1):
            surprise = logs[:, age + 1] + changes[:, age] - logs[:, age]
            doubt = (tuning.OUTLOOK_DOUBT * DEVIATION * spreads[:, age]) ** 2 + variances[:, age + 1]
            share = or_zero(variances[:, age] / (variances[:, age] + doubt) + 0 * surprise)
            logs[:, age] += share * or_zero(surprise)
            variances[:, age] *= (1 - share) * (1 + tuning.OUTLOOK_SHARED_ERROR * share)
        self.best = np.where(variances > 0, np.maximum(np.exp(logs) - shift, 0), self.corrected)
        self.deviations = np.sqrt(variances)
