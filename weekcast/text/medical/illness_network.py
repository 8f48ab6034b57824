"""The second model of illness reports: a small recurrent network that reads the words on either side of a mention.

One GRU (Cho et al. 2014) reads up to the mention's end and another backwards to its start, and a hidden layer joins
them. So it can tell "my son gave me flu" from "this song gave me flu", which adding up phrases hardly can.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.illness_signs import Signed, trailing_zeros
from weekcast.text.medical.keys import find, inlined
from weekcast.text.medical.matching import Spans
from weekcast.text.medical.weights import Weights

WIDTH = 24
"""The length of a word's vector, and of a GRU's state."""
WINDOW_WORDS = 12
JUDGED_MENTIONS = 3
"""Only a text's first few are read, or the best score of a long text would be high by chance."""
_GATES = 3 * WIDTH


class Network(NamedTuple):
    """A layer is a matrix with a row for each input, and a last row of biases."""

    vectors: Weights
    """Of words and concepts. Its constants are those of the signs, and then that of every word."""
    gates: np.ndarray
    """For each direction, a layer on the word and one on the state. Each gives reset, update and candidate, in turn."""
    hidden: np.ndarray
    output: np.ndarray

    def save(self, path: Path) -> None:
        self.vectors.save(path, gates=self.gates, hidden=self.hidden, output=self.output)

    @classmethod
    def load(cls, path: Path) -> "Network":
        with np.load(path, allow_pickle=False) as stored:
            return cls(Weights.load(path), stored["gates"], stored["hidden"], stored["output"])


def judged(mentions: Spans, asserted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The texts, first words and stops of the mentions that the network reads."""
    chosen = np.flatnonzero(asserted)
    texts = mentions.texts[chosen]
    chosen = chosen[np.arange(len(texts)) - np.searchsorted(texts, texts) < JUDGED_MENTIONS]
    return mentions.texts[chosen], mentions.firsts[chosen], mentions.stops[chosen]


def scores(network: Network, words: Signed, mentions: Spans, asserted: np.ndarray) -> np.ndarray:
    """Per text, the highest log odds that one of its asserted mentions is reported; minus infinity if it has none."""
    best, vectors = np.full(len(words.bounds) - 1, -np.inf), network.vectors
    _score(vectors.table, vectors.values, vectors.constants, *network[1:], *words, *judged(mentions, asserted), best)
    return best


@kernel
def _score(
    table: np.ndarray,
    vectors: np.ndarray,
    of_signs: np.ndarray,
    gates: np.ndarray,
    hidden: np.ndarray,
    output: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    concepts: np.ndarray,
    signs: np.ndarray,
    texts: np.ndarray,
    firsts: np.ndarray,
    stops: np.ndarray,
    best: np.ndarray,
) -> None:
    vector, joined, score = np.empty(WIDTH, np.float32), np.empty(hidden.shape[1], np.float32), np.empty(1, np.float32)
    of_word, of_state = np.empty(_GATES, np.float32), np.empty(_GATES, np.float32)
    states = np.empty(2 * WIDTH, np.float32)
    for text, first, stop in zip(texts, firsts, stops):  # noqa: B905 (numba has no `strict`)
        states[:] = 0
        forwards = range(max(bounds[text], stop - WINDOW_WORDS), stop, 1)
        backwards = range(min(bounds[text + 1], first + WINDOW_WORDS) - 1, first - 1, -1)
        for direction, window in enumerate((forwards, backwards)):
            state = states[direction * WIDTH : (direction + 1) * WIDTH]
            on_word, on_state = gates[direction, 0], gates[direction, 1]
            for word in window:
                _embed(table, vectors, of_signs, keys[word], concepts[word], signs[word], vector)
                _apply(on_word, vector, of_word)
                _apply(on_state, state, of_state)
                _update(of_word, of_state, state)
        _apply(hidden, states, joined)
        for unit in range(len(joined)):
            joined[unit] = max(joined[unit], 0)
        _apply(output, joined, score)
        best[text] = max(best[text], score[0])


@inlined
def _embed(
    table: np.ndarray, vectors: np.ndarray, of_signs: np.ndarray, key: int, concept: int, signs: int, vector: np.ndarray
) -> None:
    of_key, of_concept = find(table, key), find(table, concept) if concept else -1
    for unit in range(WIDTH):
        vector[unit] = of_signs[-1, unit] + vectors[of_key, unit] + vectors[of_concept, unit]
    while signs:
        bit = trailing_zeros(signs)
        for unit in range(WIDTH):
            vector[unit] += of_signs[bit, unit]
        signs &= signs - 1


@inlined
def _apply(layer: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    for unit in range(len(outputs)):
        outputs[unit] = layer[-1, unit]
    # Taking four inputs at a time saves most of the writes. Every layer has a multiple of four.
    for row in range(0, len(inputs), 4):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        for unit in range(len(outputs)):
            first_two = a * layer[row, unit] + b * layer[row + 1, unit]
            outputs[unit] += first_two + (c * layer[row + 2, unit] + d * layer[row + 3, unit])


@inlined
def _update(of_word: np.ndarray, of_state: np.ndarray, state: np.ndarray) -> None:
    half = np.float32(0.5)
    for unit in range(2 * WIDTH):
        of_word[unit] = half + half * _tanh(half * (of_word[unit] + of_state[unit]))
    for unit in range(WIDTH):
        candidate = _tanh(of_word[2 * WIDTH + unit] + of_word[unit] * of_state[2 * WIDTH + unit])
        state[unit] = candidate + of_word[WIDTH + unit] * (state[unit] - candidate)


@inlined
def _tanh(value: np.float32) -> np.float32:
    """Padé's approximation, within 0.002. Unlike `math.tanh`, it can be worked out for eight values at once."""
    value = min(max(value, np.float32(-3.65)), np.float32(3.65))
    square = value * value
    above = np.float32(945) + square * (np.float32(105) + square)
    return value * above / (np.float32(945) + square * (np.float32(420) + np.float32(15) * square))
