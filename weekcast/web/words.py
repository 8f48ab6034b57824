"""Sources, regions and dates as a reader would say them."""

from datetime import date

from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import kind_of, own_name
from weekcast.schemas.times import to_datetime
from weekcast.schemas.weeks import Calendar


def source_name(source: str) -> str:
    """
    >>> source_name("post"), source_name("pageview/it.wikipedia"), source_name("signal/trends")
    ('Posts', 'Page views, it.wikipedia', 'trends')
    """
    return kind_of(source).title.format(own=own_name(source))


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
    first, last = calendar.first_day(week), calendar.last_day(week)
    words = 1 + (first.month != last.month) + (first.year != last.year)
    return f"{' '.join(day_name(first).split()[:words])} to {day_name(last)}"


def region_name(region: str) -> str:
    """
    >>> region_name("BO"), region_name("US-CA"), region_name("all"), region_name("Region 3")
    ('Bolivia', 'California', 'all regions', 'Region 3')
    """
    import pycountry

    place = pycountry.countries.get(alpha_2=region) or pycountry.subdivisions.get(code=region)
    return "all regions" if region == ALL else getattr(place, "common_name", None) or getattr(place, "name", region)
