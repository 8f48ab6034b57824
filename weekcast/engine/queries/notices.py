"""Alerts cut down to the few numbers that a page words them from, and those that were current at some moment."""

from collections.abc import Iterator
from math import isclose

from msgspec import Struct

from weekcast.engine.board.board import Board
from weekcast.engine.queries.standings import are_whole
from weekcast.engine.queries.tables import is_of_target
from weekcast.schemas.outputs import Alert
from weekcast.schemas.series import Series
from weekcast.schemas.sources import OFFICIAL, own_name
from weekcast.schemas.weeks import Calendar

NEW_WEEKS = 4
"""An alert is news for this many weeks after it was last seen."""


class Notice(Struct, frozen=True):
    """One alert. Bulletins store it, so it holds nothing that changes later, such as the alert's state."""

    kind: str
    source: str
    region: str
    stratum: str | None
    week: int
    signals: list[str]
    """Without the name of their source."""
    observed: float | None = None
    expected: float | None = None
    """What was usual, or the epidemic threshold."""
    last_event: str | None = None
    """Of a source that went silent."""
    cases: int | None = None
    deaths: int | None = None
    is_whole: bool = False
    """Its series counts whole cases."""


def notice_of(alert: Alert, calendar: Calendar) -> Notice:
    evidence = alert.evidence
    source = evidence["source"]
    prefix = "" if source == OFFICIAL else f"{own_name(source)}/"
    return Notice(
        alert.kind,
        source,
        alert.region,
        alert.stratum,
        calendar.parse(alert.week),
        [signal.removeprefix(prefix) for signal in alert.signals],
        next((float(evidence[key]) for key in ("observed", "estimate") if key in evidence), None),
        next((float(evidence[key]) for key in ("expected", "threshold") if key in evidence), None),
        evidence.get("last_event"),
        evidence.get("cases"),
        evidence.get("deaths"),
        is_whole="history" in evidence and are_whole(row["observed"] for row in evidence["history"]),
    )


def concerns(board: Board, alert: Alert, series: Series) -> bool:
    """An alert about the series' own target, or about a signal, in its region, a part of it or a whole around it."""
    if not board.geography.nested(alert.region, series.region):
        return False
    if alert.evidence["source"] != OFFICIAL:
        return True
    # Each series has its own threshold, so a whole's passing it says nothing of a part.
    if alert.kind == "epidemic_threshold" and series.region not in board.geography.containing(alert.region):
        return False
    return is_of_target(alert, series.target) and series.stratum in ("", alert.stratum)


def current_alerts(board: Board, week: int, as_of: float) -> Iterator[Alert]:
    """The alerts about disease that were news when `week` was the newest complete one, the newest first."""
    calendar, clock = board.settings.calendar, board.closing.clock or 0.0
    is_present = week == board.closing.closed and as_of >= clock
    since, until = calendar.label(week - NEW_WEEKS + 1), calendar.label(week + is_present)
    for alert in reversed(board.alerts.standing()):
        is_news = since <= (alert.last_week or alert.week) and alert.week <= until
        if is_news and alert.kind != "feed_outage" and _was_known(board, alert, as_of):
            yield alert


def _was_known(board: Board, alert: Alert, as_of: float) -> bool:
    """An alert about an official figure cannot have been raised before that figure was issued."""
    if alert.kind != "outbreak" or alert.evidence["source"] != OFFICIAL:
        return True
    figures = board.figures.as_issued(Series(alert.signals[0], alert.region, alert.stratum or ""))
    of_week = figures.week == board.settings.calendar.parse(alert.week)
    later = figures.value[of_week & (figures.issued > as_of)]
    known = figures.value[of_week & (figures.issued <= as_of)]

    def is_observed(value: float) -> bool:
        return isclose(value, alert.evidence["observed"], rel_tol=1e-3)

    return any(map(is_observed, known)) or (len(known) > 0 and not any(map(is_observed, later)))
