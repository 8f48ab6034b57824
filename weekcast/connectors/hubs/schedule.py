"""Which weeks a round of a hub is about, and which figures it may use."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from weekcast.connectors.hubs.rules import Round
from weekcast.models.contract import Floats
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

CALENDARS = {6: Calendar.MMWR, 7: Calendar.ISO}
"""By the ISO number of the weekday on which a week ends."""
_WEDNESDAY = 3


@dataclass(frozen=True)
class Schedule:
    calendar: Calendar
    closed: int
    """The week before that of the round's date. It is weekcast's horizon 0."""
    horizon_zero: int
    """The week of the hub's horizon 0."""
    delay: int
    """By how many weeks the hub's own figures trail the closed week."""
    days_to_submit: int
    """From the end of the closed week to the end of the day on which the file is due."""

    def last_day(self, horizon: int) -> date:
        return self.calendar.last_day(self.horizon_zero + horizon)

    def first_rounds(self, weeks: NDArray[np.int64], issued: Floats) -> NDArray[np.int64]:
        """For each figure of a table, the closed week of the first round that may use it.

        That is the first round due on or after its day of issue. But archives label a release with the last day of its
        newest week, when nobody had it yet. Such a release is first used where the hub's own figures reach that week.
        """
        seconds = issued + self.calendar.shift_seconds
        by_date = (seconds - self.days_to_submit * DAY_SECONDS) // WEEK_SECONDS
        is_label, labelled = seconds // DAY_SECONDS == 7 * weeks + 6, seconds // WEEK_SECONDS + self.delay
        return np.maximum(np.where(np.isin(issued, issued[is_label]), labelled, by_date), weeks).astype(np.int64)


def schedule_of(one: Round) -> Schedule:
    """`tasks.json` does not say how horizons count, so this knows the two ways that are in use.

    At CDC's hubs a round's date is the last day of the week of horizon 0, and the figures reach the week before. At
    RespiCast it is a Wednesday, horizon 1 is the week that has just ended, and the figures reach horizon 0.
    """
    weekday = one.day.isoweekday()
    if weekday in CALENDARS:
        calendar, zero, delay = CALENDARS[weekday], 1, 0
    elif weekday == _WEDNESDAY and one.column == "origin_date" and "target_end_date" in one.task_columns:
        calendar, zero, delay = Calendar.ISO, -1, 1
    else:
        raise WeekcastError(f"the hub's round {one.day} is a {one.day:%A}, so it is not clear which weeks it is about")
    closed = calendar.week_of_day(one.day) - 1
    return Schedule(calendar, closed, closed + zero, delay, (one.due - calendar.last_day(closed)).days)
