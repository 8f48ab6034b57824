import orjson
import pycountry
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.events import Post
from weekcast.text.places import Locator, region_named

LOCATOR = Locator()
AUSTIN, MILAN = (-97.74, 30.27), (9.19, 45.46)


def locate(**fields):
    return LOCATOR.locate([Post("1", 0, "", **fields)])[0]


@pytest.mark.parametrize(
    ("profile", "region"),
    [
        ("Paris", "FR-IDF"),
        ("Paris, TX", "US-TX"),
        ("austin tx", "US-TX"),
        ("London, Ontario", "CA-ON"),
        ("Perth, WA", "AU-WA"),
        ("Mumbai, IN", "IN-MH"),
        ("Tbilisi, Georgia", "GE-TB"),
        ("Washington, D.C.", "US-DC"),
        ("Springfield, USA", "US"),
        ("Cambridge, New Zealand", "NZ-WKO"),
        ("Nosuchtown, Kenya", "KE"),
        ("Recife - PE", "BR-PE"),
        ("SAO PAULO", "BR-SP"),
        ("München", "DE-BY"),
        ("living my best life in Chicago ✨", "US-IL"),
        ("NYC", "US-NY"),
        ("Москва", "RU-MOW"),
        ("東京都渋谷区", "JP-13"),
        ("القاهرة", "EG-C"),
        ("🇧🇷", "BR"),
        ("ÜT: 40.7128,-74.0060", "US-NY"),
    ],
)
def test_profiles(profile, region):
    assert locate(location=profile) == region


@pytest.mark.parametrize(
    "profile",
    ["", "Earth", "she/her", "hi", "home", "in your dreams", "South America", "Oxford Street", "99.000,999.000"],
)
def test_unknown_stays_unknown(profile):
    assert locate(location=profile) is None


@pytest.mark.parametrize(
    ("place", "region"),
    [
        ("Boulder, CO, US", "US-CO"),
        ("Georgia, USA, US", "US-GA"),
        ("London, Ontario, CA", "CA-ON"),
        ("Cafe Paris, DE", "DE"),
        ("Los Angeles, CA", "US-CA"),
        ("Lyon", "FR-ARA"),
    ],
)
def test_platform_places(place, region):
    assert locate(place=place) == region


def test_the_most_exact_field_wins():
    fields = {"region": "Ward 7", "coordinates": MILAN, "place": "Lyon, France, FR", "location": "Berlin"}
    found = []
    for name in list(fields):
        found.append(locate(**fields))
        del fields[name]
    assert found == ["Ward 7", "IT-25", "FR-ARA", "DE-BE"]


def test_coordinates_at_sea_give_way_to_the_profile():
    assert (locate(coordinates=(0, 0)), locate(coordinates=(0, 0), location="Berlin")) == (None, "DE-BE")


def test_the_platform_decides_the_side_of_a_border():
    on_the_rhine = (7.80, 48.575)
    assert locate(coordinates=on_the_rhine, place="Strasbourg, France, FR") == "FR-GES"
    assert locate(coordinates=on_the_rhine, place="Kehl, Deutschland, DE") == "DE-BW"


TYPED = st.text(st.characters()) | st.lists(st.sampled_from(["Paris", "TX", "in", "new", "york", ", ", " ", "US"])).map(
    "".join
)
POSTS = st.builds(
    Post, st.just("1"), st.just(0), st.just(""), location=TYPED, place=st.none() | TYPED,
    coordinates=st.sampled_from([None, AUSTIN, MILAN, (180, -90)]),
)  # fmt: skip


@given(st.lists(POSTS, max_size=6))
def test_any_post_gets_an_iso_code_or_none_whatever_its_batch(posts):
    regions = LOCATOR.locate(posts)
    assert regions == [Locator().locate([post])[0] for post in posts]
    for region in filter(None, regions):
        assert pycountry.subdivisions.get(code=region) or pycountry.countries.get(alpha_2=region)


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("Kenya's cholera outbreak grows, experts in Geneva say. Kenya has asked for help.", "KE"),
        ("U.S. flu season peaks", "US"),
        ("Surto de dengue em São Paulo preocupa", "BR-SP"),
        ("Measles Cases Rise In West Texas, Officials Say", "US-TX"),
        ("Ebola in the Democratic Republic of the Congo", "CD"),
        ("Cholera in Papua New Guinea", "PG"),
        ("Flu is rising in France, Spain and Italy", None),
        ("Nice day. Reading about turkey and china plates.", None),
    ],
)
def test_prose(text, region):
    assert region_named(text) == region


def test_accuracy_on_real_profiles(shared_data):
    rows = list(map(orjson.loads, (shared_data / "text/country.test.jsonl").read_bytes().splitlines()))
    regions = LOCATOR.locate([Post("1", 0, "", location=row["location"]) for row in rows])
    right = [region[:2] == row["country"] for region, row in zip(regions, rows, strict=True) if region]
    assert sum(right) > 0.82 * len(rows)
    assert sum(right) > 0.905 * len(right)
