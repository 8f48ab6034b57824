"""Columns as their distinct values and a code for each row, so that work is done once a value and not once a row."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", bound=Hashable)
Other = TypeVar("Other", bound=Hashable)
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Coded(Generic[Value]):
    """
    >>> column = Coded.of(["a", "B", "b", "a"]).map(str.upper)
    >>> column.values, column.codes.tolist()
    (['A', 'B'], [0, 1, 1, 0])
    """

    values: list[Value]
    """Each is some row's."""
    codes: Indexes
    """For each row, its value's index."""

    @classmethod
    def of(cls, cells: Sequence[Value]) -> "Coded[Value]":
        index = dict(zip(dict.fromkeys(cells), count()))
        return cls(list(index), np.fromiter(map(index.__getitem__, cells), np.intp, len(cells)))

    @classmethod
    def constant(cls, value: Value, rows: int) -> "Coded[Value]":
        return cls([value], np.zeros(rows, np.intp))

    def map(self, change: Callable[[Value], Other]) -> "Coded[Other]":
        changed = Coded.of([change(value) for value in self.values])
        return Coded(changed.values, changed.codes[self.codes])

    def array(self, change: Callable[[Value], Any], kind: type = float) -> NDArray[Any]:
        """What `change` gives for each row's value."""
        return np.array([change(value) for value in self.values], dtype=kind)[self.codes]

    def only(self, rows: Indexes | Mask) -> "Coded[Value]":
        codes = self.codes[rows]
        is_used = np.bincount(codes, minlength=len(self.values)) > 0
        return Coded([self.values[at] for at in np.flatnonzero(is_used).tolist()], (np.cumsum(is_used) - 1)[codes])

    def first_row(self, value: Value) -> int:
        return int(np.argmax(self.codes == self.values.index(value)))


def concatenated(parts: Sequence[Coded[Value]]) -> Coded[Value]:
    """
    >>> column = concatenated([Coded.of("aba"), Coded.of("cb")])
    >>> column.values, column.codes.tolist()
    (['a', 'b', 'c'], [0, 1, 0, 2, 1])
    """
    every = Coded.of([value for part in parts for value in part.values])
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    codes = np.concatenate([start + part.codes for start, part in zip(starts, parts, strict=False)])
    return Coded(every.values, every.codes[codes])


def zipped(*columns: Coded[Any]) -> Coded[tuple[Any, ...]]:
    """The columns' values side by side, in the order in which each combination first appears."""
    codes = np.zeros(len(columns[0].codes), np.intp)
    first = np.arange(min(1, len(codes)))
    for column in columns:
        if len(column.values) > 1:
            _, first, codes = np.unique(codes * len(column.values) + column.codes, True, True)
    order = np.argsort(first)
    parts = ([column.values[code] for code in column.codes[first[order]].tolist()] for column in columns)
    return Coded(list(zip(*parts, strict=True)), np.argsort(order)[codes])
