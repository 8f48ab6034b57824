"""Choose each text's language from its words, how common the language is, and the platform's own tag."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import numpy as np

from weekcast.text.language import kernels
from weekcast.text.language.tables import STEPS_PER_NAT, load_tables

UNDETERMINED = "und"
"""The language of a text that has neither a word nor a tag."""

# In natural units, by how much is posted in each language. The rest have none.
_HEAD_STARTS = {
    4.2: "en es",
    3.5: "pt fr de it ja ar id tr ko ru th nl",
    2.5: "ca pl tl hi zh sv fa uk el ur vi ms fi da no cs ro hu he",
}
_TAG_HEAD_START = 12.0
"""A tag is often just the language of the author's app, so it outweighs a word but not a sentence."""
_OTHER_CODES = {"in": "id", "iw": "he", "ji": "yi", "fil": "tl"}
_LANGUAGE_TAG = re.compile(r"(?!und|zxx|mul|mis|art|q[a-t][a-z])([a-z]{2,3})(?:[-_]|$)")
_NONE, _UNKNOWN = -1, -2
"""In place of a column: no tag, or one of a language outside the model."""
_TEXTS_AT_ONCE = 1_024
_STEPS = STEPS_PER_NAT * kernels.FULL_WEIGHT


class LanguageIdentifier:
    def __init__(self, tables: Mapping[str, np.ndarray]) -> None:
        self.languages: list[str] = tables["languages"].tolist()
        self._columns = {language: column for column, language in enumerate(self.languages)}
        self._names = np.array([*self.languages, UNDETERMINED], object)
        self._tables = tables["lower"], tables["moves"], tables["slots"], tables["rows"]
        self._prior = np.zeros(kernels.WIDTH, np.int32)
        for head_start, languages in _HEAD_STARTS.items():
            self._prior[[self._columns[language] for language in languages.split()]] = -head_start * _STEPS

    def identify(self, texts: Sequence[str], tags: Sequence[str | None] | None = None) -> list[str]:
        """One ISO 639 code per text. `tags` are the languages that the platform or the producer gave, if any."""
        languages = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            languages += self._identify(texts[part], tags[part] if tags else ())
        return languages

    def _identify(self, texts: Sequence[str], tags: Sequence[str | None]) -> list[str]:
        costs = np.tile(self._prior, (len(texts), 1))
        given = {tag: language_of_tag(tag) for tag in set(tags)}
        by_tag = {tag: self._columns.get(language, _UNKNOWN) if language else _NONE for tag, language in given.items()}
        columns = np.fromiter(map(by_tag.__getitem__, tags), int, len(tags)) if tags else np.full(len(texts), _NONE)
        tagged = columns >= 0
        costs[tagged, columns[tagged]] -= round(_TAG_HEAD_START * _STEPS)
        worded = kernels.add_costs(*kernels.code_points(texts), *self._tables, costs)
        chosen = self._cheapest(costs, worded | tagged)
        for index in np.flatnonzero(columns == _UNKNOWN).tolist():
            # The text cannot refute a language that the model does not know.
            chosen[index] = given[tags[index]] or chosen[index]
        return chosen

    def _cheapest(self, costs: np.ndarray, has_evidence: np.ndarray) -> list[str]:
        return self._names[np.where(has_evidence, costs.argmin(axis=1), -1)].tolist()


def language_of_tag(tag: str | None) -> str | None:
    """The language that a BCP 47 tag names, if it names one.

    >>> [language_of_tag(tag) for tag in ("pt-BR", "in", "und", "qme", "English")]
    ['pt', 'id', None, None, None]
    """
    return _language_of_prefix(tag[:4]) if tag else None


@lru_cache(maxsize=1_024)
def _language_of_prefix(prefix: str) -> str | None:
    match = _LANGUAGE_TAG.match(prefix.lower())
    return _OTHER_CODES.get(match[1], match[1]) if match else None


@cache
def _packaged_identifier() -> LanguageIdentifier:
    return LanguageIdentifier(load_tables())


def identify_languages(texts: Sequence[str], tags: Sequence[str | None] | None = None) -> list[str]:
    """`LanguageIdentifier.identify` with the packaged model, which is loaded at the first call.

    >>> identify_languages(["tengo fiebre", "I have a fever", "🤒"])
    ['es', 'en', 'und']
    """
    return _packaged_identifier().identify(texts, tags)
