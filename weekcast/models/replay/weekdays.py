"""What is still to come in a week, for series that are issued on several of its days."""

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.models.outlook.outlook import Weeks
from weekcast.models.replay.releases import Release

_DAYS = np.arange(7)


class Weekdays:
    """Revisions are learned from each week's last issue to the next week's. This carries an earlier issue to the last.

    Arrays are sums that fade, by series and the weekday of an issue.
    """

    STORED = ("issues", "followed", "days_left", "figures")

    def __init__(self, series: int) -> None:
        self.issues, self.followed, self.days_left = np.zeros((3, series, 7))
        """How many issues there were, how many had a later one in their week, and the days until its last."""
        self.figures = np.zeros((2, series, 7, tuning.REVISION_AGES))
        """The figures at such an issue and at the week's last, by how many weeks before the issue they lie."""

    def observe(self, own: Release, week: int, before: Floats) -> None:
        """Take in the issues of a week. `before` holds each series' figures until then, from that week back."""
        days = _weekdays(own.issued)
        issued = np.zeros(self.issues.shape, dtype=bool)
        issued[own.series, days] = True
        left = issued * ((issued * _DAYS).max(axis=1, keepdims=True) - _DAYS)
        fading = np.where(issued, tuning.WEEKDAY_MEMORY, 1.0)
        self.issues, self.followed = self.issues * fading + issued, self.followed * fading + (left > 0)
        self.days_left = self.days_left * fading + left
        if not (left.any() or self.followed.any()):
            return
        daily, places = np.repeat(before[:, None], 7, axis=1), week - own.week
        for day in _DAYS:
            known = (days <= day) & (places >= 0) & (places < before.shape[1])
            daily[own.series[known], day, places[known]] = own.value[known]
        last = daily[:, [-1] * 7]
        counted = issued[..., None] & (daily <= 2 * last)  # A figure that halves within days was a mistake.
        self.figures = self.figures * fading[..., None] + np.where(counted, [daily, last], 0.0)

    def rest(self, issued: Floats) -> tuple[Floats, Floats]:
        """After each series' issue at this time: the weeks until its week's last, and the figures' growth in logs."""
        at = np.arange(len(issued)), _weekdays(or_zero(issued))
        usual = self.followed[at] > np.maximum(self.issues[at] / 2, tuning.REVISION_LEAST_RELEASES - 1)
        usual &= issued == issued
        then, last = self.figures[:, at[0], at[1]]
        growth = np.log(np.divide(last, then, out=np.ones_like(last), where=usual[:, None] & (then * last > 0)))
        return usual * self.days_left[at] / (7 * self.issues[at] + 1e-9), growth


def _weekdays(issued: Floats) -> Weeks:
    """The moment when a week ends belongs to its last day."""
    return (np.ceil(7 * issued - 1e-7).astype(np.int64) - 1) % 7
