"""A term, and the notation of the built-in term lists in `data/`.

A list maps each concept to its terms: one comma-separated string, or one for each language. In a term,

- `{a|b}` is either, and `<name>` is any of the alternatives that `groups.toml` gives that name;
- `[a|b] term` needs one of those words beside it, but they are not part of the mention;
- `~neck stiff` may have words of `linking.toml` between its own: "neck is really stiff";
- `*itis` is an ending of words that have no entry of their own;
- a final `!` confines the term to its language; `?` also needs the text to be about health, and `+` to name a drug;
- capitals (`TB`) match only capitals or a hashtag, and so does a final capital letter (`hepatite E`).

A concept's name is one of its terms, unless it is listed with a mark or begins with "other".
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from weekcast.text.reading import MentionType

DATA = Path(__file__).with_name("data")
MAIN_LANGUAGES = ("en", "es", "pt", "fr", "de", "it", "nl")
"""These have terms for symptoms and everyday illness. The others name the notifiable diseases."""
LANGUAGES = (*MAIN_LANGUAGES, "ru", "zh", "ar", "ja", "id", "tr", "hi")

Match = Literal["always", "language", "context", "drug", "never", "topic", "linking"]
"""When a term is a mention. A `never` term hides the terms inside it, a `topic` term shows a text is about health, and
a `linking` word may stand inside a loose term."""

_MARKS: dict[str, Match] = {"!": "language", "?": "context", "+": "drug"}
_LISTS: dict[str, MentionType] = {
    "symptoms": "symptom",
    "notifiable": "disease",
    "infections": "disease",
    "diseases": "disease",
    "drugs": "drug",
}
_NEIGHBOURS = re.compile(r"((?:\[[^]]*\] )*)([^[]+)(.*)")


class Term(Struct, frozen=True, gc=False):
    """One way to write a concept. `never`, `topic` and `linking` terms have no concept."""

    text: str
    concept: str = ""
    type: MentionType = "disease"
    language: str = ""
    match: Match = "always"
    before: str = ""
    after: str = ""
    """Words that must stand before and after the term."""
    loose: bool = False
    """Whether linking words may stand between its words."""

    @property
    def needs_capitals(self) -> bool:
        return self.text.isupper() or (self.text[-2:-1] == " " and self.text[-1].isupper())

    @property
    def phrase(self) -> str:
        return f"{self.before} {self.text} {self.after}".strip()


def built_in_terms() -> list[Term]:
    """The model-labelled terms. Of two equal terms, the first counts."""
    terms = [term for name, kind in _LISTS.items() for term in _concept_terms(read_list(name), kind)]
    others: dict[str, Match] = {"not-medical": "never", "context": "topic", "linking": "linking"}
    for name, match in others.items():
        for language, text, _ in by_language(read_list(name)):
            terms.append(Term(text, language=language, match=match))
    return terms


@cache
def notifiable_diseases() -> frozenset[str]:
    """The concepts that are named in all `LANGUAGES`."""
    return frozenset(read_list("notifiable"))


def read_list(name: str) -> dict:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


def by_language(entry: str | Mapping[str, str]) -> Iterator[tuple[str, str, Match]]:
    """The language, wording and mark of each term in an entry.

    >>> list(by_language({"es": "gripe!, gripad{o|a}"}))
    [('es', 'gripe', 'language'), ('es', 'gripado', 'always'), ('es', 'gripada', 'always')]
    """
    for language, patterns in ({"any": entry} if isinstance(entry, str) else entry).items():
        for pattern in filter(None, map(str.strip, patterns.split(","))):
            choices = re.sub(r"<(\w+)>", lambda name: f"{{{_groups()[name[1]]}}}", pattern.rstrip("!?+"))
            for text in _expand(choices.replace("[", "[{").replace("]", "}]")):
                yield "" if language == "any" else language, text, _MARKS.get(pattern[-1], "always")


def _concept_terms(concepts: Mapping[str, str | Mapping[str, str]], kind: MentionType) -> Iterator[Term]:
    for concept, entry in concepts.items():
        terms = []
        for language, text, match in by_language(entry):
            before, core, after = (part.replace("[", "").replace("]", "") for part in _NEIGHBOURS.split(text)[1:4])
            loose = core.startswith("~")
            terms.append(Term(core.strip("~ "), concept, kind, language, match, before.strip(), after, loose))
        if not concept.startswith("other ") and concept not in (term.phrase.lower() for term in terms):
            yield Term(concept, concept, kind, "en")
        yield from terms


def _expand(pattern: str) -> list[str]:
    """Every wording of a pattern. Braces may nest."""
    partial: list[list[str]] = [[""]]  # For each open brace, the wordings of the alternative being read
    finished: list[list[str]] = []  # and those of the alternatives before it.
    for piece in re.split(r"([{|}])", pattern):
        if piece == "{":
            partial.append([""])
            finished.append([])
        elif piece == "|":
            finished[-1] += partial[-1]
            partial[-1] = [""]
        else:
            endings = finished.pop() + partial.pop() if piece == "}" else [piece]
            partial[-1] = [start + ending for start in partial[-1] for ending in endings]
    return partial[0]


@cache
def _groups() -> dict[str, str]:
    return read_list("groups")
