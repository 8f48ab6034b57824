"""Put imported events in the order in which they became known, and cut them off at a date."""

from collections.abc import Callable, Iterable
from functools import cache
from math import inf, nextafter

from weekcast.engine.event_weeks import PERIOD_SECONDS
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event, News, Official, Pageview, Signal, Tick
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import WEEK_SECONDS, format_time


def in_order(events: Iterable[Event], settings: Settings) -> list[Event]:
    """As a live deployment would have met them, so that each week closes on what was known then."""
    return sorted(events, key=_known_at(settings))


def as_of(events: Iterable[Event], until: float, settings: Settings) -> list[Event]:
    """What was known by `until`, followed by a tick that moves the clock there."""
    known_at = _known_at(settings)
    known = [event for event in events if known_at(event) <= until]
    if not known:
        raise WeekcastError(f"nothing in the files was known by {format_time(until)}")
    return [*known, Tick(until)]


def _known_at(settings: Settings) -> Callable[[Event], float]:
    calendar, week_of = settings.calendar, cache(settings.calendar.parse)

    @cache
    def due_of_week_0(target: str, region: str, stratum: str | None) -> float:
        return settings.target(target, region, stratum or "").issue_time(calendar, 0)

    def known_at(event: Event) -> float:
        match event:
            case Signal():
                return calendar.end(week_of(event.week) if event.week else calendar.week_of(event.time or 0))
            case Official(issued=None):
                return due_of_week_0(event.target, event.region, event.stratum) + WEEK_SECONDS * week_of(event.week)
            case Official(issued=float(time)) | News(time=time):
                return nextafter(time, inf)  # What is dated midnight was not known by the end of the day before.
            case Pageview():
                return event.time + (PERIOD_SECONDS[event.period] if event.period else 0)
        raise TypeError(f"a file is not imported as {type(event).__name__} events")

    return known_at
