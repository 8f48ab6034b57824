"""The built-in terms with a user's own, and the index that finds them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

import msgspec
import numpy as np

from weekcast.schemas.errors import WeekcastError
from weekcast.text.cache import cached_arrays
from weekcast.text.medical.inflection import other_forms
from weekcast.text.medical.keys import MOST_KEYS, combine, key_table
from weekcast.text.medical.phrases import EVERY_LANGUAGE, language_numbers, phrase_keys
from weekcast.text.medical.terms import DATA, Term, built_in_terms
from weekcast.text.medical.words import ADDRESS, PACKED_LETTERS, split
from weekcast.text.reading import MentionType

TYPES: tuple[MentionType, ...] = get_args(MentionType)

# The columns of `Index.entries`. From SURE on, each is a set of languages, as bits.
CONCEPT, WORDS_BEFORE, WORDS_AFTER, WITH_DRUG, OPENS_LOOSE = range(5)
SURE, UNSURE, SURE_IN_CAPITALS, UNSURE_IN_CAPITALS = range(5, 9)
NOT_MEDICAL, TOPIC = -1, -2
"""In place of a concept's number."""
SHORTEST_ENDING = 4
ENDING = 3
"""Combined with the packed letters of an ending, its key."""
LOOSE, LINKING = 4, 5
"""Combined with a word's key, its key as the first word of a loose term, and as a linking word."""


class Index(NamedTuple):
    table: np.ndarray
    """Finds the row in `entries` of a phrase or an ending. A part on the way to one has a row with no languages."""
    entries: np.ndarray
    types: np.ndarray
    """Per concept, its position in `TYPES`."""
    names: np.ndarray
    """The concepts' names in UTF-8, one a line."""


class Lexicon:
    """Terms and their concepts. Of two equal terms the first counts, and a user's come before the built-in ones."""

    def __init__(self, own: Sequence[Term] = ()) -> None:
        self.own = list(own)

    @cached_property
    def terms(self) -> list[Term]:
        return self.own + built_in_terms()

    @cached_property
    def index(self) -> Index:
        sources = [*sorted(DATA.glob("*.toml")), *sorted(Path(__file__).parent.glob("*.py"))]
        name = "own-lexicon" if self.own else "lexicon"
        own = msgspec.msgpack.encode(self.own)
        return Index(**cached_arrays(name, [*sources, own], lambda: build_index(self.terms)._asdict()))

    @cached_property
    def concepts(self) -> list[tuple[str, MentionType]]:
        """Each concept's name and type, by number."""
        names = self.index.names.tobytes().decode().split("\n")
        return [(name, TYPES[kind]) for name, kind in zip(names, self.index.types.tolist(), strict=True)]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, (name, _) in enumerate(self.concepts)}


def term_keys(phrases: Sequence[str]) -> np.ndarray:
    """Phrases that the tagger cannot tell apart have one key. It is 0 if there is no word, or a link or a handle."""
    words = split(phrases)
    usable = (np.diff(words.bounds) > 0) & (np.bincount(words.owners(), words.marks & ADDRESS, len(phrases)) == 0)
    return np.where(usable, phrase_keys(words)[0], 0) if usable.any() else np.zeros(len(phrases), np.int64)


def build_index(terms: Sequence[Term]) -> Index:
    types: dict[str, int] = {}
    for term in terms:
        if term.concept:
            types.setdefault(term.concept, TYPES.index(term.type))
    rows = _entries(terms, {name: number for number, name in enumerate(types)})

    # Listed forms come first, so that none is displaced by an inflection of another term.
    forms = [*enumerate(term.text for term in terms)]
    forms += [(number, text) for number, term in enumerate(terms) for text in other_forms(term)]
    words = split([f"{terms[number].before} {text} {terms[number].after}" for number, text in forms])
    sources = [number for number, _ in forms]
    kinds = np.array([LOOSE if term.loose else LINKING * (term.match == "linking") for term in terms])[sources]
    firsts = words.bounds[:-1][kinds > 0]
    openers = words.keys[words.bounds[:-1][kinds == LOOSE]]
    words.keys[firsts] = combine(words.keys[firsts], kinds[kinds > 0])
    keys, beginnings = phrase_keys(words)
    endings = np.flatnonzero([text.startswith("*") for _, text in forms])
    starts, ends = words.starts[words.bounds[endings]], words.ends[words.bounds[endings]]
    keys[endings] = combine(words.packed(starts, ends), ENDING)
    tails = [words.packed(np.maximum(starts, ends - n), ends) for n in range(SHORTEST_ENDING, PACKED_LETTERS)]
    beginnings = np.concatenate((beginnings, openers, combine(np.concatenate(tails), ENDING)))
    rows = rows[sources]
    inflected = np.arange(len(forms)) >= len(terms)

    distinct, first, entry = np.unique(np.concatenate((keys, beginnings)), return_index=True, return_inverse=True)
    if len(distinct) > MOST_KEYS:
        raise WeekcastError(f"the lexicon has too many terms: their forms are over the limit of {MOST_KEYS:,}")
    entries = np.zeros((len(distinct), rows.shape[1]), np.int32)
    entry, winner = entry[: len(keys)], first[entry[: len(keys)]]
    entries[entry] = rows[winner]
    entries[np.searchsorted(distinct, openers), OPENS_LOOSE] = 1
    # The same wording for the same concept in several languages counts in each of them.
    agrees = (rows[:, CONCEPT] == rows[winner, CONCEPT]) & (inflected == inflected[winner])
    np.bitwise_or.at(entries[:, SURE:], entry[agrees], rows[agrees, SURE:])
    names = np.frombuffer("\n".join(types).encode(), np.uint8)
    return Index(key_table(distinct), entries, np.array(list(types.values()), np.int8), names)


def _entries(terms: Sequence[Term], numbers: dict[str, int]) -> np.ndarray:
    rows = np.zeros((len(terms), UNSURE_IN_CAPITALS + 1), np.int32)
    special = {"never": NOT_MEDICAL, "topic": TOPIC, "linking": NOT_MEDICAL}
    rows[:, CONCEPT] = [special.get(term.match) or numbers[term.concept] for term in terms]
    rows[:, WORDS_BEFORE] = np.diff(split([term.before for term in terms]).bounds)
    rows[:, WORDS_AFTER] = np.diff(split([term.after for term in terms]).bounds)
    rows[:, WITH_DRUG] = [term.match == "drug" for term in terms]
    confined = [bool(term.language) and term.match in ("language", "context", "drug") for term in terms]
    languages = np.where(confined, 1 << language_numbers([term.language for term in terms]), EVERY_LANGUAGE)
    columns = [SURE + (term.match in ("context", "drug")) + 2 * term.needs_capitals for term in terms]
    rows[np.arange(len(terms)), columns] = languages
    return rows
