"""Derive the kernel's tables from langid's model (Lui and Baldwin 2012) and the packaged word frequencies."""

import lzma
import unicodedata
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from weekcast.text.cache import cached_arrays
from weekcast.text.language import kernels

WORDS_FILE = Path(__file__).with_name("words.json.xz")
STEPS_PER_NAT = 20
"""Costs are negative log likelihoods, rounded to this many steps per natural unit so that they fit a byte."""

_LANGID_TRUST = 0.4
"""langid counts overlapping byte sequences as if they were independent, which overstates its evidence."""
_WORD_TRUST = 0.8
_RARE_ZIPF = 2.2
"""A word says little if it is rarer than this Zipf frequency."""
_NO_LIST_ZIPF = 4.5
"""`WordList.unlisted_zipf` for a language without a list."""
_WORDS_AT_ONCE = 20_000


class WordList(msgspec.Struct):
    """A language's common words. A Zipf frequency is log10 of the uses per billion words."""

    bands: dict[float, str]
    """By Zipf frequency, the words that have it, between spaces."""
    unlisted_zipf: float = _NO_LIST_ZIPF
    """What is assumed for any other word, though never more than it has in some other language's list."""


class WordLists(msgspec.Struct):
    """The content of `WORDS_FILE`."""

    version: Literal[1]
    languages: dict[str, WordList]


def load_tables() -> dict[str, np.ndarray]:
    sources = [WORDS_FILE, Path(__file__), Path(kernels.__file__)]
    return cached_arrays("language", sources, lambda: build_tables(_packaged_words()))


def build_tables(stored: WordLists) -> dict[str, np.ndarray]:
    languages, moves, state_rows = _langid_tables()
    lower = np.array([ord(lower_letter(chr(point)) or "\0") for point in range(kernels.CODE_POINTS)], np.uint16)
    lists = [stored.languages.get(language, WordList({})) for language in languages]
    frequencies = [{word: zipf for zipf, band in listed.bands.items() for word in band.split()} for listed in lists]
    unlisted = np.array([listed.unlisted_zipf for listed in lists])
    words = sorted({word for listed in frequencies for word in listed})
    no_words = np.zeros(1, np.uint64)
    rows = np.empty((len(state_rows) + len(words), kernels.WIDTH), np.uint8)
    rows[: len(state_rows)] = state_rows
    for start in range(0, len(words), _WORDS_AT_ONCE):
        some = words[start : start + _WORDS_AT_ONCE]
        spelled = np.zeros((len(some), kernels.WIDTH), np.int32)
        kernels.add_costs(*kernels.code_points(some), lower, moves, no_words, state_rows, spelled)
        bonuses = _bonuses(some, frequencies, unlisted)
        costs = spelled[:, : len(languages)] // kernels.FULL_WEIGHT - bonuses
        rows[len(state_rows) + start :][: len(some)] = _byte_rows(costs)
    slots = np.zeros(1 << (2 * len(words)).bit_length(), np.uint64)
    kernels.index_words(*kernels.code_points(words), len(state_rows), slots)
    return {"languages": np.array(languages), "lower": lower, "moves": moves, "slots": slots, "rows": rows}


def lower_letter(character: str) -> str:
    """The lower case of a letter or a mark on one, and nothing for any other character."""
    is_letter = unicodedata.category(character) in ("Ll", "Lu", "Lt", "Lo", "Lm", "Mn", "Mc")
    is_emoji_part = "\ufe00" <= character <= "\ufe0f"
    return character.lower()[0] if is_letter and not is_emoji_part else ""


def _bonuses(words: list[str], lists: list[dict[str, float]], unlisted: np.ndarray) -> np.ndarray:
    """By word and language, what the word's frequency takes off its cost."""
    index = {word: number for number, word in enumerate(words)}
    zipf = np.zeros((len(words), len(lists)), np.float32)
    for column, listed in enumerate(lists):
        shared = list(index.keys() & listed.keys())
        zipf[[index[word] for word in shared], column] = [listed[word] for word in shared]
    zipf = np.maximum(zipf, np.minimum(zipf.max(axis=1, keepdims=True), unlisted, dtype=np.float32))
    return np.rint(_WORD_TRUST * STEPS_PER_NAT * np.log1p(10 ** (zipf - _RARE_ZIPF)))


def _langid_tables() -> tuple[list[str], np.ndarray, np.ndarray]:
    from langid import langid

    model = langid.LanguageIdentifier.from_modelstring(langid.model)
    moves = np.array(model.tk_nextmove, np.uint16).reshape(-1, 256)
    costs = np.zeros((len(moves), len(model.nb_classes)))
    for state, features in model.tk_output.items():
        costs[state] = -model.nb_ptc[list(features)].sum(axis=0)
    return list(model.nb_classes), moves, _byte_rows(np.rint(costs * _LANGID_TRUST * STEPS_PER_NAT))


def _byte_rows(costs: np.ndarray) -> np.ndarray:
    """Each row's costs above its least, capped so that one word cannot outvote a sentence. It changes `costs`."""
    costs -= costs.min(axis=1, keepdims=True)
    rows = np.full((len(costs), kernels.WIDTH), 255, np.uint8)
    rows[:, : costs.shape[1]] = costs.clip(max=255, out=costs)
    return rows


def _packaged_words() -> WordLists:
    return msgspec.json.decode(lzma.decompress(WORDS_FILE.read_bytes()), type=WordLists)
