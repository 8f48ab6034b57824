"""Find the lexicon's terms in words: the leftmost, longest phrase, else part of a hashtag or a known ending."""

from typing import NamedTuple

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.keys import combine, find, inlined
from weekcast.text.medical.lexicon import (
    CONCEPT,
    ENDING,
    LINKING,
    LOOSE,
    NOT_MEDICAL,
    OPENS_LOOSE,
    SHORTEST_ENDING,
    SURE,
    SURE_IN_CAPITALS,
    TYPES,
    UNSURE,
    UNSURE_IN_CAPITALS,
    WITH_DRUG,
    WORDS_AFTER,
    WORDS_BEFORE,
    Index,
)
from weekcast.text.medical.phrases import EVERY_LANGUAGE, extend
from weekcast.text.medical.words import ADDRESS, BREAK, CAPITAL, HASHTAG, PACKED_LETTERS, UPPER, Words, pack, word_key

NOTHING, HEALTH_CONTEXT, A_DRUG = range(3)
_SHORTEST_WITH_ENDING = 7
_SHORTEST_IN_HASHTAG = 5
_LONGEST_HASHTAG = 40
_LONGEST_LOOSE_WORDS = 9
_DISEASE = TYPES.index("disease")


class Spans(NamedTuple):
    """Stretches of words that stand for a concept, in the order of the batch."""

    texts: np.ndarray
    concepts: np.ndarray
    firsts: np.ndarray
    stops: np.ndarray
    """The word after the last."""
    starts: np.ndarray
    ends: np.ndarray
    """Positions of characters, as in `Words`."""
    needs: np.ndarray
    """What else the text must have for the term to count: `NOTHING`, `HEALTH_CONTEXT` or `A_DRUG`."""

    def where(self, keep: np.ndarray) -> "Spans":
        return Spans(*(column[keep] for column in self))

    def spread(self, values: np.ndarray | int, word_count: int) -> np.ndarray:
        """Per word, the value of the span that it is in, or 0."""
        steps = np.zeros(word_count + 1, np.int64)
        steps[self.firsts] = values
        steps[self.stops] -= values
        return steps[:-1].cumsum()


def match(index: Index, words: Words, languages: np.ndarray) -> Spans:
    """Every term, sure or not, and every word that shows a text to be about health."""
    found = np.empty((len(words.keys), len(Spans._fields)), np.int64)
    arrays = (words.letters, words.bounds, words.keys, words.starts, words.ends, words.marks)
    count = _match(index.table, index.entries, index.types, *arrays, languages, found)
    return Spans(*found[:count].T.copy())


@kernel
def _match(
    table: np.ndarray,
    entries: np.ndarray,
    types: np.ndarray,
    letters: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    marks: np.ndarray,
    languages: np.ndarray,
    found: np.ndarray,
) -> int:
    count = 0
    for text in range(len(languages)):
        word, limit, language = bounds[text], bounds[text + 1], 1 << languages[text]
        free = word  # The first word that no match has taken.
        while word < limit:
            row, stop, sure = -1, word + 1, True
            known = find(table, keys[word])
            if known >= 0:
                row, stop, sure = _longest(table, entries, keys, marks, word, bounds[text], limit, language)
                if entries[known, OPENS_LOOSE]:
                    loose = _loose(table, entries, keys, marks, word, limit, language)
                    if loose[1] > stop:
                        row, stop, sure = loose
            if row >= 0:
                first, last = word + entries[row, WORDS_BEFORE], stop - 1 - entries[row, WORDS_AFTER]
                # "have a [cold]" gives way to "cold beer", which reaches further.
                if (
                    first > word
                    and _longest(table, entries, keys, marks, first, bounds[text], limit, language)[1] > stop
                ):
                    word = first
                    continue
                start, end = starts[first], ends[last]
            else:
                first, last, start, end = word, word, starts[word], ends[word]
                if end - start >= _SHORTEST_WITH_ENDING and not marks[word] & ADDRESS:
                    if marks[word] & HASHTAG and end - start <= _LONGEST_HASHTAG:
                        row, start, end = _in_hashtag(table, entries, types, letters, start, end)
                    if row < 0:
                        row = _by_ending(table, entries, letters, start, end)
            if row < 0 or first < free:
                word += 1
                continue
            if entries[row, CONCEPT] != NOT_MEDICAL:
                needs = NOTHING if sure else A_DRUG if entries[row, WITH_DRUG] else HEALTH_CONTEXT
                for column, value in enumerate((text, np.int64(entries[row, CONCEPT]), first, last + 1)):
                    found[count, column] = value
                found[count, 4], found[count, 5], found[count, 6] = start, end, needs
                count += 1
            # A term's last word may be the neighbour that the next one needs: "dolor de cabeza y garganta".
            word, free = max(last, word + 1), last + 1
    return count


