"""From the series that are high in each week to runs: one for each rise, however many series and regions show it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from typing import NamedTuple

from weekcast.engine.alerting.episodes import QUIET_WEEKS
from weekcast.engine.geography import Geography, RegionIndex

ELEVATED_Z = 1.5
"""A series that scores this keeps a run going and an alert standing, though it would start neither."""

_MOST_PARTS = 3
_EXPLAINED, _LOCAL = 0.65, 0.5
_REST_SHARE, _REST_GROWTH = 0.2, 0.6


class Rise(NamedTuple):
    """One series that is high in one week."""

    region: str
    signal: str
    observed: float
    expected: float
    z: float
    alarm: bool

    @property
    def excess(self) -> float:
        return self.observed - self.expected


@dataclass
class Surge:
    """Rises that belong together."""

    first: int
    last: int
    onset: list[Rise]
    """Those of the first week, the strongest first."""
    strongest: dict[str, Rise] = field(default_factory=dict)
    """By signal, over all its weeks."""

    @property
    def lead(self) -> Rise:
        return self.onset[0]

    @property
    def weeks(self) -> range:
        """The weeks in which an alert for it may have been raised, given that an early one rests on part of a week."""
        return range(self.first - QUIET_WEEKS, self.last + 1)


Related = Callable[[Surge, Rise, int], bool]
"""Whether a rise of another signal is part of a run that is going on in the given week."""


def runs(weeks: Mapping[int, list[Rise]], geography: Geography, related: Related, least: float) -> list[Surge]:
    """Group each week's rises, in the light of earlier weeks only. No region with fewer than `least` is named."""

    def belongs(run: Surge, rise: Rise) -> bool:
        if rise.signal in run.strongest:
            return run.lead.region in geography.containing(rise.region)
        return run.last == week and related(run, rise, week)

    found: list[Surge] = []
    active: list[Surge] = []
    for week, rises in sorted(weeks.items()):
        active = [run for run in active if week - run.last <= QUIET_WEEKS + 1]
        elevated = {rise[:2] for rise in rises} if active else set()
        for run in active:
            if run.lead[:2] in elevated:
                run.last = week
        waiting = sorted(_leads(rises, geography, least), key=lambda rise: (-rise.z, -len(rise.signal), rise))
        for run, rise in _matches(waiting, active, week, geography, belongs):
            if not run.onset:
                found.append(run)
                active.append(run)
            if run.first == week:
                run.onset.append(rise)
            run.last = week
            run.strongest[rise.signal] = max(rise, run.strongest.get(rise.signal, rise), key=lambda one: one.z)
    return found


def rises_near(weeks: Mapping[int, list[Rise]], geography: Geography) -> Callable[[str, int], list[Rise]]:
    """A function that gives a week's rises in a region, its parts and its wholes."""
    index = cache(lambda week: RegionIndex(geography, ((rise.region, rise) for rise in weeks.get(week, ()))))
    return lambda region, week: index(week).nested(region)


def _matches(
    waiting: list[Rise], active: list[Surge], week: int, geography: Geography, belongs: Callable[[Surge, Rise], bool]
) -> Iterator[tuple[Surge, Rise]]:
    """Each rise in turn: the first that belongs to a run of a nested region, or else the first, with a new run.

    The caller adds the rise to its run before it takes the next. A rise that fits nowhere is tried again only when a
    run near it has grown.
    """
    known = list(active)
    run_numbers = RegionIndex(geography, ((run.lead.region, number) for number, run in enumerate(known)))
    rise_numbers = RegionIndex(geography, ((rise.region, number) for number, rise in enumerate(waiting)))
    to_try, unfit, first = list(range(len(waiting))), set[int](), 0
    while to_try or unfit:
        if to_try:
            rise = waiting[number := heappop(to_try)]
            near = (known[one] for one in sorted(run_numbers.nested(rise.region)))
            if (run := next((run for run in near if belongs(run, rise)), None)) is None:
                unfit.add(number)
                continue
        else:
            first = next(number for number in range(first, len(waiting)) if number in unfit)
            unfit.remove(first)
            run, rise = Surge(week, week, []), waiting[first]
            run_numbers.add(rise.region, len(known))
            known.append(run)
        yield run, rise
        for number in unfit.intersection(rise_numbers.nested(run.lead.region)) if unfit else ():
            unfit.remove(number)
            heappush(to_try, number)


def _leads(rises: list[Rise], geography: Geography, least: float) -> set[Rise]:
    """For each signal with an alarm, the smallest regions that account for it."""

    def outermost(some: list[Rise]) -> list[Rise]:
        regions = {one.region for one in some}
        return [one for one in some if regions.intersection(geography.containing(one.region)) == {one.region}]

    def narrow(whole: Rise, same: RegionIndex[Rise]) -> list[Rise]:
        inside = [one for one in same.inside(whole.region) if one.observed >= least]
        parts = outermost([one for one in inside if one.alarm])
        parts = parts or sorted(outermost(inside), key=lambda one: -one.excess)[:1]
        # Several parts are named only if they are a small share of the whole. Otherwise the rise is everywhere.
        few = len(parts) <= _MOST_PARTS and sum(part.expected for part in parts) <= _LOCAL * whole.expected
        if parts and (few or len(parts) == 1) and _account_for(parts, whole):
            return [lead for part in parts for lead in narrow(part, same)]
        return [whole]

    alarmed = {rise.signal for rise in rises if rise.alarm}
    by_signal = defaultdict(list)
    for rise in sorted(rise for rise in rises if rise.signal in alarmed):
        by_signal[rise.signal].append(rise)
    leads = set()
    for same in by_signal.values():
        index = RegionIndex(geography, ((one.region, one) for one in same))
        leads |= {lead for whole in outermost([one for one in same if one.alarm]) for lead in narrow(whole, index)}
    return leads


def _account_for(parts: list[Rise], whole: Rise) -> bool:
    """They have most of the excess, and the rest of the whole has not clearly risen too."""
    rest = whole.excess - sum(part.excess for part in parts)
    usual = whole.expected - sum(part.expected for part in parts)
    rest_has_risen = rest > max(_REST_SHARE * whole.excess, _REST_GROWTH * usual)
    return rest <= (1 - _EXPLAINED) * whole.excess and not rest_has_risen
