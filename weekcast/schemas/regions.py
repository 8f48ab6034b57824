"""Region names, and how regions add up."""

import re
from functools import lru_cache
from unicodedata import normalize

ALL = "all"
"""The region that sums every other, and the signal that is a source's denominator."""

OTHER_COUNTRY_CODES = {"UK": "GB", "EL": "GR"}
"""Codes that ISO 3166 gives to no country, and that people and the EU's agencies use for these."""

_ISO_CODE = re.compile(r"([A-Z]{2})(-[A-Z0-9]{1,3})?", re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=16_384)
def normal_region(name: str) -> str:
    """ISO 3166 codes in capitals, any other name as written, and no name as `all`.

    >>> [normal_region(name) for name in ("us-ca", "uk", " New York City", "")]
    ['US-CA', 'GB', 'New York City', 'all']
    """
    name = normalize("NFC", name).strip()
    if name.lower() in ("", ALL):
        return ALL
    if not _ISO_CODE.fullmatch(name):
        return name
    country, part = name[:2].upper(), name[2:].upper()
    return OTHER_COUNTRY_CODES.get(country, country) + part


def country_of(region: str) -> str | None:
    """The country of an ISO 3166 code, or None for any other name."""
    match = _ISO_CODE.fullmatch(region)
    return match[1] if match else None
