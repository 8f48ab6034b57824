"""Keys of phrases, and the languages in which a phrase counts."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from weekcast.text.medical.keys import combine, inlined
from weekcast.text.medical.terms import LANGUAGES
from weekcast.text.medical.words import BREAK, Words

OTHER_LANGUAGE = len(LANGUAGES)
EVERY_LANGUAGE = (1 << OTHER_LANGUAGE + 1) - 1
_NUMBERS = {language: number for number, language in enumerate(LANGUAGES)}
# Short posts are often taken for a close neighbour of their language.
_NEIGHBOURS = {"gl": "es", "ca": "es", "an": "es", "af": "nl", "lb": "de", "ms": "id", "az": "tr"}
_NUMBERS |= {near: _NUMBERS[main] for near, main in _NEIGHBOURS.items()}


def language_numbers(langs: Sequence[str]) -> np.ndarray:
    """Each language's position in `LANGUAGES`, or `OTHER_LANGUAGE`."""
    return np.frombuffer(bytes(map(_NUMBERS.get, langs, repeat(OTHER_LANGUAGE))), np.uint8).astype(np.int64)


@inlined
def extend(phrase: int, key: int, mark: int) -> int:
    """The key of a phrase with one more word. A phrase matches across punctuation only if it has some there."""
    return combine(phrase, key + (mark & BREAK != 0))


def phrase_keys(words: Words) -> tuple[np.ndarray, np.ndarray]:
    """The keys of the texts, each taken as a phrase of at least one word; and those of all their beginnings too."""
    keys = words.keys.copy()
    depths = np.arange(len(keys)) - words.bounds[words.owners()]
    for depth in range(1, depths.max(initial=0) + 1):
        at = np.flatnonzero(depths == depth)
        keys[at] = extend(keys[at - 1], keys[at], words.marks[at])  # type: ignore[arg-type]
    return keys[words.bounds[1:] - 1], keys
