"""Region names and codes as ISO 3166 codes. A column is read as a whole: Georgia beside Texas is a state."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from weekcast.connectors.tables.table import heading_key
from weekcast.schemas.countries import country_codes, country_names
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of, normal_region

_WORLD = ""
_FIPS_AND_POSTAL_CODES = (
    "01AL 02AK 04AZ 05AR 06CA 08CO 09CT 10DE 11DC 12FL 13GA 15HI 16ID 17IL 18IN 19IA 20KS 21KY 22LA 23ME 24MD 25MA "
    "26MI 27MN 28MS 29MO 30MT 31NE 32NV 33NH 34NJ 35NM 36NY 37NC 38ND 39OH 40OK 41OR 42PA 44RI 45SC 46SD 47TN 48TX "
    "49UT 50VT 51VA 53WA 54WV 55WI 56WY 60AS 66GU 69MP 72PR 78VI"
)
FIPS = {pair[:2]: f"US-{pair[2:]}" for pair in _FIPS_AND_POSTAL_CODES.split()}
"""The ISO code of each US state and territory, by FIPS code."""
_US_NAMES = {
    "Dist. of Col.": "US-DC",
    "Amer. Samoa": "US-AS",
    "Virgin Isl.": "US-VI",
    "Virgin Islands": "US-VI",
    "U.S. Virgin Islands": "US-VI",
    "C.N.M.I.": "US-MP",
    "Commonwealth of the Northern Mariana Islands": "US-MP",
    "Commonwealth of Northern Mariana Islands": "US-MP",
}
_ANYWHERE = re.compile(r"((north|south|east|west)(ern)?|central|centre|capital)+")
_FEWEST_SUBDIVISIONS = 3


def iso_regions(names: Iterable[str], *, country: str | None = None, heading: str = "") -> dict[str, str]:
    """Each name's code, or the name itself if it has none. `country` is where they lie, if that is known.

    >>> list(iso_regions(["Georgia", "texas", "New York City"]).values())
    ['US-GA', 'US-TX', 'New York City']
    >>> list(iso_regions(["Georgia", "France"]).values()), list(iso_regions(["06", "US"]).values())
    (['GE', 'FR'], ['US-CA', 'US'])
    """
    regions = {name: normal_region(name) for name in names}
    keys = {name: heading_key(name) for name, region in regions.items() if not (country_of(region) and "-" in region)}
    if not keys:
        return regions
    heading = heading_key(heading)
    numbers = [name for name in keys if name.isdecimal()]
    if numbers and all(name.zfill(2) in FIPS if "fips" in heading else name in FIPS for name in numbers):
        regions |= {name: FIPS[name.zfill(2)] for name in numbers}
        country = "US"
    scope = country or _scope(keys, states=heading in ("state", "statecode"))
    return regions | {name: _codes()[key][scope] for name, key in keys.items() if scope in _codes().get(key, ())}


def region_among(typed: str, regions: Iterable[str]) -> str:
    """The region that someone means by a code or a name, when these are the ones to choose from.

    >>> region_among("georgia", ["US-GA", "US-TX"]), region_among("Texas", ["Ohio", "Texas"])
    ('US-GA', 'Texas')
    """
    name, regions = normal_region(typed), set(regions)
    if name.casefold() in map(str.casefold, regions):
        return name
    countries = set(map(country_of, regions)) - {None}
    return iso_regions([typed], country=countries.pop() if len(countries) == 1 else None)[typed]


def country_or_region(name: str) -> str:
    """The code of the country that has this name or code, or else the name as a region.

    >>> [country_or_region(name) for name in ("Côte d’Ivoire", "uk", "Georgia", "us-ga")]
    ['CI', 'GB', 'GE', 'US-GA']
    """
    region = normal_region(name)
    return region if country_of(region) else _codes().get(heading_key(name), {}).get(_WORLD, region)


def _scope(keys: dict[str, str], states: bool) -> str:
    """The country whose parts explain the most names, or the world if its countries do."""
    matches = Counter(scope for key in set(keys.values()) for scope in _codes().get(key, ()))
    most = max(matches.values(), default=0)
    best = {scope for scope, count in matches.items() if count == most}
    if {_WORLD, "US"} <= best and not states:
        for name, key in keys.items():
            if len(key) > 2 and len(codes := {_codes().get(key, {}).get(scope) for scope in (_WORLD, "US")}) > 1:
                raise WeekcastError(
                    f"the region {name!r} may be {' or '.join(sorted(map(str, codes)))}: write its code"
                )
    if "US" in best and (states or _WORLD not in best):
        return "US"
    enough = max(_FEWEST_SUBDIVISIONS, len(keys) / 2)
    return best.pop() if len(best) == 1 and most >= enough else _WORLD


@cache
def _codes() -> dict[str, dict[str, str]]:
    """For each name, its code among the world's countries and among each country's parts."""
    import pycountry

    codes: dict[str, dict[str, str]] = defaultdict(dict)
    for part in sorted(pycountry.subdivisions, key=lambda part: part.parent_code is None):
        for name in (part.name.partition(" [")[0], part.code[3:]):
            if (key := heading_key(name)).isalpha() and len(key) > 1 and not _ANYWHERE.fullmatch(key):
                codes[key][part.country_code] = part.code
    for name, code in (country_names() | country_codes()).items():
        codes[heading_key(name)][_WORLD] = code
        codes[heading_key(name)].setdefault(code, code)
    for name, code in _US_NAMES.items():
        codes[heading_key(name)]["US"] = code
    return dict(codes)
