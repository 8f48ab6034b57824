"""The limit on made-up regions, which bounds a week's counts when a producer puts anything at all in `region`."""

from collections.abc import Collection
from functools import cache

from weekcast.engine.messages import UNPLACED
from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings import Settings


class RegionLimit:
    """It holds for each source and week by itself, and never keeps out an ISO 3166 code or a region of the settings."""

    def __init__(self, settings: Settings) -> None:
        text = settings.text
        named = [target.region for target in settings.targets if target.region]
        named += [region for group, members in settings.groups.items() for region in (group, *members)]
        named += [*text.feed_regions.values(), *text.language_regions.values()]
        self._named = {UNPLACED, *map(normal_region, named)}

    def is_made_up(self, region: str) -> bool:
        return region not in self._named and region not in _iso_codes()

    def check(self, region: str, in_use: Collection[str]) -> None:
        """`in_use` are the regions that the week has counts for."""
        if len(in_use) >= limits.REGIONS and region not in in_use and self.is_made_up(region):
            raise BadValue(f"over the limit of {limits.REGIONS:,} regions in one week")


@cache
def _iso_codes() -> frozenset[str]:
    import pycountry

    return frozenset([*(one.alpha_2 for one in pycountry.countries), *(one.code for one in pycountry.subdivisions)])
