"""The roles that words play in an article, and the index that finds them. `roles.toml` lists the words."""

import re
import tomllib
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache
from importlib.metadata import version
from pathlib import Path

from weekcast.text.cache import cached_arrays
from weekcast.text.medical import lexicon
from weekcast.text.medical.lexicon import Index, build_index
from weekcast.text.medical.terms import LANGUAGES, Match, Term, by_language

_FILE = Path(__file__).with_name("roles.toml")
_SHORTEST_UNIVERSAL = 5
"""Shorter words of the Latin script count only in their own language: "die" and "dos" mean other things elsewhere."""
_LATIN = re.compile("[a-z]", re.IGNORECASE)
_COUNTRY_LANGUAGES = (*LANGUAGES, "zh_Hant")
_NO_COUNTRIES = ("EU", "EZ", "UN", "QO", "XA", "XB", "ZZ")


class WordRole(StrEnum):
    """What a word or number stands for in an article."""

    CASES = auto()
    CASE = auto()
    DEATHS = auto()
    DEATH = auto()
    """`CASE` and `DEATH` are singular nouns, which "a" and "first" can count."""
    DEADLY = auto()
    PEOPLE = auto()
    COUNTED_CASES = auto()
    """The Chinese measure word for cases, which also counts fatal ones."""
    SOMEONE = auto()
    A = auto()
    FIRST = auto()
    NONE = auto()
    LINK = auto()
    OF_THEM = auto()
    THING = auto()
    """What a number may count, other than people."""
    ANIMAL = auto()
    DISASTER = auto()
    TOTAL = auto()
    NEW = auto()
    CONFIRMED = auto()
    SUSPECTED = auto()
    OUTBREAK = auto()
    ILLNESS = auto()
    RETURNS = auto()
    UNEXPLAINED = auto()
    MYSTERIOUS = auto()
    CAUSE_UNKNOWN = auto()
    DENIED = auto()
    PLAIN = auto()
    FREE = auto()
    """A denial when it stands beside a disease: "polio-free"."""
    DRILL = auto()
    ANNIVERSARY = auto()
    BAND = auto()
    """Also films and books."""
    MUSIC = auto()
    RESEARCH = auto()
    RISK = auto()
    ON_GUARD = auto()
    MIGHT = auto()
    PAST = auto()
    SINCE = auto()
    WORLDWIDE = auto()
    NATIONS = auto()
    """The word "countries", and not the name of one."""
    TOLD_WHO = auto()
    ELSEWHERE = auto()
    ORIGIN = auto()
    INSTITUTION = auto()
    AREA = auto()
    AUTHORITY = auto()
    DATELINE = auto()
    MONTH = auto()
    ORDINALS = auto()
    NUMBERS = auto()
    COUNTRIES = auto()
    PEOPLES = auto()
    """These four have a value: the number, or the country's code."""
    YEAR = auto()
    DISEASE = auto()
    MAYBE_DISEASE = auto()
    """These three are not in the list. The last is a name that has other meanings, such as "plague"."""


@cache
def role_index() -> tuple[Index, list[tuple[WordRole, str]]]:
    """The index, and the role and value of each of its concepts."""
    sources = [_FILE, Path(__file__), *sorted(Path(lexicon.__file__).parent.glob("*.py"))]
    arrays = cached_arrays("news", [*sources, version("babel").encode()], lambda: build_index([*_terms()])._asdict())
    index = Index(**arrays)
    names = (name.partition(" ") for name in index.names.tobytes().decode().split("\n"))
    return index, [(WordRole(role), value) for role, _, value in names]


def _terms() -> Iterator[Term]:
    for role, entry in tomllib.loads(_FILE.read_text("utf-8")).items():
        has_values = role in (WordRole.ORDINALS, WordRole.NUMBERS, WordRole.COUNTRIES, WordRole.PEOPLES)
        for value, words in entry.items() if has_values else [("", entry)]:
            for language, wording, _ in by_language(words):
                text, _, after = wording.replace("]", "").partition(" [")
                confined = len(text) < _SHORTEST_UNIVERSAL and _LATIN.search(text)
                # With a language that has no plural rules, "hundreds" and "firsts" stay other words.
                plain = role in (WordRole.ORDINALS, WordRole.NUMBERS, WordRole.FIRST, WordRole.SOMEONE) and not confined
                match: Match = "language" if confined else "always"
                yield Term(text, f"{role} {value}", "symptom", "zh" if plain else language, match, after=after)
    yield from _countries()


def _countries() -> Iterator[Term]:
    """The gazetteer finds names by their capitals and in their plain form. These are the names that it would miss."""
    from babel import Locale

    for language in _COUNTRY_LANGUAGES:
        for code, name in Locale.parse(language).territories.items():
            if code.isalpha() and code not in _NO_COUNTRIES and (language == "tr" or not _LATIN.search(name)):
                confined = language == "tr"
                yield Term(
                    name.lower(),
                    f"{WordRole.COUNTRIES} {code}",
                    "symptom",
                    language[:2],
                    "language" if confined else "always",
                )
