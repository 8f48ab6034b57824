import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.text.reading import NO_FINDING, Finding
from weekcast.text.reports.copies import copy_keys
from weekcast.text.reports.lists import SHORT, word_number
from weekcast.text.reports.people import names_of_others
from weekcast.text.reports.words import SHOWN, report_words
from weekcast.text.tagger import Tagger

TAGGER = Tagger()
word = st.text("bcdfghjk", min_size=2, max_size=6)


def read(*texts, language="en"):
    """Every mention is taken for an illness, so that nothing here rests on the classifier."""
    languages = [language] * len(texts)
    found = TAGGER.tag(texts, languages)
    mentions = [found.get(i, NO_FINDING).mentions for i in range(len(texts))]
    return report_words(texts, [Finding(own, True, tuple(one.concept for one in own)) for own in mentions], languages)


def keys_of(*texts, language="en"):
    keys, bounds = copy_keys(read(*texts, language=language), np.full(len(texts), 7, np.uint64))
    return [set(own.tolist()) for own in np.split(keys, bounds[1:-1])]


def are_copies(first, second, language="en"):
    one, other = keys_of(first, second, language=language)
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
    words = read(text, language=language)
    (found,) = names_of_others(words, [text])
    assert (found and [text[words.starts[at] : words.ends[at]].lower() for at in found[0]]) == names


def test_shown_words_are_no_names_handles_or_links():
    words = read("taylor and john had a fever at the wedding of Baker, see @school https://example.org/cake")
    assert words.numbers[words.marks & SHOWN > 0].tolist() == [word_number("wedding")]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=4), st.sampled_from(["en", "de", "ja", "xx"]))
def test_any_text_is_read_alike_in_any_batch(parts, language):
    texts = [*parts, *(f"{part} fever {part}" for part in parts)]
    assert keys_of(*texts, language=language) == [keys_of(text, language=language)[0] for text in texts]
    assert len(names_of_others(read(*texts, language=language), texts)) == len(texts)
