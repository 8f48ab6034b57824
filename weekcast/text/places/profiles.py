"""Read the place that people type in their profiles, and the place that a platform attaches to a post.

Each name supports every region that has a place of that name, by the log of the place's population. Support adds
up, so `Paris, TX` is in Texas although `Paris` is in France.
"""

from functools import lru_cache
from typing import NamedTuple

from weekcast.text.places.gazetteer import Gazetteer, Match
from weekcast.text.places.spelling import parts_of

_MAX_CHARACTERS = 200
_CODE_LETTERS = 3
_MIN_SUPPORT = 2.5
_COUNTRY_MARGIN = 0.15
_REGION_MARGIN = 0.5
"""A region is clear if it leads the others of its country by this much, which is three times the population."""
_DOUBT_AMONG_WORDS = 2.5
_AMONG_WORDS = 1.7
"""A name among other words loses this much support, and its doubt counts for more."""
_LEAST_SUPPORT = 1.0
"""What even a doubtful name adds, so that `Hope, BC` agrees with itself."""
_LATER_NAME = 0.3
"""Of several unrelated places, people put first the one they live in."""
_WELL_KNOWN = 1.0
"""A later name stands for its largest places only, so `Paris, London` is not two towns in Ontario."""
_SAME_COUNTRY = 1.0


class _Support(NamedTuple):
    """What one name adds to each region."""

    everywhere: dict[str, float]
    well_known: dict[str, float]
    country: str
    nearby: float
    """What it adds to any other region of `country`, where it is best known."""


class ProfileReader:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._choose = lru_cache(maxsize=50_000)(self._weigh)
        self._support = lru_cache(maxsize=20_000)(self._find_support)

    def region_of_profile(self, text: str) -> str | None:
        matches = self._matches(text[:_MAX_CHARACTERS])
        if (
            len(matches) == 1
            and not text.isupper()
            and len(text) <= _CODE_LETTERS
            and self._gazetteer.meaning(matches[0][0]).is_code
        ):
            return None  # "hi" is not Hawaii.
        return self._choose(matches, None) if matches else None

    def region_of_place(self, text: str) -> str | None:
        """A platform's place ends in its country's code, which the rest can only narrow down."""
        name, _, code = text[-_MAX_CHARACTERS:].rpartition(", ")
        if code not in self._gazetteer.popularity:
            return self.region_of_profile(text)
        matches = self._matches(name)
        state = f"US-{code}"
        if "," not in name and len(matches) == 1 and state in self._gazetteer.meaning(matches[0][0]).sizes:
            return self.region_of_profile(text)  # "Los Angeles, CA" is not in Canada.
        return self._choose(matches, code) or code

    def _matches(self, text: str) -> tuple[Match, ...]:
        find = self._gazetteer.find
        return tuple([match for part in parts_of(text) if part for match in find(part, text)])

    def _weigh(self, matches: tuple[Match, ...], country: str | None) -> str | None:
        supports = [support for match in dict.fromkeys(matches) if (support := self._support(match))]
        if not supports:
            return None
        first, *later = supports
        totals = _add_up(first, later) if later else first.everywhere if country else first.well_known
        popularity = self._gazetteer.popularity
        ranked = [
            (total + popularity[region[:2]], region)
            for region, total in totals.items()
            if not country or region[:2] == country
        ]
        ranked.sort(reverse=True)
        return _clear_leader(ranked) if ranked and ranked[0][0] >= _MIN_SUPPORT else None

    def _find_support(self, match: Match) -> _Support | None:
        meaning, stands_alone = match
        _, doubt, sizes = self._gazetteer.meaning(meaning)
        if not sizes:
            return None
        discount = doubt if stands_alone else _DOUBT_AMONG_WORDS * doubt + _AMONG_WORDS
        least = _LEAST_SUPPORT if stands_alone else 0.0
        everywhere = {region: max(size - discount, least) for region, size in sizes.items()}
        likeliest = max(sizes, key=sizes.__getitem__)
        most = everywhere[likeliest]
        well_known = {region: support for region, support in everywhere.items() if support >= most - _WELL_KNOWN}
        return _Support(everywhere, well_known, likeliest[:2], min(_SAME_COUNTRY, most))


def _add_up(first: _Support, later: list[_Support]) -> dict[str, float]:
    totals = dict.fromkeys(first.well_known, 0.0)
    for order, support in enumerate(later, start=1):
        for region in support.well_known:
            totals.setdefault(region, 0.0 if region in first.everywhere else -_LATER_NAME * order)
    totals |= {region: 0.0 for region in first.everywhere if region[:2] in totals}
    for support in (first, *later):
        regions = support.everywhere if support is first else support.well_known
        for region in totals:
            country = region[:2]
            totals[region] += (
                regions.get(region) or regions.get(country) or (country == support.country) * support.nearby
            )
    return totals


def _clear_leader(ranked: list[tuple[float, str]]) -> str | None:
    most, region = ranked[0]
    country = region[:2]
    for total, other in ranked[1:]:
        if most - total >= _REGION_MARGIN:
            break
        if other[:2] != country:
            if most - total < _COUNTRY_MARGIN:
                return None
        elif other != country:
            region = country
    return region
