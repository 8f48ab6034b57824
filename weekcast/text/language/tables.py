"""Derive the kernel's tables from langid's model (Lui and Baldwin 2012) and the packaged word frequencies."""

import lzma
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import orjson

from weekcast.text.cache import cached_arrays
from weekcast.text.language import kernels

WORDS_FILE = Path(__file__).with_name("words.json.xz")
WORDS_VERSION = 1
STEPS_PER_NAT = 20
"""Costs are negative log likelihoods, rounded to this many steps per natural unit so that they fit a byte."""

_LANGID_TRUST = 0.2
"""langid counts overlapping byte sequences as if they were independent, which overstates its evidence."""
_WORD_TRUST = 0.8
_UNLISTED_ZIPF = 2.2
"""The frequency assumed for a word that is missing from a language's list, as log10 of uses per billion words."""
_NO_LIST_ZIPF = 4.0
"""A language without a list is given each word's highest frequency in any list, but at most this."""

Frequencies = Mapping[str, Mapping[str, float]]
"""By language, then by word, log10 of its uses per billion words."""


def load_tables() -> dict[str, np.ndarray]:
    sources = [WORDS_FILE, Path(__file__), Path(kernels.__file__)]
    return cached_arrays("language", sources, lambda: build_tables(*_packaged_words()))


def build_tables(frequencies: Frequencies, fully_listed: list[str]) -> dict[str, np.ndarray]:
    """`fully_listed` are the languages whose lists are long enough for a word's absence to count against them."""
    languages, moves, state_rows = _langid_tables()
    lower = np.array([ord(lower_letter(chr(point)) or "\0") for point in range(kernels.CODE_POINTS)], np.uint16)
    words = sorted({word for listed in frequencies.values() for word in listed})
    points, ends = kernels.code_points(words)
    slots = np.zeros(1 << (2 * len(words)).bit_length(), np.uint64)

    spelled = np.zeros((len(words), kernels.WIDTH), np.int32)
    kernels.add_costs(points, ends, lower, moves, slots, state_rows, spelled)
    spelled //= kernels.FULL_WEIGHT
    index = {word: number for number, word in enumerate(words)}
    bonus = np.zeros((len(languages), len(words)), np.int16)
    for language, listed in frequencies.items():
        bonus[languages.index(language), [index[word] for word in listed]] = _bonus(np.array(list(listed.values())))
    benefit_of_doubt = np.minimum(bonus.max(axis=0), _bonus(np.array(_NO_LIST_ZIPF)))
    for column, language in enumerate(languages):
        if language not in fully_listed:
            np.maximum(bonus[column], benefit_of_doubt, out=bonus[column])
    spelled[:, : len(languages)] -= bonus.T

    kernels.index_words(points, ends, len(state_rows), slots)
    rows = np.vstack([state_rows, _byte_rows(spelled[:, : len(languages)])])
    return {"languages": np.array(languages), "lower": lower, "moves": moves, "slots": slots, "rows": rows}


def lower_letter(character: str) -> str:
    """The lower case of a letter or a mark on one, and nothing for any other character."""
    is_letter = unicodedata.category(character) in ("Ll", "Lu", "Lt", "Lo", "Lm", "Mn", "Mc")
    is_emoji_part = "\ufe00" <= character <= "\ufe0f"
    return character.lower()[0] if is_letter and not is_emoji_part else ""


def _bonus(zipf: np.ndarray) -> np.ndarray:
    return np.rint(_WORD_TRUST * STEPS_PER_NAT * np.log1p(10 ** (zipf - _UNLISTED_ZIPF))).astype(np.int16)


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


def _packaged_words() -> tuple[Frequencies, list[str]]:
    stored = orjson.loads(lzma.decompress(WORDS_FILE.read_bytes()))
    assert stored["version"] == WORDS_VERSION
    frequencies = {
        language: {word: float(zipf) for zipf, words in bands.items() for word in words.split()}
        for language, bands in stored["words"].items()
    }
    return frequencies, stored["fully_listed"]
