"""Countries by name. Tables, news and flags all use these names."""

from functools import cache

from weekcast.schemas.regions import OTHER_COUNTRY_CODES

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
