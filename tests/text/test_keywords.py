import pytest

from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.news import NewsSettings
from weekcast.text.keywords import keyword_labeller


def test_no_keywords_need_no_labeller():
    assert keyword_labeller(NewsSettings()) is None


def test_an_article_counts_once_for_each_whole_word():
    label = keyword_labeller(NewsSettings(keywords=("Flu", "flu", "swine  flu", "pdm09", "gripe")))
    texts = ["FLU, flu and swine-flu", "A(H1N1)pdm09", "fluid influenza", "", "¡Gripe!"]
    assert label(texts, ["en"] * 5) == [
        ("keyword:flu", "keyword:swine flu"),
        ("keyword:pdm09",),
        (),
        (),
        ("keyword:gripe",),
    ]


@pytest.mark.parametrize(
    ("text", "lang", "counted_in"),
    [
        ("Flu in Australia, and a case in Japan", "en", {"south"}),
        ("Flu in Japan, and a case in Australia", "en", {"north"}),
        ("Flu in Papua New Guinea", "en", {"south"}),
        ("Flu in Guinea", "en", {"north"}),
        ("Flu in the Democratic Republic of the Congo", "en", {"south"}),
        ("Flu in Südafrika", "de", {"south"}),
        ("Flu everywhere", "und", {"north", "south"}),
    ],
)
def test_the_first_country_named_decides_the_hemisphere(text, lang, counted_in):
    labellers = {side: keyword_labeller(NewsSettings(("flu",), side)) for side in ("north", "south")}
    assert {side for side, label in labellers.items() if label([text], [lang])[0]} == counted_in


def test_a_keyword_that_can_never_match_is_refused():
    with pytest.raises(WeekcastError, match="'!!' has no word"):
        keyword_labeller(NewsSettings(keywords=("!!",)))
