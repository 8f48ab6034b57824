"""Whom a report is about: the author's household, or someone whom it may name.

One post cannot show whether a name is a friend's or a star's. The board sees that when many posts share it.
"""

import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from weekcast.text.places.prose import places_named
from weekcast.text.reports.wording import MENTION, Words, mention_word, stored_lists, word_lists
from weekcast.text.symptoms.vocabulary import vocabulary

_MOST_NAMES = 4
_REACH_WORDS = 15
"""A name that is further from the illness than this is taken to have nothing to do with it."""
_FALLBACK = "en"


class Names(NamedTuple):
    """In lower case."""

    written_as_names: list[str]
    possible: list[str]
    """Other words that are in no dictionary, and handles."""


@dataclass(frozen=True)
class _Lists:
    author: frozenset[str]
    household: frozenset[str]
    other: frozenset[str]
    has: frozenset[str]
    at: frozenset[str]
    known: frozenset[str]
    """Nobody's name."""
    either: frozenset[str]


def names_of_others(words: Words, ill: Collection[str], language: str) -> Names | None:
    """The names in a report, or None if it is about its author's household.

    >>> def names(text):
    ...     typed = text.replace("flu", MENTION + "flu").split()
    ...     return names_of_others(Words(typed, list(map(str.lower, typed))), ["flu"], "en")
    >>> names("I hear Adele has flu"), names("Thanks Adele now I have flu"), names("So much flu in Glastonbury")
    (Names(written_as_names=['adele'], possible=[]), None, Names(written_as_names=[], possible=[]))
    """
    lists, lower = _lists(language if language in stored_lists() else _FALLBACK), words.lower
    illnesses = [lower.index(word) for word in map(mention_word, ill) if word in lower] or [0]
    at = next((at for at in illnesses if not _is_own(words, at, lists)), None)
    if at is None:
        return None
    names, speaks_of_another = Names([], []), not lists.other.isdisjoint(lower)
    for i in range(max(at - _REACH_WORDS, 0), min(at + _REACH_WORDS, len(lower))):
        if lower[i] not in lists.known and (name := _name(words, i, lists)):
            is_sure = _is_subject(lower, i, lists) or (i and words.typed[i].istitle() and lower[i][0] != "@")
            is_sure = is_sure or (speaks_of_another and (lower[i][0] == "@" or words.typed[i][0].isupper()))
            (names.written_as_names if is_sure else names.possible).append(name)
    return Names(*(list(dict.fromkeys(found))[:_MOST_NAMES] for found in names))


def _is_own(words: Words, at: int, lists: _Lists) -> bool:
    """The nearest word for a person before the illness decides, or else the first one after it."""
    lower, verb = words.lower, None
    for i in (*range(at - 1, -1, -1), *range(at + 1, len(lower))):
        word = lower[i]
        if word in lists.author:
            return verb is None or verb == i + 1  # Not so in "my queen has".
        if word in lists.household:
            return True
        if word in lists.has:
            verb = i if i < at else verb
        elif word in lists.other or (
            word not in lists.known and not words.typed[i].islower() and _name(words, i, lists)
        ):
            return False
    return False


def _name(words: Words, i: int, lists: _Lists) -> str | None:
    """For a word that is in no list: the name that it may be, without a handle's or a possessive's mark."""
    typed, word = words.typed, words.lower[i]
    if word[0] == MENTION or word[0].isdigit():
        return None
    bare = word.lstrip("@#").removesuffix("'s")
    # Public data sets mask handles as @user or @uuuu.
    if len(bare) < 3 or bare in lists.known or bare == "user" or not bare.strip(bare[0]):
        return None
    if word[0] in "@#":
        return bare
    if not bare.isalpha() or (
        bare in lists.either and not (typed[i][0].isupper() and _is_subject(words.lower, i, lists))
    ):
        return None
    start = i
    while start and i - start < _MOST_NAMES and typed[start - 1].istitle():
        start -= 1
    if not lists.at.isdisjoint(words.lower[max(start - 1, 0) : i]):
        return None
    return None if typed[i].istitle() and _is_place(typed[i]) else bare


def _is_subject(lower: Sequence[str], i: int, lists: _Lists) -> bool:
    return lower[i].endswith("'s") or (i + 1 < len(lower) and lower[i + 1] in lists.has)


@lru_cache(maxsize=8_192)
def _is_place(word: str) -> bool:
    return bool(places_named(word, ()))


@cache
def _lists(language: str) -> _Lists:
    from babel import Locale

    stored = tomllib.loads(Path(__file__).with_name("people.toml").read_text("utf-8"))
    own = {name: frozenset(lists[language].split()) for name, lists in stored.items()}
    locale, words = Locale(language), word_lists(language)
    author = vocabulary(language).first_person | own.pop("author")
    dates = [name.lower() for names in (locale.days, locale.months) for name in names["format"]["wide"].values()]
    known = own.pop("no_name").union(dates, words.stop, words.plain, author, own["household"], own["other"])
    titles = own.pop("titles")
    return _Lists(author=author, known=known - titles, either=words.either - titles, **own)
