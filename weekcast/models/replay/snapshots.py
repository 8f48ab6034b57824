"""What a run has learned, as plain data that can be stored, and a digest of what it learned it from.

A class lists the attributes that make up its state in `STORED`. They hold numbers, text, arrays, lists, and objects of
such classes. A snapshot names no class and holds no code: it is read into a run that was made in the usual way.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from weekcast.models import tuning
from weekcast.models.contract import History
from weekcast.models.outlook.prior import prior_digest
from weekcast.models.replay.releases import Releases

FORMAT = 1
"""Raise it with any change to what is stored or to how it is learned. A snapshot of another format is left unread, and
the model learns again from the figures and signals, which are stored in their own right."""

_TUNING = repr([(name, value) for name, value in sorted(vars(tuning).items()) if name.isupper()])


def encode(thing: Any) -> bytes:
    return msgspec.msgpack.encode(_plain(thing))


def decode_into(thing: Any, snapshot: bytes) -> Any:
    """Give a fresh object the state in a snapshot. Raises `ValueError` if it does not fit."""
    try:
        return _restored(thing, msgspec.msgpack.decode(snapshot), None)
    except (msgspec.DecodeError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"not a snapshot of this model: {error!r}") from None


class Inputs:
    """The histories of one call, with a digest of all that a run has seen of them when a week has closed."""

    def __init__(self, histories: Sequence[History]) -> None:
        self.histories, self.releases = histories, Releases(histories)
        targets = [history.target for history in histories]
        settings = [(one.series, one.delay, one.exclude, one.definition_changes, one.parameters) for one in targets]
        labels = (FORMAT, _TUNING, prior_digest(), histories[0].calendar, settings, self.releases.related_names)
        self._labels = repr(labels).encode()
        self._digests: dict[int, int] = {}

    def digest(self, week: int) -> int:
        if week not in self._digests:
            digest, known = xxh3_64(self._labels), int(np.searchsorted(self.releases.weeks, week, side="right"))
            for part in (self.releases.weeks, *self.releases.figures):
                digest.update(part[:known].data)
            signals = {id(history.values): history for history in self.histories}  # Regions often share them all.
            found = {key: _signals_digest(history, week) for key, history in signals.items()}
            digest.update(repr([found[id(history.values)] for history in self.histories]).encode())
            self._digests[week] = digest.intdigest()
        return self._digests[week]


def _signals_digest(history: History, week: int) -> int:
    """Columns that had held only NaN or zero by then are left out, so a new signal does not undo the past."""
    rows = history.values[: max(week + 1 - history.first_week, 0)]
    if not (used := np.flatnonzero((rows > 0).any(axis=0))).size:
        return 0
    names = repr((history.first_week, [history.columns[at] for at in used.tolist()])).encode()
    return xxh3_64_intdigest(np.ascontiguousarray(rows[:, used]).data, seed=xxh3_64_intdigest(names))


def _plain(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return thing.shape, thing.astype(f"<{thing.dtype.kind}8").tobytes()
    if hasattr(thing, "STORED"):
        return {name: _plain(getattr(thing, name)) for name in thing.STORED}
    if isinstance(thing, dict):
        return {key: _plain(value) for key, value in thing.items()}
    return list(map(_plain, thing)) if isinstance(thing, list) else thing


def _restored(fresh: Any, stored: Any, owner: Any) -> Any:
    """An owner whose dict holds objects makes each of them with `new_part`."""
    if isinstance(fresh, np.ndarray):
        shape, content = stored
        return np.frombuffer(content, f"<{fresh.dtype.kind}8").astype(fresh.dtype).reshape(shape)
    if hasattr(fresh, "STORED"):
        for name in fresh.STORED:
            setattr(fresh, name, _restored(getattr(fresh, name), stored[name], fresh))
        return fresh
    if isinstance(fresh, dict) and hasattr(owner, "new_part"):
        return {key: _restored(owner.new_part(key), value, None) for key, value in stored.items()}
    if isinstance(fresh, list) and fresh:
        return [_restored(one, value, None) for one, value in zip(fresh, stored, strict=True)]
    return stored
