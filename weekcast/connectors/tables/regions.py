"""Region names and numbers as ISO 3166 codes. A column is read as a whole: Georgia beside Texas is a state."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from weekcast.connectors.tables.places.index import (
    WORLD,
    main_parts,
    numberings,
    own_names,
    place_data,
    place_key,
    translated_names,
)
from weekcast.connectors.tables.vocabulary import entries, heading_kind, is_label, is_total, words
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of, normal_region

FIPS = {f"{number:02}": code for number, code in numberings("US")[0].items()}
"""The ISO code of each US state and territory, by FIPS code."""

_NUMBER = re.compile(r"(\d{1,3})(?:\.0+)?")
_FEWEST_PARTS = 3
_FEWEST_NUMBERS = 10
_NEARLY_ALL = 0.8
_BY_CHANCE = 0.1

Meanings = dict[str, dict[str, str]]
"""For each name, its code in each scope."""


class UnclearPlaces(WeekcastError):
    """A column's names or numbers could be those of more than one country."""


@dataclass(frozen=True)
class Clues:
    """What is known of a column of places, beside its cells."""

    heading: str = ""
    country: str | None = None
    """Where they lie."""
    asked: str | None = None
    """The region that the user asked for, which settles only what the cells leave open."""


def iso_codes(names: Collection[str], clues: Clues) -> dict[str, str]:
    """The code of each name that has one.

    >>> iso_codes(["Georgia", "texas", "New York City"], Clues())
    {'Georgia': 'US-GA', 'texas': 'US-TX'}
    >>> iso_codes(["Georgia", "Deutschland"], Clues()), iso_codes(["6", "US"], Clues())
    ({'Georgia': 'GE', 'Deutschland': 'DE'}, {'US': 'US', '6': 'US-CA'})
    """
    found = {name: code for name in names if "-" in name and country_of(code := normal_region(name))}
    if heading_kind(clues.heading) == "town":
        return found
    numbers = {name: int(match[1]) for name in names if (match := _NUMBER.fullmatch(name))}
    meanings = {name: _meanings(name) for name in names if name not in found and name not in numbers}
    hinted = place_data()["heading_countries"]
    country = clues.country or next((hinted[word] for word in words(clues.heading) if word in hinted), None)
    if meanings:
        scope = WORLD if heading_kind(clues.heading) == "country" and not country else country
        found |= _in_scope(meanings, _scope(meanings, clues) if scope is None else scope)
    if numbers:
        countries = {code[:2] for code in found.values()}
        found |= _numbered(numbers, country or (countries.pop() if len(countries) == 1 else None), clues)
    is_mostly_known = len(found) >= _NEARLY_ALL * len(names) and (len(found) >= _FEWEST_PARTS or bool(country))
    return found if heading_kind(clues.heading) != "district" or is_mostly_known else {}


def region_among(typed: str, regions: Iterable[str]) -> str:
    """The region that someone means by a code or a name, when these are the ones to choose from.

    >>> region_among("georgia", ["US-GA", "US-TX"]), region_among("Texas", ["Ohio", "Texas"])
    ('US-GA', 'Texas')
    """
    name, regions = normal_region(typed), set(regions)
    if name.casefold() in map(str.casefold, regions) or (country_of(name) and not regions):
        return name
    countries = set(map(country_of, regions)) - {None}
    try:
        return iso_codes([name], Clues(country=countries.pop() if len(countries) == 1 else None)).get(name, name)
    except UnclearPlaces as error:
        if among := regions.intersection(_meanings(name).values()):
            return min(among)
        if name.isdecimal():
            return name
        raise WeekcastError(f"{str(error).partition(': ')[0]}: write its code") from None


def country_or_region(name: str) -> str:
    """The code of the country that has this name or code, or else the name as a region.

    >>> [country_or_region(name) for name in ("Côte d’Ivoire", "uk", "Georgia", "us-ga", "Brasil")]
    ['CI', 'GB', 'GE', 'US-GA', 'BR']
    """
    region = normal_region(name)
    return region if country_of(region) else _meanings(name).get(WORLD, region)


def is_of_parts(heading: str) -> bool:
    """Whether a column with this heading holds parts of countries, and never countries."""
    return not entries("words", "parts").keys().isdisjoint(words(heading))


def is_whole(name: str) -> bool:
    """Whether it is a word for a total, and not the name of a place."""
    return is_total(name) or is_label(name, "national", "world", "continent")


def is_place(name: str) -> bool:
    """Whether a country, or a part of any country, has this name."""
    return bool(_meanings(name))


def _meanings(name: str) -> dict[str, str]:
    key = place_key(name)
    own = own_names().get(key, {})
    if own or not key.isalpha() or (len(key) < 4 and key.isascii()):
        return own
    shorter = (key.removeprefix(place_key(prefix)) for prefix in place_data()["prefixes"].split("; "))
    parts = next((own_names()[rest] for rest in shorter if len(rest) > 3 and rest in own_names()), {})
    return translated_names().get(key) or {scope: code for scope, code in parts.items() if "-" in code}


