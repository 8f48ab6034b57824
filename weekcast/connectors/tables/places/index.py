"""Every name and number that a country or a part of one goes by."""

import gettext
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from weekcast.connectors.tables.cells import heading_key
from weekcast.schemas.countries import country_codes, country_names

WORLD = ""
"""The scope of countries. The scope of a country's parts is its code."""

Index = dict[str, dict[str, str]]
"""For each name's key, its code in each scope."""

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LEADING_NUMBER = re.compile(r"\d{1,3}[\s.-]+(?=[^\W\d]{3})")
_KIND_OF_PART = re.compile(r"s? län$")


@cache
def place_data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("places.toml").read_text(encoding="utf-8"))


def place_key(name: str) -> str:
    """Without the number that some publishers put first.

    >>> place_key("35 São Paulo"), place_key("355030 SAO PAULO")
    ('saopaulo', '355030saopaulo')
    """
    return heading_key(name[match.end() :] if (match := _LEADING_NUMBER.match(name)) else name)


@cache
def own_names() -> Index:
    """Codes, English names, and parts' names in their own language."""
    index: Index = defaultdict(dict)
    for part in _parts():
        for name in (*_spellings(part.name, part.parent_code is None), part.code[3:]):
            _add(index, name, part.code)
    for code, names in place_data()["names"].items():
        for name in names.split("; "):
            _add(index, name, code)
    for name, code in (country_names() | country_codes()).items():
        _add(index, name, code)
    return dict(index)


@cache
def translated_names() -> Index:
    """Names in other languages. They take longer to load, and are asked only for what `own_names` lacks."""
    import pycountry

    index: Index = defaultdict(dict)
    for language in reversed(place_data()["languages"].split()):
        words = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, [language], fallback=True)
        for part in _parts():
            if part.parent_code is None and (name := words.gettext(part.name)) != part.name:
                _add(index, name, part.code)
        for name, code in country_names(language).items() - country_names().items():
            _add(index, name, code)
    return dict(index)


@cache
def numberings(country: str) -> list[dict[int, str]]:
    """The ways in which a country numbers its parts, the usual one first."""
    found = []
    if listed := place_data()["numbers"].get(country):
        pairs = (pair.split(":") for pair in listed.split())
        found.append({int(number): f"{country}-{part}".rstrip("-") for number, part in pairs})
    if country in place_data()["iso_numbers"]["countries"]:
        codes = (part.code for part in _parts() if part.country_code == country)
        found.append({int(code[3:]): code for code in codes if code[3:].isdecimal()})
    return found


@cache
def main_parts() -> dict[str, frozenset[str]]:
    """Each country's parts that lie in no other part."""
    found = defaultdict(set)
    for part in _parts():
        if part.parent_code is None:
            found[part.country_code].add(part.code)
    return {country: frozenset(codes) for country, codes in found.items()}


@cache
def _parts() -> list[Any]:
    """The main ones last, so that their names win."""
    import pycountry

    return sorted(pycountry.subdivisions, key=lambda part: (part.parent_code is None, part.code))


def _spellings(name: str, is_main: bool) -> Iterator[str]:
    """
    >>> list(_spellings("Madrid, Comunidad de", True)), list(_spellings("Catalunya [Cataluña]", True))
    (['Madrid, Comunidad de', 'Comunidad de Madrid', 'Madrid'], ['Catalunya', 'Cataluña'])
    """
    for one in re.split(r" ?[\[\]]", name):
        if one and not re.search(r"[A-Z]{2}-\w+$", one):
            yield one
            if is_main and ", " in one:
                proper, _, kind = one.partition(", ")
                yield from (f"{kind} {proper}", proper)
            if _KIND_OF_PART.search(one):
                yield from (_KIND_OF_PART.sub("", one), one.removesuffix(" län"))


def _add(index: Index, name: str, code: str) -> None:
    keys = {heading_key(name)}
    if not name.isascii():
        keys.add(heading_key(normalize("NFC", name.lower()).translate(_UMLAUTS)))
    for key in (key for key in keys if len(key) > 1 and not key.isdecimal()):
        if "-" in code:
            index[key][code[:2]] = code
        else:
            index[key][WORLD] = code
            index[key].setdefault(code, code)
