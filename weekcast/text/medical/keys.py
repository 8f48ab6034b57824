"""Words, phrases and features are 63-bit hashes, called keys. A table finds a key's position in an array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.extending import register_jitable

from weekcast.compiled import kernel

_POSITION_BITS = 24
_POSITION = (1 << _POSITION_BITS) - 1
MOST_KEYS = _POSITION
_EMPTY = -1

inlined = register_jitable(_nrt=False, forceinline=True)
"""For a plain function that kernels call too. It may not allocate, which spares counting references to its arrays."""


@inlined
def combine(first: Any, second: Any) -> Any:
    """The key of a pair. Works on arrays, and on single keys inside a kernel; products wrap around."""
    mixed = (first * 0x2545F4914F6CDD1D + second) * 0x5851F42D4C957F2D
    return mixed ^ (mixed >> 29)


def feature_keys(templates: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """A row of keys for each pair of arrays. The same values make different keys in different rows."""
    keys = np.empty((len(templates), len(templates[0][0])), np.int64)
    for row, (first, second) in enumerate(templates):
        _combine_all(row, first, second.astype(np.int64, copy=False), keys[row])
    return keys


@kernel
def _combine_all(row: int, first: np.ndarray, second: np.ndarray, keys: np.ndarray) -> None:
    for column in range(len(keys)):
        keys[column] = combine(combine(first[column], row), second[column])


def key_table(keys: np.ndarray) -> np.ndarray:
    """An open-addressing table of distinct keys, at most half full.

    >>> table = key_table(combine(np.array([7, 8]), 0))
    >>> [int(find(table, key)) for key in combine(np.array([8, 9]), 0)]
    [1, -1]
    """
    table = np.full(1 << (2 * len(keys)).bit_length(), _EMPTY, np.int64)
    _fill(table, keys)
    return table


@kernel
def _fill(table: np.ndarray, keys: np.ndarray) -> None:
    # A key's low bits choose the slot, so the slot can hold the position in their place.
    last = len(table) - 1
    for position in range(len(keys)):
        slot = keys[position] & last
        while table[slot] != _EMPTY:
            slot = (slot + 1) & last
        table[slot] = (keys[position] & ~_POSITION) | position


@inlined
def find(table: np.ndarray | memoryview, key: int) -> int:
    """The key's position, or -1."""
    last = len(table) - 1
    slot = key & last
    while table[slot] != _EMPTY:
        if (table[slot] ^ key) >> _POSITION_BITS == 0:
            return table[slot] & _POSITION
        slot = (slot + 1) & last
    return -1
