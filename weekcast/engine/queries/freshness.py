"""How recent each source's data are, judged by the source's own rhythm."""

from statistics import median
from typing import Literal

from msgspec import Struct, structs

from weekcast.engine.board.board import Board
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, WEEK_SECONDS

State = Literal["current", "late", "collapsed"]
_USUAL_WEEKS = 8


class Freshness(Struct, frozen=True):
    """One source at one moment."""

    source: str
    newest: float
    """When its newest event starts."""
    reaches: float
    """The last moment that this event covers: the end of its day or week, if it stands for one."""
    state: State
    """`collapsed` says that it sends, but its last closed week had too little to count."""


def freshness(board: Board, now: float) -> list[Freshness]:
    """Each source now. One that sends a period at a time has until the next period is over, and the grace period.

    A source with an ongoing outage alert is never current, so that a page, `/health` and the metrics agree with it.
    """
    outages: dict[str, State] = {
        alert.signals[0]: "late" if "last_event" in alert.evidence else "collapsed"
        for alert in board.alerts.raised()
        if alert.kind == "feed_outage" and alert.state == "ongoing"
    }
    found = _freshness(board, now, periods=2, slack_seconds=board.settings.grace_hours * HOUR_SECONDS)
    return [
        structs.replace(one, state=outages.get(one.source, one.state)) if one.state == "current" else one
        for one in found
    ]


def freshness_at_end_of(board: Board, week: int) -> list[Freshness]:
    """Whether each source's data reach the end of a week that is over. Later weeks play no part."""
    return _freshness(board, board.settings.calendar.end(week) - 1e-3, periods=1, slack_seconds=23 * HOUR_SECONDS)


def _freshness(board: Board, moment: float, periods: int, slack_seconds: float) -> list[Freshness]:
    calendar, found = board.settings.calendar, []
    for source, activity in sorted(board.counts.activity.items()):
        weeks = sorted(week for week in activity if calendar.start(week) <= moment)
        if not weeks:
            continue
        newest = min(activity[weeks[-1]][1], moment)
        # A week's last event starts one period before its end: a day for daily views, next to nothing for posts.
        period = median(calendar.end(week) - activity[week][1] for week in weeks[-_USUAL_WEEKS - 1 : -1] or weeks)
        reaches = newest + period - 1 if period in (DAY_SECONDS, WEEK_SECONDS) else newest
        late = moment - newest > periods * period + slack_seconds
        state: State = "late" if late else "collapsed" if _has_collapsed(board, source, weeks) else "current"
        found.append(Freshness(source, newest, reaches, state))
    return found


def _has_collapsed(board: Board, source: str, weeks: list[int]) -> bool:
    """Whether the newest closed one of the weeks counts as missing."""
    closed = board.closing.closed
    judged = [week for week in weeks if closed is not None and week <= closed]
    return bool(judged) and judged[-1] in board.collapses.missing(source, judged[-1])
