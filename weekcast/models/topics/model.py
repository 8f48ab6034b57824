"""A trained topic model: plain data, checked when it is made or read."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, structs

from weekcast.schemas.errors import BadValue

MOST_TOPICS = 250
TOP_WORDS = 10
_MOST_CELLS = 100_000_000
_LONGEST_NAME = 60

Prior = Annotated[float, Meta(ge=1e-9, le=1e6)]
Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]


class TopicLanguage(Struct, frozen=True):
    """One language's side of every topic."""

    beta: Prior
    words: Annotated[dict[str, list[tuple[Count, Count]]], Meta(min_length=1)]
    """For each word, pairs of a topic's index and how often the word was assigned to it."""


class TopicModel(Struct, frozen=True):
    """Topics are indexed from 0, largest first, and numbered from 1 where users see them."""

    alpha: Annotated[list[Prior], Meta(min_length=2, max_length=MOST_TOPICS)]
    names: list[str]
    """Empty for a topic that has none."""
    languages: Annotated[dict[str, TopicLanguage], Meta(min_length=1)]

    def __post_init__(self) -> None:
        size = len(self.alpha)
        if len(self.names) != size:
            raise BadValue(f"{size} topics have {len(self.names)} names")
        for name in self.names:
            # A number would pass for another topic, and `:ill` marks illness reports.
            if name.isdecimal() or name == "ill" or ":" in name or not name.isprintable() or len(name) > _LONGEST_NAME:
                raise BadValue(
                    f"{name[:_LONGEST_NAME]!r} cannot name a topic: a name is not a number or `ill`, "
                    f"and has at most {_LONGEST_NAME} characters and no colon"
                )
        rows = [row for language in self.languages.values() for row in language.words.values()]
        if len(rows) * size > _MOST_CELLS:
            raise BadValue(f"words times topics is over the limit of {_MOST_CELLS:,}")
        if any(topic >= size for row in rows for topic, _ in row):
            raise BadValue(f"a word is counted under a topic beyond the {size} there are")

    def labels(self) -> list[str]:
        """Each topic's name, or else its number. Topics with one name are counted as one."""
        return [name or str(number) for number, name in enumerate(self.names, 1)]

    def renamed(self, names: Mapping[int, str]) -> "TopicModel":
        """A copy with new names, by topic number."""
        for number in names:
            if not 1 <= number <= len(self.names):
                raise BadValue(f"there is no topic {number}: the model has topics 1 to {len(self.names)}")
        return structs.replace(self, names=[names.get(number, old) for number, old in enumerate(self.names, 1)])

    def counts(self, language: str) -> np.ndarray:
        """Words by topics."""
        rows = self.languages[language].words.values()
        cells = np.array([(n, *pair) for n, row in enumerate(rows) for pair in row], np.int64).reshape(-1, 3)
        counts = np.zeros((len(rows), len(self.alpha)), np.int32)
        counts[cells[:, 0], cells[:, 1]] = cells[:, 2]
        return counts

    def shares(self, language: str) -> np.ndarray:
        """Each topic's share of the language's words in training."""
        sizes = self.counts(language).sum(axis=0)
        return sizes / max(sizes.sum(), 1)

    def top_words(self, language: str, most: int = TOP_WORDS) -> list[list[str]]:
        """Each topic's most probable words, among those that it was assigned."""
        words = list(self.languages[language].words)
        return [
            [words[n] for n in np.argsort(-column, kind="stable")[:most] if column[n]]
            for column in self.counts(language).T
        ]
