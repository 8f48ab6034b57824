"""Check a user's terms, and fill in what they left out."""

import re
from collections.abc import Sequence
from typing import TypeVar
from unicodedata import normalize

from weekcast.schemas import limits
from weekcast.schemas.errors import BadValue
from weekcast.text.medical.lexicon import TYPES, Lexicon
from weekcast.text.medical.terms import LANGUAGES, Match, Term

_Choice = TypeVar("_Choice", bound=str)
MATCHES: tuple[Match, ...] = ("always", "language", "context", "drug", "never")
LONGEST_ACRONYM = 4
_MOST_WORDS = 20


class OwnTerms:
    def __init__(self) -> None:
        self._by_key: dict[int, Term] = {}
        self._types = dict(Lexicon().concepts)

    @property
    def terms(self) -> list[Term]:
        return list(self._by_key.values())

    def add(self, key: int, text: str, concept: str = "", kind: str = "", language: str = "", match: str = "") -> Term:
        """Take a term, with its key from `term_keys`. It replaces an earlier one with that key.

        A term without a concept is its own concept, and a known concept needs no type.
        """
        text = " ".join(text.lstrip("*").split())
        if not key:
            raise BadValue(f"the term `{text}` has no word, or has a link or a handle" if text else "the term is empty")
        if is_too_long(text):
            raise BadValue(f"the term is over the limit of {_MOST_WORDS} words or {limits.NAME_CHARS} characters")
        if len(text) > LONGEST_ACRONYM or not text.isupper():
            text = text.lower()
        when = _one_of(MATCHES, match or "always", "match")
        language = re.split("[-_]", language.lower())[0]
        if (when == "language" or (when in ("context", "drug") and language)) and language not in LANGUAGES:
            raise BadValue(f"a term can be confined to one of {', '.join(LANGUAGES)}; its language is `{language}`")
        if when == "never":
            term = Term(text, language=language, match=when)
        else:
            name = self._concept(concept or text, kind)
            term = Term(text, name, self._types[name], language, when)
        self._by_key[key] = term
        return term

    def _concept(self, name: str, kind: str) -> str:
        name = " ".join(normalize("NFKC", name).lower().split()).rstrip(".")
        if not is_concept_name(name):
            raise BadValue(f"a concept cannot be named `all`, hold a colon, or be empty or very long: `{name}`")
        if not kind and name not in self._types:
            raise BadValue(f"`{name}` is a new concept, so it needs a type: {', '.join(TYPES)}")
        if kind and self._types.setdefault(name, _one_of(TYPES, kind, "type")) != kind.lower():
            raise BadValue(f"`{name}` is a {self._types[name]}, not a {kind.lower()}")
        return name


def is_too_long(text: str) -> bool:
    return len(text) > limits.NAME_CHARS or len(re.findall(r"[^\W\d_]+|\d+", text)) > _MOST_WORDS


def is_concept_name(name: str) -> bool:
    """Counts use `all` for the denominator, and a colon in signals such as `fever:ill`."""
    return name not in ("", "all") and ":" not in name and len(name) <= limits.NAME_CHARS


def _one_of(choices: Sequence[_Choice], value: str, column: str) -> _Choice:
    for choice in choices:
        if choice == value.lower():
            return choice
    raise BadValue(f"the {column} `{value}` is not one of {', '.join(choices)}")
