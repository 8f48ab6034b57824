"""Regions as hubs name them: a US state by its FIPS code, and any other place by its ISO code or name."""

from weekcast.connectors.tables.regions import FIPS
from weekcast.schemas.regions import normal_region

_NUMBERS = {region: number for number, region in FIPS.items()}


def location_of(region: str) -> str:
    """
    >>> location_of("US-AL"), location_of("BE")
    ('01', 'BE')
    """
    return _NUMBERS.get(region, region)


def region_of(location: str) -> str:
    """A spreadsheet may have dropped the leading zero.

    >>> region_of("01"), region_of("1"), region_of("be")
    ('US-AL', 'US-AL', 'BE')
    """
    return FIPS.get(location.zfill(2)) or normal_region(location)
