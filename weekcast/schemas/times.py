"""Times, held as Unix seconds and always read in UTC."""

from datetime import UTC, datetime, timedelta

from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue

HOUR_SECONDS = 3_600
DAY_SECONDS = 86_400
WEEK_SECONDS = 604_800

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST = datetime(limits.EARLIEST_YEAR, 1, 1, tzinfo=UTC).timestamp()
_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()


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
            if not value.replace(".", "", 1).isdecimal():
                raise BadValue(f"{value[:40]!r} is not an ISO 8601 time or Unix seconds") from None
            seconds = float(value)
    elif type(value) is int or type(value) is float:
        seconds = float(value)
    else:
        raise BadValue(
            f"expected an ISO 8601 time or Unix seconds, got {'null' if value is None else type(value).__name__}"
        )
    if not _EARLIEST <= seconds < _LATEST:
        hint = " (Unix times are in seconds, not milliseconds)" if seconds > 0 else ""
        raise BadValue(f"{str(value)[:40]} is not a time between {limits.EARLIEST_YEAR} and 9000{hint}")
    return seconds


def to_datetime(seconds: float) -> datetime:
    """The UTC moment, on every platform also before 1970."""
    return _EPOCH + timedelta(seconds=seconds)


def format_time(seconds: float) -> str:
    """ISO 8601 in UTC, to the second.

    >>> format_time(86400.5)
    '1970-01-02T00:00:00Z'
    """
    return to_datetime(seconds).strftime("%Y-%m-%dT%H:%M:%SZ")