@inlined
def _longest(
    table: np.ndarray,
    entries: np.ndarray,
    keys: np.ndarray,
    marks: np.ndarray,
    word: int,
    lowest: int,
    limit: int,
    language: int,
) -> tuple[int, int, bool]:
    """The row of the longest term that begins at a word (or -1), the word after it, and whether it is sure."""
    shouted = lowest < word < limit - 1 and marks[word - 1] & marks[word + 1] & UPPER
    capitals = marks[word] & HASHTAG or (marks[word] & UPPER and not shouted)
    best, best_stop, best_sure = -1, word + 1, True
    key, stop = keys[word], word + 1
    row = find(table, key)
    while row >= 0:
        sure = entries[row, SURE] | (entries[row, SURE_IN_CAPITALS] if capitals else 0)
        unsure = entries[row, UNSURE] | (entries[row, UNSURE_IN_CAPITALS] if capitals else 0)
        if (sure | unsure) & language:
            best, best_stop, best_sure = row, stop, sure & language != 0
        if stop == limit:
            break
        key, stop = extend(key, keys[stop], marks[stop]), stop + 1
        row = find(table, key)
        capitals = capitals or marks[stop - 1] & CAPITAL
    return best, best_stop, best_sure


@inlined
def _loose(
    table: np.ndarray, entries: np.ndarray, keys: np.ndarray, marks: np.ndarray, word: int, limit: int, language: int
) -> tuple[int, int, bool]:
    """As `_longest`, for the terms that may have linking words inside."""
    best, best_stop, best_sure = -1, word + 1, True
    key = combine(keys[word], LOOSE)
    for following in range(word + 1, min(limit, word + _LONGEST_LOOSE_WORDS)):
        if marks[following] & BREAK:
            break
        longer = extend(key, keys[following], 0)
        row = find(table, longer)
        if row >= 0:
            key = longer
            if (entries[row, SURE] | entries[row, UNSURE]) & language:
                best, best_stop, best_sure = row, following + 1, entries[row, SURE] & language != 0
        elif find(table, combine(keys[following], LINKING)) < 0:
            break
    return best, best_stop, best_sure


@inlined
def _in_hashtag(
    table: np.ndarray, entries: np.ndarray, types: np.ndarray, letters: np.ndarray, start: int, end: int
) -> tuple[int, int, int]:
    """The longest unambiguous disease that begins or ends a hashtag such as #worlddiabetes, with its place."""
    for length in range(end - start - 2, _SHORTEST_IN_HASHTAG - 1, -1):
        for left in (start, end - length):
            row = find(table, word_key(letters, left, left + length))
            if row >= 0 and entries[row, SURE] == EVERY_LANGUAGE:
                concept = entries[row, CONCEPT]
                if concept >= 0 and types[concept] == _DISEASE:
                    return row, left, left + length
    return -1, start, end


@inlined
def _by_ending(table: np.ndarray, entries: np.ndarray, letters: np.ndarray, start: int, end: int) -> int:
    """The row of the longest known ending of a word, singular or plural, that leaves a stem of three letters."""
    best = -1
    for stop in range(end - 1 if letters[end - 1] == ord("s") else end, end + 1):
        for length in range(SHORTEST_ENDING, min(PACKED_LETTERS, stop - start - 3) + 1):
            row = find(table, combine(pack(letters, stop - length, stop), ENDING))
            if row < 0:
                break
            best = row if entries[row, SURE] else best
    return best
