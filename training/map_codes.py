"""Give Natural Earth's subdivisions their present ISO 3166-2 codes. `map_shapes.py` uses this.

Natural Earth's own codes are of several vintages, and some countries have since given the same codes to other
regions. So names decide, and a code is trusted only where it agrees with the names elsewhere in its country.
"""

import difflib
import gettext
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pycountry
from shapely import Geometry

_ENGLISH = gettext.translation("iso3166-2", pycountry.LOCALES_DIR, ["en"])
_GENERIC = re.compile(
    r"\b(province|region|voivodeship|county|district|oblast|governorate|state|kraj|lan|sheng|shi|of|the)\b"
)
_LEAST_AGREEMENT = 0.8
_LEAST_LIKENESS = 0.85


@dataclass
class Unit:
    """One of Natural Earth's subdivisions."""

    shape: Geometry
    code: str
    names: list[str]
    wholes: list[str]
    """Names and codes of the larger regions that it lies in."""


def coded_levels(country: str, units: Sequence[Unit]) -> list[list[str | None]]:
    """Each unit's code, and in a country with two levels also the code of the region above it. None if unknown."""
    parts = list(pycountry.subdivisions.get(country_code=country) or ())
    parents = {part.code: part.parent_code for part in parts}
    wholes = [part for part in parts if part.code in parents.values()]
    upper, lower = [part for part in parts if not part.parent_code], [part for part in parts if part not in wholes]
    if abs(len(units) - len(upper)) <= abs(len(units) - len(lower)):  # Natural Earth has the upper level alone.
        return [_own_codes(upper, units)]
    own = _own_codes(lower, units)

    def top(code: str) -> str:
        return top(parents[code]) if parents[code] else code

    above = []
    for unit, code in zip(units, own, strict=True):
        named = code or _named(wholes, unit.wholes + unit.names) or next(filter(parents.get, [unit.code]), None)
        above.append(named and top(named))
    # A unit that was renamed or merged lies in the same region as the others that Natural Earth groups it with.
    votes = Counter((*unit.wholes, code) for unit, code in zip(units, above, strict=True) if code and unit.wholes[0])
    for at, unit in enumerate(units):
        fitting = {key[-1] for key in votes if list(key[:-1]) == unit.wholes}
        above[at] = above[at] or (fitting.pop() if len(fitting) == 1 else None)
    return [above, own]


def _own_codes(parts: list, units: Sequence[Unit]) -> list[str | None]:
    codes = {part.code for part in parts}
    # Of two regions with one name, such as a capital and the province around it, the unit's code tells which it is.
    found = [
        _named([part for part in parts if part.code == unit.code], unit.names) or _named(parts, unit.names)
        for unit in units
    ]
    agreeing = [unit.code == code for unit, code in zip(units, found, strict=True) if code and unit.code in codes]
    if sum(agreeing) >= _LEAST_AGREEMENT * len(agreeing):
        found = [unit.code if unit.code in codes else code for unit, code in zip(units, found, strict=True)]
    # Two different regions that a name leads to one code cannot both be right, and no shape beats a wrong one.
    claims = Counter(code for code, _ in {(code, unit.code) for unit, code in zip(units, found, strict=True)})
    return [code if claims[code] == 1 or code == unit.code else None for unit, code in zip(units, found, strict=True)]


def _named(parts: Iterable, names: Iterable[str]) -> str | None:
    """The code of the one part that has one of these names, or nearly so."""
    known: dict[str, set[str]] = {}
    for part in parts:
        for name in (part.code, *re.split(r"[\[\],/]", f"{part.name},{_ENGLISH.gettext(part.name)}")):
            known.setdefault(_key(name), set()).add(part.code)
    keys = [key for key in map(_key, names) if key]
    for cutoff in (1, _LEAST_LIKENESS):
        for key in keys:
            close = {code for one in difflib.get_close_matches(key, known, cutoff=cutoff) for code in known[one]}
            if len(close) == 1:
                return close.pop()
    return None


def _key(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.lower().replace("ł", "l"))
    return "".join(filter(str.isalnum, _GENERIC.sub("", plain)))
