"""How regions add up, and which sources speak for a region."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from weekcast.engine.partials import PAGEVIEW, UNPLACED
from weekcast.schemas.regions import ALL, country_of, normal_region

_EDITION = re.compile(re.escape(PAGEVIEW) + r"([a-z]{2,3})(-[a-z-]+)?(\.m)?(\.wikipedia|wiki)?")
_EDITION_CODES = {"nb": "no", "fil": "tl", "gsw": "als"}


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
        edition, countries = _EDITION.fullmatch(source), self.countries(region)
        if not edition or not countries:
            return True
        return any(edition[1] in languages(country, regional=region != country) for country in countries)


@cache
def languages(country: str, regional: bool = False) -> tuple[str, ...]:
    """A country's official languages as Wikipedia codes, the most spoken first.

    >>> languages("BE")
    ('nl', 'fr', 'de')
    """
    from babel.languages import get_official_languages

    codes = (code.partition("_")[0] for code in get_official_languages(country, regional, de_facto=True))
    return tuple(_EDITION_CODES.get(code, code) for code in codes)
