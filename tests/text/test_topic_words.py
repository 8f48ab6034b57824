import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.text.topic_words import MOST_WORDS, hash_words, split_words, stop_words

TEXTS = st.lists(st.text(st.sampled_from("abÉw1 \n@#./́😷\ud800") | st.characters(), max_size=30), max_size=6)


@pytest.mark.parametrize(
    "unwanted",
    [
        "@ana",
        "(@ana.bsky.social)",
        "＠ana",
        "ana.silva@example.org",
        "#gripe",
        "https://t.co/x",
        "www.ana.org",
        "x.co/ana",
    ],
)
def test_handles_tags_and_links_go(unwanted):
    assert split_words([f"high {unwanted} fever"]) == [["high", "fever"]]


def test_words_in_other_scripts_and_spellings():
    texts = ["Sa\u0303o\nPAULO", "fever/chills...COVID-19😷mask", "Грипп", "तेज़ बुखार"]
    assert split_words(texts) == [["são", "paulo"], ["fever", "chills", "covid", "mask"], ["грипп"], ["तेज़", "बुखार"]]


def test_a_long_text_is_cut():
    assert len(split_words(["word " * 5000])[0]) == MOST_WORDS


def test_stop_words_spare_health_words():
    words = stop_words("en", ["Zika"])
    assert {"the", "don", "rt", "zika"} <= words
    assert not {"ill", "cases", "fever"} & words
    assert "rt" in stop_words("yo")


@given(TEXTS)
def test_a_text_is_split_the_same_in_any_batch(texts):
    assert split_words(texts) == [split_words([text])[0] for text in texts]


@given(TEXTS)
def test_hashes_are_those_of_the_words(texts):
    words = split_words(texts)
    hashes, ends = hash_words(texts)
    assert np.diff(ends, prepend=0).tolist() == [len(found) for found in words]
    assert hashes.tolist() == hash_words([word for found in words for word in found])[0].tolist()
