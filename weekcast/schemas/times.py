"""Times, held as Unix seconds and always read in UTC."""

import re
from datetime import UTC, datetime, timedelta

from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue, quoted

HOUR_SECONDS = 3_600
DAY_SECONDS = 86_400
WEEK_SECONDS = 604_800

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = datetime(limits.EARLIEST_YEAR, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(limits.END_YEAR, 1, 1, tzinfo=UTC).timestamp()
_UTC_SUFFIX = re.compile(r"\s*(UTC|GMT|Z)$")
_SECONDS = re.compile(r"\d{9,}(\.\d+)?")
"""A string of fewer digits is a year or a month, and no time in 1970."""
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")


def parse_time(value: object) -> float:
    """Read ISO 8601 or Unix seconds. A time without an offset is UTC.

    >>> parse_time("1970-01-02T01:00:00+01:00"), parse_time(60)
    (86400.0, 60.0)
    """
    if type(value) is str:
        try:
            moment = datetime.fromisoformat(value)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except ValueError:
            seconds = _as_typed(value)
    elif type(value) is int and value < 100_000_000 and _COMPACT_DATE.fullmatch(str(value)):
        raise BadValue(f'{value} may be a date or Unix seconds: write "{value}" for the date, or {value}.0')
    elif type(value) is int or type(value) is float:
        seconds = float(value)
    else:
        raise BadValue(
            f"expected an ISO 8601 time or Unix seconds, got {'null' if value is None else type(value).__name__}"
        )
    if not _EARLIEST <= seconds < _LATEST:
        hint = " (Unix times are in seconds, not milliseconds)" if seconds > 0 else ""
        raise BadValue(f"{str(value)[:40]} is not a time between {limits.EARLIEST_YEAR} and {limits.END_YEAR}{hint}")
    return seconds


def _as_typed(value: str) -> float:
    """Unix seconds in quotes, or ISO 8601 with spaces around it, in lower case, or with `UTC` after it."""
    text = _UTC_SUFFIX.sub("", value[:100].strip().upper())
    if _SECONDS.fullmatch(text):
        return float(text)
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadValue(f"{quoted(value)} is not an ISO 8601 time or Unix seconds") from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def to_datetime(seconds: float) -> datetime:
    """The UTC moment, on every platform also before 1970."""
    return _EPOCH + timedelta(seconds=seconds)


def format_time(seconds: float) -> str:
    """ISO 8601 in UTC, to the second.

    >>> format_time(86400.5)
    '1970-01-02T00:00:00Z'
    """
    return to_datetime(seconds).strftime("%Y-%m-%dT%H:%M:%SZ")
