"""State as named chunks of bytes, so that a checkpoint writes only what changed.

A store keeps the chunks and applies each set of changes atomically. Chunks hold MessagePack or plain arrays: data only.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import msgspec

from weekcast.schemas.errors import WeekcastError

FORMAT_VERSION = 2

Chunks = Mapping[str, bytes | None]
"""Chunks by name. None says that a chunk was deleted."""

K = TypeVar("K")
V = TypeVar("V")


def applied(chunks: Chunks, changes: Chunks) -> dict[str, bytes]:
    """The chunks as a store would hold them after the changes."""
    return {name: chunk for name, chunk in {**chunks, **changes}.items() if chunk is not None}


@contextmanager
def damage_explained(where: str) -> Iterator[None]:
    """Enclose the decoding of stored state."""
    try:
        yield
    except msgspec.DecodeError as error:
        raise WeekcastError(f"the stored state is damaged, in {where}: {error}") from None


class Shelf(dict[K, V], Generic[K, V]):
    """A dict stored as one chunk per key. Whoever changes or removes a value calls `touch`."""

    def __init__(self, name: str, key_type: Any, value_type: Any) -> None:
        super().__init__()
        self._prefix = f"{name}/"
        self._keys = msgspec.json.Decoder(key_type)
        self._values = msgspec.msgpack.Decoder(value_type)
        self._touched: set[K] = set()

    def touch(self, key: K) -> None:
        self._touched.add(key)

    def put(self, key: K, value: V) -> None:
        self[key] = value
        self.touch(key)

    def drop(self, key: K) -> None:
        del self[key]
        self.touch(key)

    def changes(self) -> dict[str, bytes | None]:
        """The chunks touched since the last call."""
        touched, self._touched = self._touched, set()
        return {self._name(key): msgspec.msgpack.encode(self[key]) if key in self else None for key in touched}

    def load(self, chunks: Chunks) -> list[K]:
        """Take in this shelf's share of `chunks`, and return the keys that were in it."""
        keys = self.keys_in(chunks)
        for name, key in keys.items():
            if (chunk := chunks[name]) is None:
                self.pop(key, None)
                continue
            with damage_explained(name):
                self[key] = self._values.decode(chunk)
        return list(keys.values())

    def _name(self, key: Any) -> str:
        """A named tuple's last fields are left out while they have their defaults, so adding one renames no chunk."""
        for default in reversed(getattr(key, "_field_defaults", {}).values()):
            if key[-1] != default:
                break
            key = key[:-1]
        return self._prefix + msgspec.json.encode(key).decode()

    def keys_in(self, chunks: Chunks) -> dict[str, K]:
        """The key of each chunk that belongs to this shelf."""
        names = (name for name in chunks if name.startswith(self._prefix))
        return {name: self._keys.decode(name.removeprefix(self._prefix)) for name in names}


class Layout(msgspec.Struct, frozen=True):
    """What stored state was made under. Counts made under another layout cannot be continued."""

    calendar: str
    partitions: int
    key_fingerprint: str = ""
    version: int = FORMAT_VERSION

    CHUNK = "layout"

    @classmethod
    def stored(cls, chunks: Chunks) -> "Layout | None":
        chunk = chunks.get(cls.CHUNK)
        return msgspec.json.decode(chunk, type=cls) if chunk else None

    @property
    def has_ids_by_author(self) -> bool:
        """Format 1 keeps a post's id in the partition of its author. Such state has to be moved: see `rehome`."""
        return self.version == 1 and self.partitions > 1

    def chunk(self) -> dict[str, bytes | None]:
        return {self.CHUNK: msgspec.json.encode(self)}

    def check(self, chunks: Chunks) -> None:
        stored = self.stored(chunks)
        if stored and (problem := next(self._differences(stored), None)):
            raise WeekcastError(f"the stored state {problem}")

    def _differences(self, stored: "Layout") -> Iterator[str]:
        if stored.version > self.version:
            yield f"has format {stored.version}, and this weekcast reads format {self.version}: upgrade weekcast"
        if stored.calendar != self.calendar:
            yield (
                f"uses the {stored.calendar} calendar, not {self.calendar}: pass --calendar {stored.calendar}, "
                "or start afresh in another folder or under another topic prefix"
            )
        if stored.partitions != self.partitions:
            yield (
                f"was counted on {stored.partitions} partitions, and the events topic now has {self.partitions}, so "
                "repeats would go unnoticed: use `weekcast backup`, and restore under another topic prefix"
            )
        if stored.key_fingerprint != self.key_fingerprint:
            yield "was hashed with another key, so repeats would go unnoticed: restore the deployment's key"
