from pathlib import Path

import pytest

from weekcast.connectors.readers import load_reader
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import News, Post
from weekcast.schemas.settings import parse_settings
from weekcast.text.reader import article_text


def reader(settings=""):
    return load_reader(parse_settings(settings, Path("weekcast.toml")))


def post(text, **fields):
    return Post("1", 0, text, **fields)


def test_a_batch_gets_languages_regions_and_findings():
    reading = reader().read_posts([post("good morning", location="Leeds"), post("tengo fiebre y tos desde ayer")])
    assert (reading.langs, reading.regions, list(reading.findings)) == (["en", "es"], ["GB-ENG", None], [1])


def test_an_empty_batch():
    assert reader().read_posts([]).langs == reader().read_news([]).langs == []


def test_defaults_place_only_what_nothing_else_does():
    settings = '[text]\nfeed_regions = {paris = "fr-idf"}\nlanguage_regions = {FR = "FR"}'
    french = "je suis malade depuis hier"
    posts = [
        post(french, location="Montréal", feed="paris"),
        post(french, feed="paris"),
        post(french),
        post("hello you"),
    ]
    assert reader(settings).read_posts(posts).regions == ["CA-QC", "FR-IDF", "FR", None]


def test_a_default_for_something_that_is_no_language_code_is_refused():
    with pytest.raises(WeekcastError, match="'French' is not a language code"):
        reader('[text]\nlanguage_regions = {French = "FR"}')


def test_places_in_a_post_are_used_only_on_request():
    posts = [post("everyone in Chicago is coughing"), post("missing Chicago", location="Berlin")]
    assert reader().read_posts(posts).regions == [None, "DE-BE"]
    assert reader("[text]\nplaces_in_text = true").read_posts(posts).regions == ["US-IL", "DE-BE"]


def test_news_is_placed_by_its_text_and_offsets_index_title_and_text():
    article = News("1", 0, "Cholera has reached the capital.", title="Outbreak in Haiti")
    reading = reader().read_news(
        [article, News("2", 0, "Flu in Peru", region="CL"), News("3", 0, "Japanese encephalitis")]
    )
    assert reading.regions == ["HT", "CL", None]
    assert "Cholera" in [article_text(article)[m.start : m.end] for m in reading.findings[0].mentions]


@pytest.mark.parametrize(
    "start",
    ["", "🤒🤒 ", "\ud83d \udc00 ", "\u202bعندي صداع\u202c ", "İİİ ß ", "Blah " * 20_000],
    ids=lambda text: ascii(text[:8]),
)
def test_odd_texts_are_read_and_offsets_index_the_original(start):
    text = f"{start}I have a fever and I am staying in bed"
    reading = reader("[text]\nplaces_in_text = true").read_posts([post(start, location=start, place=start), post(text)])
    assert reading.regions == [None, None]
    assert "fever" in [text[m.start : m.end] for m in reading.findings[1].mentions]
