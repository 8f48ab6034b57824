"""The year of a week that is given by its season and number."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

Season = tuple[int, int]
"""Its first and last year."""

_MIDYEAR = 27
_SUMMER_WEEKS = 4
"""A gap this long in the week numbers is the time between two seasons."""


def first_weeks(pairs: Iterable[tuple[Season, int]]) -> dict[Season, int] | None:
    """The week number at which each season starts, from its weeks in the file's order. None if they do not show it.

    >>> first_weeks([((2021, 2022), number) for number in (51, 52, 1)])
    {(2021, 2022): 51}
    >>> first_weeks([((2021, 2022), number) for number in range(1, 53)])
    """
    numbers: dict[Season, dict[int, None]] = defaultdict(dict)
    for season, number in pairs:
        if season[0] != season[1]:
            numbers[season][number] = None
    own = {season: start for season, its in numbers.items() if (start := _start_by_order(list(its)))}
    if own:  # A season that the file has only the end or the start of begins after those have ended.
        last = max(number for season, start in own.items() for number in numbers[season] if number < start)
        shared: int | None = min(*own.values(), max(_MIDYEAR, last + 1))
    else:
        shared = _start_by_gap({number for its in numbers.values() for number in its})
    if numbers and not shared:
        return None
    return {season: own.get(season) or shared or 1 for season in numbers}


def wraps(numbers: list[int]) -> bool:
    """Whether the numbers run over New Year."""
    return _start_by_order(numbers) is not None


def _start_by_order(numbers: list[int]) -> int | None:
    """If they run up to New Year and on from there, forwards or backwards. A week 53 may have been added anywhere."""
    numbers = [number for number in numbers if number != 53]
    for run in (numbers, numbers[::-1]):
        falls = [old - new for old, new in pairwise(run) if new < old]
        if len(falls) == 1 and falls[0] > _MIDYEAR and run[-1] < run[0]:
            return run[0]
    return None


def _start_by_gap(numbers: set[int]) -> int | None:
    """If they leave out the summer, or all lie on one side of it."""
    if not numbers or min(numbers) >= _MIDYEAR or max(numbers) < _MIDYEAR:
        return _MIDYEAR
    gap, last, start = max(((new - old, old, new) for old, new in pairwise(sorted(numbers))))
    return start if gap > _SUMMER_WEEKS and last < 40 and start >= _MIDYEAR else None
