import re

import pycountry
import pytest

from tests.seasons import MARKUP
from weekcast.web.maps.drawing import Area, draw_map
from weekcast.web.maps.sheets import all_sheets


def drawn(*regions):
    return draw_map("Map", {region: Area(region, "level-low", MARKUP, f"?region={region}") for region in regions})


@pytest.mark.parametrize("country", ["AU", "BR", "CA", "CZ", "DE", "ES", "GB", "IT", "JP", "MX", "PL"])
def test_every_first_level_region_has_a_shape(country):
    parts = {part.code for part in pycountry.subdivisions.get(country_code=country) if not part.parent_code}
    assert parts == all_sheets()[f"{country}/1"].shapes.keys()


@pytest.mark.parametrize(
    ("sheet", "north_west", "south_east"),
    [("US/1", "US-WA", "US-FL"), ("DE/1", "DE-HH", "DE-BY"), ("FR/2", "FR-29", "FR-13"), ("Europe", "IE", "GR")],
)
def test_regions_lie_where_they_should(sheet, north_west, south_east):
    one, other = (all_sheets()[sheet].shapes[code] for code in (north_west, south_east))
    assert one.right < other.right and one.bottom < other.top


def test_each_region_is_drawn_once_as_a_shape_or_a_tile():
    picture = drawn("US-TX", "US-DC", "FR", "MT", "DE-BY", MARKUP)
    assert sorted(re.findall(r"<path [^>]*><title>([\w-]+)", picture)) == ["FR", "MT", "US-DC", "US-TX"]
    assert sorted(re.findall(r"<circle [^>]*><title>([\w-]+)", picture)) == ["MT", "US-DC"]
    assert picture.count("<li") == 2 and "<img" not in picture
