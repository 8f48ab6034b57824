"""Sources, dates and chances as a reader would say them. Each is a filter of the templates."""

from datetime import date, timedelta

from weekcast.engine.partials import NEWS, PAGEVIEW, POST, SIGNAL
from weekcast.schemas.times import DAY_SECONDS, HOUR_SECONDS, to_datetime
from weekcast.schemas.weeks import Calendar


def source_name(source: str) -> str:
    """
    >>> source_name("post"), source_name("pageview/it.wikipedia"), source_name("signal/trends")
    ('Posts', 'Page views, it.wikipedia', 'trends')
    """
    if source.startswith(PAGEVIEW):
        return f"Page views, {source.removeprefix(PAGEVIEW)}"
    return {POST: "Posts", NEWS: "News"}.get(source, source.removeprefix(SIGNAL))


def day_name(day: date | float) -> str:
    """
    >>> day_name(0.0)
    '1 January 1970'
    """
    day = day if isinstance(day, date) else to_datetime(day).date()
    return f"{day.day} {day:%B %Y}"


def week_days(week: int, calendar: Calendar) -> str:
    """
    >>> [week_days(Calendar.ISO.parse(week), Calendar.ISO) for week in ("2015-W06", "2015-W05", "2015-W01")]
    ['2 to 8 February 2015', '26 January to 1 February 2015', '29 December 2014 to 4 January 2015']
    """
    first = calendar.first_day(week)
    last = first + timedelta(days=6)
    words = 1 + (first.month != last.month) + (first.year != last.year)
    return f"{' '.join(day_name(first).split()[:words])} to {day_name(last)}"


def duration(seconds: float) -> str:
    """
    >>> duration(20), duration(3 * 3600), duration(9 * 86400)
    ('under a minute', '3 hours', '9 days')
    """
    for size, name in ((DAY_SECONDS, "days"), (HOUR_SECONDS, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds // size:,.0f} {name}"
    return "a minute" if seconds >= 60 else "under a minute"


def chance(probability: float) -> str:
    """The quantiles say nothing beyond 1% and 99%, so nothing is called certain.

    >>> chance(0), chance(0.426), chance(1)
    ('under 1%', '43%', 'over 99%')
    """
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"
