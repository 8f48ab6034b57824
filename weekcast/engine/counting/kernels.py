"""The compiled loops of the counting path. Importing this loads numba, so it is imported only once ids arrive."""

import numpy as np
from numpy.typing import NDArray

from weekcast.compiled import kernel

Keys = NDArray[np.uint64]
Codes = NDArray[np.int32]


@kernel
def find_row(key: np.uint64, row_keys: Keys, slots: Codes) -> int:
    """The key's row, or -1."""
    mask = len(slots) - 1
    slot = np.int64(key >> np.uint64(1)) & mask
    while slots[slot] >= 0 and row_keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slots[slot]


@kernel
def index_rows(row_keys: Keys, rows: int, slots: Codes) -> None:
    """Fill an empty open-addressing index. Of rows with one key, the last wins."""
    mask = len(slots) - 1
    for row in range(rows):
        slot = np.int64(row_keys[row] >> np.uint64(1)) & mask
        while slots[slot] >= 0 and row_keys[slots[slot]] != row_keys[row]:
            slot = (slot + 1) & mask
        slots[slot] = row


@kernel
def put_rows(
    keys: Keys, codes: Codes, overwrite: bool, row_keys: Keys, row_codes: Codes, rows: int, slots: Codes
) -> tuple[Codes, int]:
    """Append a row for each new key, or for all with `overwrite`. Give earlier codes (or -1) and the row count."""
    mask = len(slots) - 1
    earlier = np.full(len(keys), -1, np.int32)
    for i in range(len(keys)):
        slot = np.int64(keys[i] >> np.uint64(1)) & mask
        while slots[slot] >= 0 and row_keys[slots[slot]] != keys[i]:
            slot = (slot + 1) & mask
        if slots[slot] >= 0:
            earlier[i] = row_codes[slots[slot]]
            if not overwrite:
                continue
        row_keys[rows], row_codes[rows], slots[slot] = keys[i], codes[i], rows
        rows += 1
    return earlier, rows


@kernel
def murmur2(data: NDArray[np.uint8], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Kafka's hash, made positive, of each of the keys that lie end to end in `data`."""
    multiplier, low = 0x5BD1E995, 0xFFFFFFFF
    hashes = np.empty(len(lengths), np.int64)
    start = 0
    for i, length in enumerate(lengths):
        h = 0x9747B28C ^ length
        for at in range(start, start + length, 4):
            word = np.int64(0)
            size = min(4, start + length - at)
            for byte in range(size):
                word |= np.int64(data[at + byte]) << (8 * byte)
            if size == 4:
                word = word * multiplier & low
                h = (h * multiplier & low) ^ ((word ^ word >> 24) * multiplier & low)
            else:
                h = (h ^ word) * multiplier & low
        h = (h ^ h >> 13) * multiplier & low
        hashes[i] = (h ^ h >> 15) & 0x7FFFFFFF
        start += length
    return hashes
