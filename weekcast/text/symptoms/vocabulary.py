"""The word lists of `words.toml`, by language."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TOKEN = re.compile(r"\w+|[!\U0001F300-\U0001FAFF]")
_ACCENT = re.compile("[\u0300-\u036f]")
_FALLBACK = "en"


@dataclass(frozen=True)
class Vocabulary:
    """One language's words."""

    parts: dict[str, str]
    locations: dict[str, str]
    sickness: frozenset[str]
    first_person: frozenset[str]
    negation: frozenset[str]
    booster: frozenset[str]
    sentiment: dict[str, int]


def tokens(text: str) -> list[str]:
    """Words, emoji and exclamation marks, in lower case."""
    return _TOKEN.findall(text.lower())


def relations() -> dict[str, list[str]]:
    """The symptoms of each body part, such as `chest`, and of each location in one, such as `chest fore`."""
    return _lists()["relations"]


@cache
def vocabulary(language: str) -> Vocabulary:
    """A language without lists of its own gets the English ones."""
    lists = _lists()

    def words(entry: dict[str, str]) -> frozenset[str]:
        listed = entry.get(language, entry[_FALLBACK])
        return frozenset(f"{listed} {_ACCENT.sub('', unicodedata.normalize('NFD', listed))}".split())

    def groups(name: str) -> dict[str, str]:
        return {word: group for group, entry in lists[name].items() for word in words(entry)}

    return Vocabulary(
        parts=groups("parts"),
        locations=groups("locations"),
        sickness=words(lists["sickness"]),
        first_person=words(lists["first_person"]),
        negation=words(lists["negation"]),
        booster=words(lists["booster"]),
        sentiment={word: int(strength) for word, strength in groups("sentiment").items()},
    )


@cache
def _lists() -> dict:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
