"""How regions add up, and which sources speak for a region."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Generic, TypeVar

from weekcast.engine.messages import UNPLACED
from weekcast.schemas.regions import ALL, country_of, normal_region
from weekcast.schemas.sources import PAGEVIEW

_EDITION = re.compile(re.escape(PAGEVIEW) + r"([a-z]{2,3})(-[a-z-]+)?(\.m)?(\.wikipedia|wiki)?")
_EDITION_CODES = {"nb": "no", "fil": "tl", "gsw": "als"}

T = TypeVar("T")


class Geography:
    """ISO 3166 regions, and the groups of the settings."""

    def __init__(self, groups: Mapping[str, Sequence[str]]) -> None:
        self._groups = {normal_region(name): set(map(normal_region, members)) for name, members in groups.items()}
        self.containing = cache(self._containing)

    def _containing(self, region: str) -> tuple[str, ...]:
        """The region, and every region that it adds up to."""
        found = {region, country_of(region) or region}
        while more := {name for name, members in self._groups.items() if members & found} - found:
            found |= more
        return tuple(sorted(found | {ALL}))

    def nested(self, one: str, other: str) -> bool:
        """Whether two regions are the same, or one adds up to the other."""
        return one in self.containing(other) or other in self.containing(one)

    def countries(self, region: str) -> set[str]:
        """The countries that a region, or a group's members, lie in. It is empty if the name does not tell."""
        members = {member for group in self._groups.values() for member in group if region in self.containing(member)}
        return {country for one in {region} | members if one not in self._groups and (country := country_of(one))}

    def signal_regions(self, region: str) -> list[str]:
        """The regions whose signals feed a model of this one by default."""
        if region == ALL:
            return [ALL]
        countries = self.countries(region)
        return sorted({region, UNPLACED} | (countries if len(countries) == 1 else set()))

    def speaks_for(self, source: str, region: str) -> bool:
        """False only for a Wikipedia edition in none of the region's official languages."""
        if not (edition := _EDITION.fullmatch(source)):
            return True
        spoken = {code for country in self.countries(region) for code in languages(country, region != country)}
        return not spoken or edition[1] in spoken


class RegionIndex(Generic[T]):
    """Things by region, to find those that concern a region without going through thousands that do not."""

    def __init__(self, geography: Geography, placed: Iterable[tuple[str, T]] = ()) -> None:
        self._geography = geography
        self._own: dict[str, list[T]] = defaultdict(list)
        self._inside: dict[str, list[T]] = defaultdict(list)
        for region, thing in placed:
            self.add(region, thing)

    def add(self, region: str, thing: T) -> None:
        for whole in self._geography.containing(region):
            (self._own if whole == region else self._inside)[whole].append(thing)

    def inside(self, region: str) -> list[T]:
        """Those of the region's parts."""
        return self._inside.get(region, [])

    def nested(self, region: str) -> list[T]:
        """Those of the region, its parts and its wholes."""
        around = (thing for whole in self._geography.containing(region) for thing in self._own.get(whole, ()))
        return [*around, *self.inside(region)]


@cache
def languages(country: str, regional: bool = False) -> tuple[str, ...]:
    """A country's official languages as Wikipedia codes, the most spoken first.

    >>> languages("BE")
    ('nl', 'fr', 'de')
    """
    from babel.languages import get_official_languages

    codes = (code.partition("_")[0] for code in get_official_languages(country, regional, de_facto=True))
    return tuple(_EDITION_CODES.get(code, code) for code in codes)
