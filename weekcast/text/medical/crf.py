"""A linear-chain CRF for the disease names that the dictionary misses, or finds only a part of.

It is trained on Spanish tweets by `training/mention_crf.py`, and sees the dictionary's matches as features.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.keys import feature_keys
from weekcast.text.medical.lexicon import Index
from weekcast.text.medical.matching import NOTHING, Spans
from weekcast.text.medical.terms import DATA
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import ADDRESS, STOP, Words

WEIGHTS_FILE = DATA / "crf.npz"
OUTSIDE, BEGIN, INSIDE = range(3)
_IMPOSSIBLE = -1e9


class Stretches(NamedTuple):
    firsts: np.ndarray
    stops: np.ndarray


@cache
def trained_weights() -> Weights:
    return Weights.load(WEIGHTS_FILE)


def features(index: Index, words: Words, terms: Spans) -> np.ndarray:
    """A row of keys for each template, with a column for each word."""
    count = len(words.keys)
    word, marks = words.keys, words.marks.astype(np.int64)
    head, tail = words.beginnings(5), words.packed(words.starts, words.ends)
    term = terms.spread(2 + 2 * (terms.needs == NOTHING) + 4 * index.types[terms.concepts], count)
    term[terms.firsts] += 1
    last, last_term, following = words.before(word), words.before(term), words.after(word)
    second_last_term, next_term, ending = words.before(last_term), words.after(term), tail & 0xFFFF
    templates = [
        (word, term),
        (term, marks),
        (tail & 0xFF_FFFF, term > 0),
        (tail & 0xFF_FFFF_FFFF, term > 0),
        (head, term > 0),
        (last, term > 0),
        (following, term > 0),
        (last, word),
        (word, following),
        (word, last_term),
        (word, next_term),
        (ending, last_term << 16 | term << 8 | marks),
        (last, second_last_term << 16 | term << 8 | marks),
        (term << 16 | next_term << 8 | last_term, marks << 8 | words.after(marks)),
        (words.before(last), last),
    ]
    return feature_keys(templates)


def find_stretches(weights: Weights, index: Index, words: Words, terms: Spans) -> Stretches:
    """The stretches of words that name a disease."""
    scores = weights.totals(features(index, words, terms))
    scores[words.marks & ADDRESS != 0, BEGIN:] = _IMPOSSIBLE
    scores[words.marks & STOP != 0, INSIDE] = _IMPOSSIBLE
    labels = np.zeros(len(scores) + 1, np.int64)
    _viterbi(scores, weights.constants, words.bounds, np.empty(scores.shape, np.int64), labels)
    ends = (labels[:-1] != OUTSIDE) & (labels[1:] != INSIDE)
    return Stretches(np.flatnonzero(labels == BEGIN), np.flatnonzero(ends) + 1)


@kernel
def _viterbi(
    scores: np.ndarray, transitions: np.ndarray, bounds: np.ndarray, best_before: np.ndarray, labels: np.ndarray
) -> None:
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1] - 1
        if last < first:
            continue
        for word in range(first + 1, last + 1):
            for label in range(3):
                best = -np.inf
                for before in range(BEGIN if label == INSIDE else OUTSIDE, 3):
                    score = scores[word - 1, before] + transitions[before, label]
                    if score > best:
                        best, best_before[word, label] = score, before
                scores[word, label] += best
        for label in range(3):
            if scores[last, label] > scores[last, labels[last]]:
                labels[last] = label
        for word in range(last, first, -1):
            labels[word - 1] = best_before[word, labels[word]]
