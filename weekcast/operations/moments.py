"""Dates and weeks as people type them after a flag."""

import re
from datetime import date, datetime, time

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.dates import parse_dates
from weekcast.schemas.errors import Misuse
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

_WEEK_MARK = re.compile(r"(?<![a-z])w(?![a-z])", re.IGNORECASE)
"""The W of 2024-W10, and not that of Wednesday."""


def start_of(text: str, flag: str) -> float:
    return _moment(text, flag).timestamp()


def day_of(text: str, flag: str) -> date:
    return _moment(text, flag).date()


def end_of(text: str, flag: str, calendar: Calendar) -> float:
    """The end of a week or of a day, or the very time if one is given."""
    if _WEEK_MARK.search(text):
        return calendar.end(calendar.parse(text))
    moment = _moment(text, flag)
    return moment.timestamp() + (DAY_SECONDS if moment.time() == time() and ":" not in text else 0)


def _moment(text: str, flag: str) -> datetime:
    try:
        return parse_dates([text])[text]
    except BadCell as error:
        raise Misuse(f"{flag}: {error}") from None