def _in_scope(meanings: Meanings, scope: str) -> dict[str, str]:
    """A word such as `North`, or a small part's name, is taken for an ISO region only among many that are."""
    found = {name: codes[scope] for name, codes in meanings.items() if scope in codes}
    if len(found) < max(_FEWEST_PARTS, _NEARLY_ALL * len(meanings)):
        found = {name: code for name, code in found.items() if not is_label(name, "compass")}
    if 2 * len(found) < len(meanings):
        found = {name: code for name, code in found.items() if "-" not in code or code in main_parts()[scope]}
    if len(found) < _BY_CHANCE * len(meanings):  # Some towns are named as states are.
        found = {name: code for name, code in found.items() if "-" not in code}
    # Among countries, England and its neighbours often stand for themselves.
    nations = {name: codes["GB"] for name, codes in meanings.items() if codes.get("GB") in main_parts()["GB"]}
    countries = {name: codes[WORLD] for name, codes in meanings.items() if WORLD in codes}
    return {name: code for name, code in (nations | countries).items() if len(name) > 3} | found


def _scope(meanings: Meanings, clues: Clues) -> str:
    """The country whose parts explain the most names, or the world if its countries do."""
    voters = {name: codes for name, codes in meanings.items() if not is_label(name, "compass")}
    votes = Counter(scope for codes in voters.values() for scope in codes)
    most = max(votes.values(), default=0)
    best = {scope for scope, count in votes.items() if count == most}
    asked = country_of(clues.asked or "")
    if asked in best and clues.asked != asked and any(codes.get(asked) != asked for codes in voters.values()):
        return asked
    if is_of_parts(clues.heading) and len(best) > 1:
        best.discard(WORLD)
    if WORLD in best:
        _check_countries(voters, best, clues)
        return WORLD
    if "US" in best and (len(best) == 1 or "state" in words(clues.heading) or "BR" not in best):
        return "US"
    if most == len(voters) and len(usual := best.intersection(place_data()["abbreviated"])) > 1:
        raise UnclearPlaces(f"these may be parts of {' or '.join(sorted(usual))}: give --country, such as {min(usual)}")
    if most >= max(_FEWEST_PARTS, sum(map(bool, voters.values())) / 2) and len(best) == 1:
        return best.pop()
    # A few names show their country only if all of them are, in full, main parts of that country and of no other.
    whole = [scope for scope in best if all(_is_main(name, codes.get(scope)) for name, codes in voters.items())]
    if len(whole) == 1 or asked in best:
        return whole[0] if len(whole) == 1 else str(asked)
    if code := next((name for name, codes in voters.items() if len(name) == 2 and WORLD in codes), None):
        raise UnclearPlaces(
            f"the region {code!r} stands among names that are no countries: "
            f'give --country, or --map "country={clues.heading}" for countries'
        )
    return WORLD


def _is_main(name: str, code: str | None) -> bool:
    is_spelled_out = len(name) > 3 or not name.isascii()
    return bool(code and ("-" not in code or (is_spelled_out and code in main_parts()[code[:2]])))


def _check_countries(voters: Meanings, best: set[str], clues: Clues) -> None:
    """Refuse names that are countries and, just as well, the parts of one. One code in capitals is a country."""
    for rival in (country for country in place_data()["abbreviated"] if country in best):
        for name, codes in voters.items():
            if WORLD not in codes or codes.get(rival, codes[WORLD]) == codes[WORLD]:
                continue
            is_settled = len(voters) == 1 and (codes[WORLD] == clues.asked or (len(name) == 2 and name.isupper()))
            if not is_settled and (len(name) == 2 or rival == "US"):
                raise UnclearPlaces(
                    f"the region {name!r} may be {codes[WORLD]} or {codes[rival]}: "
                    f'give --country {rival}, or --map "country={clues.heading}" for countries'
                )


def _numbered(numbers: dict[str, int], country: str | None, clues: Clues) -> dict[str, str]:
    """Many countries number their parts, so numbers alone show a country only if they are most of its own."""
    distinct = set(numbers.values())
    countries = [country] if country else [country_of(clues.asked or "") or "", *place_data()["numbers"]]
    skipped = heading_kind(clues.heading) == "district"
    fitting = [way for one in countries for way in numberings(one)[skipped:] if distinct <= way.keys()]
    if country or (fitting and clues.asked in fitting[0].values()):
        return {name: fitting[0][number] for name, number in numbers.items()} if fitting else {}
    is_count = max(distinct) - min(distinct) < len(distinct)
    shown = {min(way.values()): way for way in fitting if len(distinct) >= max(_FEWEST_NUMBERS, 0.7 * len(way))}
    if len(shown) == 1 and not is_count:
        return {name: next(iter(shown.values()))[number] for name, number in numbers.items()}
    if any(len(name) > 1 for name in numbers) and distinct <= numberings("US")[0].keys():
        examples = " or ".join(dict.fromkeys(min(way.values())[:2] for way in fitting))
        raise UnclearPlaces(f"region numbers do not show their country: give --country, such as {examples}")
    return {}
