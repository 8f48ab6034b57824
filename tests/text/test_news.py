import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weekcast.schemas.events import News
from weekcast.text.news.copies import sketches
from weekcast.text.reader import Reader, article_text

WRITTEN = tomllib.loads(Path(__file__).with_name("headlines.toml").read_text("utf-8"))
JANUARY_2024 = 1.7043e9
READER = Reader()


def story(text, time=JANUARY_2024):
    return READER.read_news([News("1", time, text)]).stories[0]


@pytest.mark.parametrize(
    ("text", "disease", "country", "cases", "deaths"), WRITTEN["reports"], ids=lambda one: str(one)[:30]
)
def test_a_report_gives_its_disease_country_cases_and_deaths(text, disease, country, cases, deaths):
    told = story(text)
    assert (told.disease, told.place[:2], told.happening) == (disease, country, True)
    assert (told.cases, told.deaths) == tuple(None if number < 0 else number for number in (cases, deaths))


@pytest.mark.parametrize("text", WRITTEN["others"], ids=lambda text: text[:30])
def test_anniversaries_drills_research_bands_risks_and_denials_report_nothing(text):
    assert not story(text).happening


@pytest.mark.parametrize(
    ("written", "number"),
    [("11 735", 11_735), ("1,20,000", 120_000), ("sixty-six", 66), ("1.2 million", 1_200_000), ("2014", 2014)],
)
def test_numbers_are_read_as_they_are_written(written, number):
    assert story(f"On 5 May, Peru had {written} cases of cholera (45% in children aged 5).").cases == number


def test_a_worldwide_total_is_not_the_countrys():
    told = story("Austria confirms one MERS case. Globally there have been 1,800 confirmed cases and 640 deaths.")
    assert (told.cases, told.deaths, told.local) == (1800, 640, (1, None))


@pytest.mark.parametrize(
    "total",
    [
        "To date, WHO has been informed of a global total of 340 confirmed cases, including 18 deaths.",
        "To date, a total of 340 confirmed cases including 18 deaths have been reported to WHO.",
        "So far 340 cases and 18 deaths have been reported from 13 countries.",
        "Two West African countries have had a total of 340 cases and 18 deaths.",
        "Saudi Arabia has had a total of 340 cases and 18 deaths.",
    ],
)
def test_a_total_of_other_countries_is_not_the_countrys(total):
    assert story(f"Austria confirms two MERS cases. One is a man of 60 in Vienna, Austria. {total}").local == (2, None)


def test_a_countrys_own_report_to_who_is_its_total():
    assert story("Cholera in Ghana. To date, a total of 340 cases have been reported to WHO.").local == (340, None)


@pytest.mark.parametrize(
    ("year", "disease"), [(1999, "respiratory infection"), (2003, "sars"), (2013, "mers"), (2021, "covid-19")]
)
def test_a_coronavirus_is_the_one_of_its_time(year, disease):
    assert story("Two coronavirus cases in Canada", (year - 1969.5) * 31_557_600).disease == disease


def test_a_name_that_only_its_headline_shows_to_be_a_disease_is_a_mention():
    reading = READER.read_news([News("1", JANUARY_2024, "Rwanda confirms Marburg")])
    assert [(one.concept, one.start) for one in reading.findings[0].mentions] == [("marburg virus disease", 16)]


_PIECES = [piece for text, *_ in WRITTEN["reports"] for piece in text.split(" ")]
_TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=30).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(_TEXTS, min_size=1, max_size=4))
def test_any_article_is_read_alike_alone_and_in_a_batch(texts):
    articles = [News(str(i), JANUARY_2024, text) for i, text in enumerate(texts)]
    reading = READER.read_news(articles)
    assert reading.stories == [story(text) for text in texts]
    assert sketches(texts) == [sketches([text])[0] for text in texts]
    for i, finding in reading.findings.items():
        assert all(0 <= one.start < one.end <= len(article_text(articles[i])) for one in finding.mentions)


def test_numbers_deep_in_an_article_are_background():
    text = "Uganda confirms 2 Ebola cases. " + "Teams are tracing contacts. " * 80 + "That wave had 164 cases."
    assert story(text).cases == 2


@pytest.mark.parametrize(
    ("text", "country"),
    [
        ("Ebola outbreak in Equateur Province, Democratic Republic of the Congo: 12 cases.", "CD"),
        ("Cholera in Georgia: 12 cases.", "GE"),
        ("Ebola cases fell in Beni, and Beni is calm. There were 16 new cases in Butembo.", "CD"),
        ("Yellow fever in Beni, Bolivia: 3 cases.", "BO"),
    ],
)
def test_a_name_that_two_countries_have_goes_by_the_other_places(text, country):
    assert story(text).place[:2] == country


def test_cases_of_an_unknown_disease_are_not_given_to_one_in_the_background():
    opening, filler = "Ethiopia reported six cases of blue worm. ", "Teams are treating the ponds. "
    assert not story(opening + filler * 110 + "COVID-19 has slowed their work.").happening
