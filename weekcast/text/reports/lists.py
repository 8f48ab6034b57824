"""The shipped word lists. Nothing here needs the compiler, so that a board can read them."""

import lzma
from functools import cache
from pathlib import Path
from zlib import crc32

import orjson

LISTS_FILE = Path(__file__).with_name("plain-words.json.xz")

SHORT = 1
"""The lowest bit of a copy key says that it rests on so few words that people may well type them independently."""


@cache
def stored_lists() -> dict[str, dict[str, str]]:
    """By language, the words between spaces.

    `plain` are dictionary words that are neither `stop` words nor people's names, the commonest first.
    `either` are common words that are names too, such as `hope`.
    """
    return orjson.loads(lzma.decompress(LISTS_FILE.read_bytes()))


def word_number(word: str) -> int:
    """What stands for a plain word, in 31 bits."""
    return crc32(word.encode()) >> 1
