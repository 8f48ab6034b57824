"""Put a Google Trends download on the scale of the one that a deployment holds.

Google scales each download so that its own highest week is 100. Added as it is, a later download would leave the weeks
that it does not cover on another scale, and a model would take the step for a change in searches.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import fsum, isclose
from typing import NamedTuple

from weekcast.connectors.tables.publishers.trends import SOURCE
from weekcast.engine.board.counts import Counts
from weekcast.engine.messages import UNPLACED
from weekcast.schemas.events import Event, Signal
from weekcast.schemas.sources import SIGNAL
from weekcast.schemas.weeks import Calendar

_LEAST_SHARED_WEEKS = 4
_Term = tuple[str, str]
"""A region and a search term."""


class Rescaling(NamedTuple):
    rescaled: int
    """How many terms were put on the scale held."""
    doubts: list[str]


def rescale_trends(events: Iterable[Event], counts: Counts, calendar: Calendar) -> Rescaling:
    """Change the events' values in place, by the ratio of held to given over the weeks that both have."""
    return _rescale(_terms(events, calendar), lambda term: _held(counts, *term))


def match_earlier_files(events: Iterable[Event], earlier: Iterable[Event], calendar: Calendar) -> Rescaling:
    """The same, for a download that follows others in one command."""
    terms = _terms(events, calendar)
    before = _terms(earlier if terms else (), calendar)
    return _rescale(terms, lambda term: {week: signal.value for week, signal in before[term].items()})


def _terms(events: Iterable[Event], calendar: Calendar) -> dict[_Term, dict[int, Signal]]:
    terms: dict[_Term, dict[int, Signal]] = defaultdict(dict)
    for event in events:
        if isinstance(event, Signal) and event.source == SOURCE and not event.stratum:
            week = calendar.parse(event.week) if event.week else calendar.week_of(event.time or 0)
            terms[event.region or UNPLACED, event.name][week] = event
    return terms


def _rescale(terms: dict[_Term, dict[int, Signal]], values_held: Callable[[_Term], dict[int, float]]) -> Rescaling:
    rescaled, unmatched = 0, []
    for (region, name), given in terms.items():
        held = values_held((region, name))
        if not any(value for week, value in held.items() if week not in given):
            continue  # The download replaces every value that has a scale.
        shared = held.keys() & given.keys()
        old, new = fsum(held[week] for week in shared), fsum(given[week].value for week in shared)
        if len(shared) < _LEAST_SHARED_WEEKS:
            unmatched.append(name)
        elif old and new and not isclose(old, new):
            rescaled += 1
            for signal in given.values():
                signal.value = round(signal.value * old / new, 2)
    doubts = [
        f"{SOURCE}: `{name}` shares under {_LEAST_SHARED_WEEKS} weeks with the values held, so its scale is unknown: "
        "download a period that overlaps them"
        for name in unmatched[:1]
    ]
    return Rescaling(rescaled, doubts)


def _held(counts: Counts, region: str, name: str) -> dict[int, float]:
    source = SIGNAL + SOURCE
    weeks = ((week, counts.week(source, week).get(region, {})) for week in counts.activity.get(source, ()))
    return {week: values[name] for week, values in weeks if name in values}
