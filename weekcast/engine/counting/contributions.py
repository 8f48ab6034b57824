"""What is left of posts and articles once they are read: hashed ids, times, and what each adds to the counts.

Most posts add the same as many others, so rows of plain numbers point into a short list of effects. In this form
posts travel to the partition that remembers their ids.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from weekcast.engine.counting.seen_ids import Contribution
from weekcast.engine.messages import Article, IllnessReport

ROW = np.dtype([("key", "<u8"), ("time", "<f8"), ("effect", "<u4")])


class Effect(Struct, array_like=True, omit_defaults=True, gc=False):
    """What a post, delete or article does if its id is new."""

    contribution: Contribution
    report: IllnessReport | None = None
    only_if_known: bool = False
    article: Article | None = None


class Contributions(NamedTuple):
    """Rows in the order of their records."""

    effects: list[Effect]
    rows: np.ndarray
    """Of type `ROW`."""
    positions: NDArray[np.int64]
    """The record that brought each row to this partition."""

    def where(self, chosen: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Contributions":
        """Some of the rows, with only the effects that they use."""
        rows, used = self.rows[chosen].copy(), np.zeros(len(self.effects), bool)
        used[rows["effect"]] = True
        rows["effect"] = (used.cumsum() - 1)[rows["effect"]]
        return Contributions([self.effects[i] for i in np.flatnonzero(used).tolist()], rows, self.positions[chosen])


def contributions(
    effects: list[Effect], keys: NDArray[np.uint64], times: ArrayLike, chosen: ArrayLike, positions: ArrayLike = 0
) -> Contributions:
    """`chosen` is each row's index in `effects`. A column may be one value for all rows."""
    rows, column = np.empty(len(keys), ROW), np.empty(len(keys), np.int64)
    rows["key"], rows["time"], rows["effect"], column[:] = keys, times, chosen, positions
    return Contributions(effects, rows, column)


def merged(parts: Sequence[Contributions]) -> Contributions:
    if len(parts) == 1:
        return parts[0]
    rows, positions = np.concatenate([part.rows for part in parts]), np.concatenate([part.positions for part in parts])
    firsts = np.cumsum([0, *(len(part.effects) for part in parts[:-1])], dtype=np.uint32)
    rows["effect"] += np.repeat(firsts, [len(part.rows) for part in parts])
    order = np.argsort(positions, kind="stable")
    return Contributions([effect for part in parts for effect in part.effects], rows[order], positions[order])
