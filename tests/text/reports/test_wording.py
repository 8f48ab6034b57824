import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.text.reading import NO_FINDING
from weekcast.text.reports.copies import copy_keys
from weekcast.text.reports.people import names_of_others
from weekcast.text.reports.wording import SHORT, plain_words, report_words
from weekcast.text.tagger import Tagger

TAGGER = Tagger()
word = st.text("abcdefghé", min_size=2, max_size=6)


def read(text, language="en"):
    mentions = TAGGER.tag([text], [language]).get(0, NO_FINDING).mentions
    return report_words(text, mentions), [mention.concept for mention in mentions]


def are_copies(first, second, language="en"):
    one, other = (set(copy_keys(read(text, language)[0].lower, np.uint64(7)).tolist()) for text in (first, second))
    return any(not key & SHORT for key in one & other)


@given(st.lists(word, min_size=7, max_size=29, unique=True), st.integers(0, 29), st.integers(0, 29))
def test_a_word_added_anywhere_leaves_a_near_copy(words, here, there):
    first, second = (" ".join([*words[:at], added, *words[at:]]) for at, added in ((here, "xy"), (there, "zz")))
    assert are_copies(first, second) and are_copies(first, " ".join(words))


@given(st.lists(word, min_size=20, max_size=60, unique=True))
def test_a_long_text_stays_a_copy_with_words_around_it(words):
    assert are_copies(" ".join(words), " ".join(["so", "true", *words, "pass", "it", "on"]))


@pytest.mark.parametrize(
    ("first", "second", "language", "expected"),
    [
        ("I have a fever", "I have a fever", "en", False),
        ("I have had a fever since last night", "I have had a cough since last night", "en", False),
        ("I have had a fever for 3 days now", "I have had a fever for 4 days now", "en", False),
        (
            "I’ve had a fever since the party on Friday!",
            "@ann i've had a FEVER since the party on friday 🤒",
            "en",
            True,
        ),
        (
            "昨日から熱があって頭も痛いし病院に行っても原因がわからない",
            "昨日から熱があって頭も痛いし病院に行っても原因がわからない マジ",
            "ja",
            True,
        ),
    ],
)
def test_what_is_a_copy(first, second, language, expected):
    assert are_copies(first, second, language) == expected


@pytest.mark.parametrize(
    ("text", "language", "names"),
    [
        ("Get well soon Beyoncé, pneumonia is awful", "en", ["beyoncé"]),
        ("The Pope has pneumonia", "en", ["pope"]),
        ("Shakira tiene neumonía, estoy muy triste", "es", ["shakira"]),
        ("A Anitta está com pneumonia", "pt", ["anitta"]),
        ("Merkel hat eine Lungenentzündung", "de", ["merkel"]),
        ("Half the kids at Lincoln Elementary have measles", "en", None),
        ("So much dengue in Recife since Monday", "en", []),
        ("Brazil has dengue everywhere", "en", []),
        ("@cdcgov down with the flu, hope it passes", "en", []),
        ("I was diagnosed with dengue, thanks Mayor Silva", "en", None),
        ("Tengo dengue, gracias Milei", "es", None),
    ],
)
def test_whom_a_report_names(text, language, names):
    found = names_of_others(*read(text, language), language)
    assert (found and found.written_as_names) == names


def test_plain_words_are_no_names_handles_or_links():
    words, _ = read("taylor and john had a fever at the wedding of Baker, see @school https://example.org/cake")
    assert plain_words(words, "en") == ["wedding"]


@given(st.text(max_size=60), st.sampled_from(["en", "de", "ja", "xx"]))
def test_any_text_can_be_read(text, language):
    words, concepts = read(f"{text} fever {text}")
    names_of_others(words, concepts, language)
    assert len(words.typed) == len(words.lower)
    assert len(copy_keys(words.lower, np.uint64(1))) >= 1
