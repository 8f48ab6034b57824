"""Signs that a file of official figures is not what it should be."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import isclose
from statistics import median

from weekcast.connectors.importing.changes import SeriesChanges
from weekcast.models.leaps import Steps
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import series_name

_RESCALED = 2.0
_LEAST_SHARED_WEEKS = 4
_LEAST_TOTALS = 20
_WEEKS_PER_RESET = 20
_MOST_WITHDRAWN = 8


def doubts(found: SeriesChanges, settings: Settings) -> Iterator[str]:
    """Each in words. Only what the file would change is doubted, so what was accepted once is not raised again."""
    calendar, name = settings.calendar, series_name(found.series)
    changed = {calendar.parse(change.week) for change in found.changes if not change.unfinished} & found.given.keys()
    redefined = [calendar.parse(label) for label in settings.target(*found.series).definition_changes]
    if changed and (_are_sums_of_held(found) or _look_like_totals({week: found.given[week] for week in changed})):
        yield f"{name}: the figures look like cumulative counts; weekcast needs each week's own"
    elif (ratio := _scale(found)) and not 1 / _RESCALED < ratio < _RESCALED:
        yield f"{name}: a jump in scale: the figures are about {ratio:.3g} times those held for the same weeks"
    elif jump := _jump(found, changed, redefined, _unfinished(found, calendar)):
        (first, old), (second, new) = jump
        yield (
            f"{name}: a jump in scale: from {old:g} in {calendar.label(first)} to {new:g} in {calendar.label(second)}, "
            "far beyond any earlier step"
        )
    if (withdrawn := len(found.missing & found.held.keys())) > _MOST_WITHDRAWN:
        yield f"{name}: the file says that {withdrawn} weeks that have a figure have none"
    if found.is_whole and max(found.given.keys() | found.missing) < max(found.held) and not found.is_earlier_issue:
        yield (
            f"{name}: the file stops at {calendar.label(max(found.given))}, before the newest figure held, "
            f"{calendar.label(max(found.held))}: it may be cut short, or an older file"
        )


def _unfinished(found: SeriesChanges, calendar: Calendar) -> set[int]:
    """The weeks whose newest figure was issued before they ended, and so may be far too low, as in a line list."""
    issued = {calendar.parse(change.week): change.issued for change in found.changes}
    return {week for week, time in issued.items() if time is not None and time < calendar.end(week)}


def _scale(found: SeriesChanges) -> float | None:
    ratios = [value / found.held[week] for week, value in found.given.items() if value and found.held.get(week)]
    return median(ratios) if found.changes and len(ratios) >= _LEAST_SHARED_WEEKS else None


def _jump(
    found: SeriesChanges, changed: set[int], redefined: list[int], unfinished: set[int]
) -> tuple[tuple[int, float], tuple[int, float]] | None:
    """The first two neighbours, one of them changed, that lie further apart than any two held ones do."""
    if not (steps := Steps(found.held.values())).has_history:
        return None
    for old, new in pairwise(sorted((found.held | found.given).items())):
        is_comparable = not any(old[0] < week <= new[0] for week in redefined)
        is_comparable &= new[0] not in unfinished or new[1] > old[1]
        if is_comparable and not changed.isdisjoint((old[0], new[0])) and steps.is_leap(old[1], new[1]):
            return old, new
    return None


def _are_sums_of_held(found: SeriesChanges) -> bool:
    """From week to week, most of the file's figures grow by the figure that is held."""
    given, held = found.given, found.held
    weeks = [week for week in given if week - 1 in given and held.get(week)]
    sums = sum(
        given[week] != held[week] and isclose(given[week] - given[week - 1], held[week], rel_tol=0.05) for week in weeks
    )
    return sums >= _LEAST_SHARED_WEEKS and 2 * sums > len(weeks)


def _look_like_totals(figures: Mapping[int, float]) -> bool:
    """They rise in most weeks, and fall only to start again, as at New Year."""
    steps = list(pairwise(value for _, value in sorted(figures.items())))
    falls = [(old, new) for old, new in steps if new < old]
    only_resets = len(falls) <= 1 + len(steps) / _WEEKS_PER_RESET and all(new < old / 4 for old, new in falls)
    return len(figures) >= _LEAST_TOTALS and only_resets and 2 * sum(new > old for old, new in steps) > len(steps)
