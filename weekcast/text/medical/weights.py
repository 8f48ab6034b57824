"""Learned weights by feature key, stored as plain arrays."""

from pathlib import Path

import numpy as np

from weekcast.text.medical.keys import find_all, key_table

FORMAT = 1
"""Raised whenever keys or features change their meaning, since stored weights then no longer fit."""


class Weights:
    def __init__(self, keys: np.ndarray, values: np.ndarray, constants: np.ndarray) -> None:
        """`values` has a row for each key; `constants` are the model's weights that belong to no feature."""
        self._keys = keys
        self._table = key_table(keys)
        # An unknown feature is found at -1, where it weighs nothing.
        self._values = np.concatenate((values, np.zeros_like(values[:1]))).astype(np.float32)
        self.constants = constants

    def of(self, features: np.ndarray) -> np.ndarray:
        return self._values.take(find_all(self._table, features), axis=0)

    def save(self, path: Path) -> None:
        values = self._values[:-1].astype(np.float16)
        np.savez_compressed(path, format=FORMAT, keys=self._keys, values=values, constants=self.constants)

    @classmethod
    def load(cls, path: Path) -> "Weights":
        with np.load(path, allow_pickle=False) as stored:
            if stored["format"] != FORMAT:
                raise RuntimeError(f"{path} has format {stored['format']}, not {FORMAT}: train it again")
            return cls(stored["keys"], stored["values"], stored["constants"])
