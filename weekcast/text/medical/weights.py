"""Learned weights by feature key, stored as plain arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.medical.keys import find, key_table

FORMAT = 2
"""Raised whenever keys or features change their meaning, since stored weights then no longer fit."""


class Weights:
    def __init__(self, keys: np.ndarray, values: np.ndarray, constants: np.ndarray) -> None:
        """`values` has a row for each key; `constants` are the model's weights that belong to no feature."""
        self._keys = keys
        self.table = key_table(keys)
        # An unknown feature is found at -1, where it weighs nothing.
        self.values = np.concatenate((values, np.zeros_like(values[:1]))).astype(np.float32)
        self.constants = constants

    def totals(self, features: np.ndarray) -> np.ndarray:
        """For each column of keys, the sum of their rows of values."""
        totals = np.zeros((features.shape[1], self.values.shape[1]))
        _add_up(self.table, self.values, features, np.empty(features.shape[1], np.int64), totals)
        return totals

    def save(self, path: Path, **more: Any) -> None:
        """`more` are further arrays to keep in the file."""
        values = self.values[:-1].astype(np.float16)
        np.savez_compressed(path, format=FORMAT, keys=self._keys, values=values, constants=self.constants, **more)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        with np.load(path, allow_pickle=False) as stored:
            if stored["format"] != FORMAT:
                raise RuntimeError(f"{path} has format {stored['format']}, not {FORMAT}: train it again")
            return cls(stored["keys"], stored["values"], stored["constants"])


@kernel
def _add_up(table: np.ndarray, values: np.ndarray, keys: np.ndarray, rows: np.ndarray, totals: np.ndarray) -> None:
    for template in range(len(keys)):
        # In loops of their own, the processor can wait for several fetches at once.
        for word in range(len(rows)):
            rows[word] = find(table, keys[template, word])
        for word in range(len(rows)):
            for column in range(values.shape[1]):
                totals[word, column] += values[rows[word], column]
