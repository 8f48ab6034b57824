"""From the series that are high in each week to runs: one for each rise, however many series and regions show it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from weekcast.engine.geography import Geography

ELEVATED_Z = 1.5
"""A series that scores this keeps a run going and an alert standing, though it would start neither."""

_QUIET_WEEKS = 2
"""A run ends after more weeks than this in which its series are not elevated."""
_MOST_PARTS = 3
_EXPLAINED, _LOCAL = 0.65, 0.5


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
class Run:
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
        return range(self.first - _QUIET_WEEKS, self.last + 1)


Related = Callable[[Run, Rise, int], bool]
"""Whether a rise of another signal is part of a run that is going on in the given week."""


def runs(weeks: Mapping[int, list[Rise]], geography: Geography, related: Related, least: float) -> list[Run]:
    """Group each week's rises, in the light of earlier weeks only. No region with fewer than `least` is named."""

    def belongs(run: Run, rise: Rise) -> bool:
        region = run.lead.region
        if rise.signal in run.strongest:
            return region in geography.containing(rise.region)
        return run.last == week and geography.nested(region, rise.region) and related(run, rise, week)

    found: list[Run] = []
    active: list[Run] = []
    for week, rises in sorted(weeks.items()):
        active = [run for run in active if week - run.last <= _QUIET_WEEKS + 1]
        elevated = {rise[:2] for rise in rises} if active else set()
        for run in active:
            if run.lead[:2] in elevated:
                run.last = week
        waiting = sorted(_leads(rises, geography, least), key=lambda rise: (-rise.z, -len(rise.signal), rise))
        while waiting:
            joining = ((run, rise) for rise in waiting for run in active if belongs(run, rise))
            run, rise = next(joining, (Run(week, week, []), waiting[0]))
            if not run.onset:
                found.append(run)
                active.append(run)
            if run.first == week:
                run.onset.append(rise)
            run.last = week
            run.strongest[rise.signal] = max(rise, run.strongest.get(rise.signal, rise), key=lambda one: one.z)
            waiting.remove(rise)
    return found


def rises_near(weeks: Mapping[int, list[Rise]], geography: Geography, region: str, week: int) -> Iterator[Rise]:
    """The week's rises in a region, its parts and its wholes."""
    return (rise for rise in weeks.get(week, ()) if geography.nested(rise.region, region))


def _leads(rises: list[Rise], geography: Geography, least: float) -> set[Rise]:
    """For each signal with an alarm, the smallest regions that account for it."""

    def within(inner: Rise, outer: Rise) -> bool:
        return inner.region != outer.region and outer.region in geography.containing(inner.region)

    def outermost(some: list[Rise]) -> list[Rise]:
        regions = {one.region for one in some}
        return [one for one in some if regions.intersection(geography.containing(one.region)) == {one.region}]

    def narrow(whole: Rise, same: list[Rise]) -> list[Rise]:
        inside = [one for one in same if within(one, whole) and one.observed >= least]
        parts = outermost([one for one in inside if one.alarm])
        parts = parts or sorted(outermost(inside), key=lambda one: -one.excess)[:1]
        # Several parts are named only if they are a small share of the whole. Otherwise the rise is everywhere.
        few = len(parts) <= _MOST_PARTS and sum(part.expected for part in parts) <= _LOCAL * whole.expected
        if parts and (few or len(parts) == 1) and sum(part.excess for part in parts) >= _EXPLAINED * whole.excess:
            return [lead for part in parts for lead in narrow(part, same)]
        return [whole]

    alarmed = {rise.signal for rise in rises if rise.alarm}
    by_signal = defaultdict(list)
    for rise in sorted(rise for rise in rises if rise.signal in alarmed):
        by_signal[rise.signal].append(rise)
    return {
        lead
        for same in by_signal.values()
        for whole in outermost([one for one in same if one.alarm])
        for lead in narrow(whole, same)
    }
