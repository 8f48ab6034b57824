"""Countries by name, and the names of regions. Tables, news, flags and messages all use these."""

import gettext
from functools import cache, lru_cache

from weekcast.schemas.regions import OTHER_COUNTRY_CODES, country_of

_OTHER_NAMES = {
    "Democratic Republic of the Congo": "CD",
    "Democratic Republic of Congo": "CD",
    "Zaire": "CD",
    "Great Britain": "GB",
    "Turkey": "TR",
}


@cache
def country_names(language: str = "en") -> dict[str, str]:
    """The ISO 3166 code for each name of a country, in English and in `language`.

    >>> country_names()["Russia"], country_names("de")["Deutschland"]
    ('RU', 'DE')
    """
    import pycountry
    from babel import Locale, localedata

    names = dict(_OTHER_NAMES)
    locales = [Locale.parse(code) for code in ("en", language) if localedata.exists(code)]
    for country in pycountry.countries:
        known = [locale.territories.get(country.alpha_2) for locale in locales]
        known += [getattr(country, field, None) for field in ("name", "common_name", "official_name")]
        names |= dict.fromkeys(filter(None, known), country.alpha_2)
    return names


@cache
def country_codes() -> dict[str, str]:
    """The two-letter ISO 3166 code for each code of a country, such as `GBR` or `UK`."""
    import pycountry

    codes = {code: one.alpha_2 for one in pycountry.countries for code in (one.alpha_2, one.alpha_3)}
    return codes | OTHER_COUNTRY_CODES


@lru_cache(maxsize=16_384)
def place_name(region: str, language: str = "en") -> str:
    """A region that is no ISO 3166 code is its own name.

    >>> place_name("BO"), place_name("DE-BY"), place_name("DE-BY", "de"), place_name("Region 3")
    ('Bolivia', 'Bavaria', 'Bayern', 'Region 3')
    """
    import pycountry
    from babel import Locale

    if country_of(region) == region:
        return str(Locale.parse(language).territories.get(region, region))
    part = country_of(region) and pycountry.subdivisions.get(code=region)
    return _subdivision_names(language).gettext(part.name).partition(" [")[0] if part else region


def name_and_code(region: str) -> str:
    """For a message. The code tells places of one name apart, and is what flags take.

    >>> name_and_code("US-GA"), name_and_code("Region 3")
    ('Georgia (US-GA)', 'Region 3')
    """
    return region if (name := place_name(region)) == region else f"{name} ({region})"


@cache
def _subdivision_names(language: str) -> gettext.NullTranslations:
    import pycountry

    return gettext.translation("iso3166-2", pycountry.LOCALES_DIR, [language], fallback=True)
