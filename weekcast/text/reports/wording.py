"""A report's words, and the lists that tell plain words from names."""

import lzma
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import orjson

from weekcast.text.reading import Mention

MENTION = "\0"
"""Starts the word that stands for a medical mention. The concept follows."""

SHORT = 1
"""The lowest bit of a copy key says that it rests on so few words that people may well type them independently."""

_MOST_CHARS = 2_000
_LINK_OR_ENTITY = re.compile(r"https?://\S+|&\w+;")
_UNSPACED = re.compile("[\u3040-\u309f]+|[\u30a0-\u30ff]+|[\u4e00-\u9fff]{1,2}")
"""Japanese and Chinese have no spaces: a change of script, or two characters, is about a word."""
_WORD = re.compile(r"[\w#\0][\w'\u0900-\u0dff]*|@[\w.@-]*\w")


class Words(NamedTuple):
    typed: list[str]
    lower: list[str]


class WordLists(NamedTuple):
    plain: frozenset[str]
    """Dictionary words that are neither stop words nor people's names."""
    stop: frozenset[str]
    either: frozenset[str]
    """Common words that are names too, such as `hope` and `mark`."""


def report_words(text: str, mentions: Sequence[Mention]) -> Words:
    """The words, with handles and hashtags and without links. A mention is one word.

    >>> report_words("I’ve a sore throat, @ann https://t.co/x", [Mention("sore throat", "symptom", 7, 18, False)]).typed
    ["I've", 'a', '\\x00sore_throat', '@ann']
    """
    parts, at = list[str](), 0
    for mention in mentions:
        if at <= mention.start < _MOST_CHARS:
            parts += text[at : mention.start].replace(MENTION, " "), mention_word(mention.concept)
            at = mention.end
    text = " ".join([*parts, text[at:_MOST_CHARS].replace(MENTION, " ")])
    if "://" in text or "&" in text:
        text = _LINK_OR_ENTITY.sub(" ", text)
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", text.replace("’", "'"))
    typed = _WORD.findall(text)
    return Words(typed, "\n".join(typed).lower().split("\n") if typed else [])


@cache
def mention_word(concept: str) -> str:
    return MENTION + re.sub(r"\W", "_", concept.lower())


def plain_words(words: Words, language: str) -> list[str]:
    """Those that evidence may show, each once. A capital may mark a name, except in German."""
    plain = word_lists(language).plain
    return list(dict.fromkeys(filter(plain.__contains__, words.lower if language == "de" else words.typed)))


@cache
def word_lists(language: str) -> WordLists:
    """Empty for a language without lists."""
    stored = stored_lists().get(language, {})
    return WordLists(*(frozenset(stored.get(name, "").split()) for name in WordLists._fields))


@cache
def stored_lists() -> dict[str, dict[str, str]]:
    """By language, then list: the words between spaces."""
    return orjson.loads(lzma.decompress(Path(__file__).with_name("plain-words.json.xz").read_bytes()))
