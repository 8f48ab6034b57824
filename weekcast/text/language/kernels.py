"""The compiled loops that cut texts into words and add up what each word costs in each language.

A table holds one row of costs per state of langid's byte automaton, then one per common word. A common word adds
its own row. Any other word adds the rows of the states that its bytes pass through.
"""

from collections.abc import Sequence

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.keys import inlined

WIDTH = 112
"""The columns of a row: the 97 languages, padded to whole vector registers."""
FULL_WEIGHT = 2
"""What an ordinary word counts for. Hashtags and capitalised words, which are often names, count 1."""
CODE_POINTS = 0x10000
"""Letters past this plane are decoration in posts, and are passed over."""

_MAX_LETTERS = 4_000
_STRETCH_LETTERS = 20
_CLEAR_LEAD = 20 * 40
"""20 natural units: the next language is half a billion times less likely."""
_MOST_SKIPPED = 3
"""In stretches, between two that are read."""
_DIGEST, _END, _WEIGHT, _SLOT = range(4)
_SPACE, _AT, _HASH, _COLON, _SLASH, _DOT = map(ord, " @#:/.")
_ROW_MASK = np.uint64((1 << 24) - 1)
_SEED, _MULTIPLIER = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)


def code_points(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """All the texts end to end, and where each one ends."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return points, np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()


@inlined
def _mix(digest: np.uint64, letter: int) -> np.uint64:
    digest = (digest ^ np.uint64(letter)) * _MULTIPLIER
    return digest ^ (digest >> np.uint64(29))


@inlined
def _find_slot(slots: np.ndarray, digest: np.uint64) -> int:
    """A slot holds the high bits of a word's digest, then its row. The word's own slot, or else an empty one."""
    mask = len(slots) - 1
    at = np.int64(digest) & mask
    while slots[at] and (slots[at] ^ digest) > _ROW_MASK:
        at = (at + 1) & mask
    return int(at)


@kernel
def index_words(points: np.ndarray, ends: np.ndarray, first_row: int, slots: np.ndarray) -> None:
    """Fill `slots`, whose length is a power of two, so that each lower-case word finds its row."""
    start = 0
    for index, end in enumerate(ends):
        digest = _SEED
        for letter in points[start:end]:
            digest = _mix(digest, letter)
        slots[_find_slot(slots, digest)] = (digest & ~_ROW_MASK) | np.uint64(first_row + index)
        start = end


@inlined
def _spell(word: np.ndarray, moves: np.ndarray, weight: int, found: np.ndarray, count: int) -> int:
    """Note the automaton's states for the word's UTF-8 bytes, with a space on each side."""
    state = moves[0, _SPACE]
    for letter in word:
        if letter < 0x80:
            state = moves[state, letter]
        else:
            if letter < 0x800:
                state = moves[state, 0xC0 | letter >> 6]
            else:
                state = moves[state, 0xE0 | letter >> 12]
                found[count, 0], found[count, 1] = state, weight
                count += 1
                state = moves[state, 0x80 | letter >> 6 & 0x3F]
            found[count, 0], found[count, 1] = state, weight
            count += 1
            state = moves[state, 0x80 | letter & 0x3F]
        found[count, 0], found[count, 1] = state, weight
        count += 1
    found[count, 0], found[count, 1] = moves[state, _SPACE], weight
    return count + 1


@kernel
def add_costs(
    points: np.ndarray,
    ends: np.ndarray,
    lower: np.ndarray,
    moves: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    costs: np.ndarray,
) -> np.ndarray:
    """Add each text's words to its row of `costs`, and say which texts had any. Handles and links are not words.

    `lower` gives each letter's lower case, and 0 for any other code point. A text is read in stretches of a few words.
    While one language is far ahead, only samples of the rest are read, and each counts for what was skipped too.
    """
    worded = np.zeros(len(ends), np.bool_)
    letters = np.empty(_MAX_LETTERS, np.uint16)
    words = np.empty((_STRETCH_LETTERS, 4), np.uint64)
    found = np.empty((4 * _MAX_LETTERS, 2), np.uint32)
    total = np.empty(WIDTH, np.int32)
    start = 0
    for index, end in enumerate(ends):
        at, times, letters_left = start, 1, _MAX_LETTERS
        while at < end and letters_left:
            began = at
            at, size = _cut_words(points, start, at, end, lower, letters_left, letters, words)
            if not size:
                break
            worded[index] = True
            letters_left -= int(np.int64(words[size - 1, _END]))
            _add_rows(rows, found, _find_rows(letters, words, size, moves, slots, found), total)
            for column in range(WIDTH):
                costs[index, column] += total[column] * times
            times = 1
            if at < end and _is_clear(costs, index):
                # The last words are always read: a post may open in one language and go on in another.
                skipped = max(0, min(_MOST_SKIPPED, (end - at) // (at - began) - 1))
                times, at = 1 + skipped, at + skipped * (at - began)
                while skipped and at < end and points[at] > _SPACE:
                    at += 1
        start = end
    return worded


@inlined
def _cut_words(
    points: np.ndarray,
    start: int,
    at: int,
    end: int,
    lower: np.ndarray,
    most: int,
    letters: np.ndarray,
    words: np.ndarray,
) -> tuple[int, int]:
    """Read a stretch from `at` into `letters` and `words`. Return where it ends, and its number of words."""
    size = length = 0
    while at < end and length < min(most, _STRETCH_LETTERS):
        first = points[at]
        if first == _AT:
            at += 1
            while at < end and (0x30 <= points[at] < 0x7B or points[at] == _DOT):
                at += 1
            continue
        if first >= CODE_POINTS or not lower[first]:
            at += 1
            continue
        is_name = lower[first] != first or (at > start and points[at - 1] == _HASH)
        digest, begins, previous, run = _SEED, length, 0, 0
        while at < end and length < most:
            point = points[np.uint64(at)]
            letter = lower[point] if point < CODE_POINTS else 0
            if not letter:
                break
            run = run + 1 if letter == previous else 0
            if run < 2:  # "sooooo" is read as "soo".
                letters[np.uint64(length)] = previous = letter
                digest = _mix(digest, letter)
                length += 1
            at += 1
        if at + 1 < end and points[at] == _COLON and points[at + 1] == _SLASH:
            length = begins
            while at < end and _SPACE < points[at] < 0x80:
                at += 1
            continue
        words[size, _DIGEST], words[size, _END], words[size, _WEIGHT] = digest, length, 1 if is_name else FULL_WEIGHT
        size += 1
    return at, size


@inlined
def _find_rows(
    letters: np.ndarray, words: np.ndarray, size: int, moves: np.ndarray, slots: np.ndarray, found: np.ndarray
) -> int:
    """Note each word's rows and their weights in `found`, and return how many there are."""
    # The tables exceed the processor's cache. In a loop without branches it can wait for several reads at once.
    for word in range(size):
        words[word, _SLOT] = slots[words[word, _DIGEST] & np.uint64(len(slots) - 1)]
    count = begins = 0
    for word in range(size):
        slot, digest, ends = words[word, _SLOT], words[word, _DIGEST], int(np.int64(words[word, _END]))
        if slot and (slot ^ digest) > _ROW_MASK:
            slot = slots[_find_slot(slots, digest)]
        if slot:
            found[count, 0], found[count, 1] = slot & _ROW_MASK, words[word, _WEIGHT]
            count += 1
        else:
            count = _spell(letters[begins:ends], moves, words[word, _WEIGHT], found, count)
        begins = ends
    return count


@inlined
def _add_rows(rows: np.ndarray, found: np.ndarray, count: int, total: np.ndarray) -> None:
    for column in range(WIDTH):
        total[column] = 0
    for entry in range(count):
        row, weight = found[entry, 0], found[entry, 1]
        for column in range(WIDTH):
            total[column] += np.uint16(rows[row, column] * np.uint8(weight))


@inlined
def _is_clear(costs: np.ndarray, index: int) -> bool:
    least, close = costs[index, 0], 0
    for column in range(WIDTH):
        least = min(least, costs[index, column])
    for column in range(WIDTH):
        close += costs[index, column] < least + _CLEAR_LEAD
    return close == 1
