"""The week that an event speaks for, and how far a set of events shows that time has come."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping

from weekcast.schemas import limits
from weekcast.schemas.events import Delete, DeleteAccount, Event, Official, Pageview, Signal, Tick, Undo
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

PERIOD_SECONDS = {"hour": HOUR_SECONDS, "day": DAY_SECONDS, "week": WEEK_SECONDS}
_log = logging.getLogger(__name__)
_JUMP_WEEKS = 2
_EVENTS_TO_CONFIRM = 3


def pageview_middle(view: Pageview) -> float:
    """A period that does not start on UTC's grid is counted where most of it lies, and in a tie where it starts."""
    return view.time + (PERIOD_SECONDS[view.period] / 2 - 1 if view.period else 0)


def event_week(event: Event, calendar: Calendar) -> int:
    """For an official figure, the week it was issued in if that is given. A delete or an undo has no week."""
    assert not isinstance(event, Delete | DeleteAccount | Undo)
    if isinstance(event, Pageview):
        return calendar.week_of(pageview_middle(event))
    if isinstance(event, Official) and event.issued is not None:
        return calendar.week_of(event.issued)
    if isinstance(event, Signal | Official):
        return calendar.parse(event.week)
    return calendar.week_of(event.time)


def event_weeks(events: Iterable[Event], calendar: Calendar) -> Counter[int]:
    """How many of the events each week gets. As in a counter, reposts and deletes speak for none."""
    timed = (
        one for one in events if type(one) not in (Delete, DeleteAccount, Undo) and not getattr(one, "repost", False)
    )
    return Counter(event_week(event, calendar) for event in timed)


def confirmed_week(events_by_week: Mapping[int, float], known: int | None = None) -> int | None:
    """The last week that events reach, from the `known` one or their first. A long jump needs three events to count.

    >>> confirmed_week({10: 5, 12: 1, 90: 1}), confirmed_week({10: 5, 12: 1, 89: 2, 90: 1})
    (12, 90)
    """
    reached = known
    for week in sorted(events_by_week):
        nearby = sum(events_by_week.get(week - back, 0) for back in range(_JUMP_WEEKS + 1))
        if reached is None or (week > reached and (week - reached <= _JUMP_WEEKS or nearby >= _EVENTS_TO_CONFIRM)):
            reached = week
    return reached


def final_tick(events_by_week: Mapping[int, float], calendar: Calendar, now: float) -> Tick | None:
    """The tick that closes the last week of an input, or None if it held no timed event.

    A week with over a day to run cannot be whole, and closing it would pass off a few days' counts as a week's.
    """
    week = confirmed_week(events_by_week)
    if week is not None and calendar.end(week) > now + limits.SECONDS_AHEAD:
        _log.warning("%s is not over yet, so it stays open: only the weeks before it are closed", calendar.label(week))
        week -= 1
    return None if week is None else Tick(calendar.start(week), final=True)
