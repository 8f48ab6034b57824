"""Read the place that people type in their profiles, and the place that a platform attaches to a post.

Each name supports every region that has a place of that name, by the log of the place's population. Support adds
up, so `Paris, TX` is in Texas although `Paris` is in France.
"""

from functools import lru_cache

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
"""What a name adds to the other regions of the country where it is best known."""


class ProfileReader:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        self._choose = lru_cache(maxsize=50_000)(self._weigh)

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
        popularity = self._gazetteer.popularity
        totals = {
            region: total + popularity[region[:2]]
            for region, total in (supports[0] if len(supports) == 1 else _add_up(supports)).items()
            if country is None or region.startswith(country)
        }
        if not totals:
            return None
        best, *others = sorted(totals, key=totals.__getitem__, reverse=True)
        if totals[best] < _MIN_SUPPORT:
            return None
        region = best
        for other in others:
            lead = totals[best] - totals[other]
            if lead >= _REGION_MARGIN:
                break
            if other[:2] != best[:2]:
                if lead < _COUNTRY_MARGIN:
                    return None
            elif other != best[:2]:
                region = best[:2]
        return region

    def _support(self, match: Match) -> dict[str, float]:
        meaning, stands_alone = match
        _, doubt, sizes = self._gazetteer.meaning(meaning)
        discount = doubt if stands_alone else _DOUBT_AMONG_WORDS * doubt + _AMONG_WORDS
        least = _LEAST_SUPPORT if stands_alone else 0.0
        return {region: max(size - discount, least) for region, size in sizes.items()}


def _add_up(supports: list[dict[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = {}
    for order, support in enumerate(supports):
        for region in support:
            totals.setdefault(region, -_LATER_NAME * order)
    for order, support in enumerate(supports):
        likeliest = max(support, key=support.__getitem__)
        most = support[likeliest]
        for region in totals:
            country = region[:2]
            added = max(support.get(region, 0.0), support.get(country, 0.0))
            if order and added < most - _WELL_KNOWN:
                added = 0.0
            totals[region] += max(added, min(_SAME_COUNTRY, most) if likeliest.startswith(country) else 0.0)
    return totals
