"""The packaged names of countries, regions and towns, and how to find them in a stretch of words."""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from weekcast.text.cache import cached_arrays
from weekcast.text.medical import keys

NAMES_FILE = Path(__file__).with_name("names.msgpack.gz")

_FILLER = frozenset({
    "north", "south", "east", "west", "northern", "southern", "eastern", "western", "northeast", "northwest",
    "southeast", "southwest", "central", "upstate", "downtown", "greater", "metro", "area", "city", "county", "co",
    "district", "province", "region", "state", "coast", "near", "in", "from", "at", "of", "the", "and", "based",
    "somewhere", "sunny", "beautiful", "currently", "now", "via", "to", "by", "de", "do", "da", "del", "en", "em",
    "y", "e", "ciudad", "cidade", "provincia", "estado",
})  # fmt: skip
_STREETS = frozenset({"street", "st", "road", "rd", "avenue", "ave", "blvd", "lane", "drive"})
_UNSPACED_SCRIPTS_START = "\u0e00"
_LONGEST_UNSPACED_NAME = 16
_MEANINGS_KEPT = 20_000
_UNLISTED = -2


class Stored(msgspec.Struct):
    """The gazetteer's file."""

    version: Literal[1]
    names: dict[str, int]
    """Each name's index in `meanings`. The first words of a longer name are listed too, as -1 if they are no name."""
    meanings: list[str]
    """Like `0.3 US-TX 4.4 FR-IDF 6.3`: a `Meaning`'s doubt, then its sizes. A leading `code` marks an abbreviation."""
    popularity: dict[str, float]
    """By country, what to add to a size because more or fewer of its people post than the world's average."""


class Meaning(NamedTuple):
    """What a name may stand for."""

    is_code: bool
    doubt: float
    """How much more common the word is than places of its size explain, as log10: high for Hope, 0 for Hamburg."""
    sizes: dict[str, float]
    """By ISO 3166 code, log10 of the population that goes by this name there. Empty for Europe or Narnia."""


Match = tuple[int, bool]
"""A name's index in `meanings`, and whether it stands alone: beside nothing but names and words such as `north`."""


class Gazetteer:
    """It holds the names as hashes in arrays, which take a fifth of the memory of a dictionary."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.popularity: dict[str, float] = msgspec.msgpack.decode(arrays["popularity"].data)
        self.meaning = lru_cache(_MEANINGS_KEPT)(self._parse)
        self._table, self._indexes = arrays["table"].data, arrays["indexes"].data
        self._meanings, self._bounds = arrays["meanings"].data, arrays["bounds"].data

    def _index_of(self, name: str) -> int:
        """As in `Stored.names`, or `_UNLISTED`."""
        position = keys.find(self._table, _key(name))
        return self._indexes[position] if position >= 0 else _UNLISTED

    def _parse(self, index: int) -> Meaning:
        stored = str(self._meanings[self._bounds[index] : self._bounds[index + 1]], "ascii")
        doubt, *rest = stored.removeprefix("code").split()
        return Meaning(
            stored.startswith("code"), float(doubt), dict(zip(rest[::2], map(float, rest[1::2]), strict=True))
        )

    def find(self, part: str, typed: str) -> list[Match]:
        """The longest names, left to right, in one of the `parts_of(typed)`."""
        whole = self._index_of(part.strip())
        if whole >= 0:
            return [(whole, True)]
        words = part.split()
        found: list[int] = []
        alone, end = True, 0
        for at, word in enumerate(words):
            if at < end:
                continue
            meaning = self._index_of(word) if len(words) > 1 else whole
            if meaning != _UNLISTED or word >= _UNSPACED_SCRIPTS_START:
                meaning, end = self._longest(words, at, meaning)
                is_last = end == len(words)
                if meaning < 0 or (not is_last and words[end] in _STREETS):
                    is_name = False
                elif self.meaning(meaning).is_code:
                    # Capitals mark a code unless all is in capitals. So does its position in "austin tx".
                    in_capitals = word.upper() in typed and (is_last or not typed.isupper())
                    is_name = in_capitals or (is_last and alone and bool(found))
                else:
                    is_name = end > at + 1 or word not in _FILLER
                if is_name:
                    found.append(meaning)
                    continue
            alone = alone and (word in _FILLER or word.isdigit())
        return [(meaning, alone) for meaning in found]

    def _longest(self, words: list[str], start: int, meaning: int) -> tuple[int, int]:
        """The index and the end of the longest name from a word on, given the index of that word alone."""
        phrase = words[start]
        longest, at = (-1, start + 1), start + 1
        while meaning != _UNLISTED:
            if meaning >= 0:
                longest = meaning, at
            if at == len(words):
                break
            phrase = f"{phrase} {words[at]}"
            meaning, at = self._index_of(phrase), at + 1
        if longest[0] < 0 and phrase >= _UNSPACED_SCRIPTS_START:
            # An address in Japanese, Chinese or Thai starts with its largest place, and runs on without spaces.
            starts = (self._index_of(phrase[:length]) for length in range(_LONGEST_UNSPACED_NAME, 1, -1))
            return next((meaning for meaning in starts if meaning >= 0), -1), start + 1
        return longest


@cache
def packaged_gazetteer() -> Gazetteer:
    return Gazetteer(cached_arrays("gazetteer", [NAMES_FILE, Path(__file__), Path(keys.__file__)], _packaged_arrays))


def _packaged_arrays() -> dict[str, np.ndarray]:
    stored = msgspec.msgpack.decode(gzip.decompress(NAMES_FILE.read_bytes()), type=Stored)
    return {
        "table": keys.key_table(np.fromiter(map(_key, stored.names), np.int64)),
        "indexes": np.fromiter(stored.names.values(), np.int32),
        "meanings": np.frombuffer("".join(stored.meanings).encode("ascii"), np.uint8),
        "bounds": np.cumsum([0, *map(len, stored.meanings)]),
        "popularity": np.frombuffer(msgspec.msgpack.encode(stored.popularity), np.uint8),
    }


def _key(name: str) -> int:
    return xxh3_64_intdigest(name.encode(errors="surrogatepass")) >> 1
