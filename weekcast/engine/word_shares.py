"""Words that can be read only once five authors have used them in a week, by Shamir's secret sharing.

Evidence shows common words, but the state must hold no post's text. So a counter turns each word into a polynomial of
degree four, whose constant term stands for the word and whose other terms come from the hashing key. A report keeps the
polynomial's value at a point that depends on its author. Five authors' points give the board the constant term. Fewer
give nothing to anyone without the key.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from math import prod

from weekcast.text.reports.lists import stored_lists, word_number

LEAST_AUTHORS = 5

PRIME = 2**32 - 5
SHARE = struct.Struct("<II")
"""A tag that is the same for all shares of one word in one week, and the polynomial's value."""


def common_words(reports: Iterable[tuple[int, bytes]], most: int) -> dict[str, int]:
    """From one week's authors and shares: how many authors used each of the commonest words."""
    by_tag: dict[int, dict[int, int]] = defaultdict(dict)
    for author, shares in reports:
        for tag, value in SHARE.iter_unpack(shares):
            by_tag[tag][point(author)] = value
    common = [points for points in by_tag.values() if len(points) >= LEAST_AUTHORS]
    if len(common) > most:  # Words that tie for the last place are all read, so that the key decides nothing.
        fewest = sorted(map(len, common))[-most]
        common = [points for points in common if len(points) >= fewest]
    found = [(-len(points), word) for points in common if (word := _words().get(_constant_term(points)))]
    return {word: -count for count, word in sorted(found)[:most]}


def _constant_term(points: dict[int, int]) -> int:
    """Lagrange's interpolation at zero."""
    xs = list(points)[:LEAST_AUTHORS]
    weights = (prod(other * pow(other - x, -1, PRIME) for other in xs if other != x) for x in xs)
    return sum(points[x] * weight for x, weight in zip(xs, weights, strict=True)) % PRIME


def point(author: int) -> int:
    """Where an author's shares are taken. Never zero, where the word is."""
    return author % (PRIME - 1) + 1


@cache
def _words() -> dict[int, str]:
    return {word_number(word): word for lists in stored_lists().values() for word in lists["plain"].split()}
