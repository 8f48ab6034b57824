"""The packaged names of countries, regions and towns, and how to find them in a stretch of words."""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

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
    def __init__(self, stored: Stored) -> None:
        self.popularity = stored.popularity
        self.meaning = lru_cache(maxsize=20_000)(self._parse)
        self._names = stored.names
        self._meanings = stored.meanings

    def _parse(self, index: int) -> Meaning:
        stored = self._meanings[index]
        doubt, *rest = stored.removeprefix("code").split()
        return Meaning(
            stored.startswith("code"), float(doubt), dict(zip(rest[::2], map(float, rest[1::2]), strict=True))
        )

    def find(self, part: str, typed: str) -> list[Match]:
        """The longest names, left to right, in one of the `parts_of(typed)`."""
        names = self._names
        whole = names.get(part.strip(), -1)
        if whole >= 0:
            return [(whole, True)]
        words = part.split()
        found: list[int] = []
        alone, end = True, 0
        for at, word in enumerate(words):
            if at < end:
                continue
            if word in names or word >= _UNSPACED_SCRIPTS_START:
                meaning, end = self._longest(words, at)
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

    def _longest(self, words: list[str], start: int) -> tuple[int, int]:
        names, phrase = self._names, words[start]
        longest, at = (-1, start + 1), start + 1
        while (meaning := names.get(phrase)) is not None:
            if meaning >= 0:
                longest = meaning, at
            if at == len(words):
                break
            phrase = f"{phrase} {words[at]}"
            at += 1
        if longest[0] < 0 and phrase >= _UNSPACED_SCRIPTS_START:
            # An address in Japanese, Chinese or Thai starts with its largest place, and runs on without spaces.
            starts = (names.get(phrase[:length], -1) for length in range(_LONGEST_UNSPACED_NAME, 1, -1))
            return next((meaning for meaning in starts if meaning >= 0), -1), start + 1
        return longest


@cache
def packaged_gazetteer() -> Gazetteer:
    return Gazetteer(msgspec.msgpack.decode(gzip.decompress(NAMES_FILE.read_bytes()), type=Stored))
