"""Know the part of a file that a folder has counted before: all of it, or what a killed run or a shorter file held.

Single hits have no ids, and an old file must not undo a newer one's corrections, so this goes by content. A file is cut
into stretches. Each is stored under the digest of all the records before it, together with the counts of its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from xxhash import xxh3_128

from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks, Shelf

_STRETCH_RECORDS = 2_000
"""A stretch is extended until it has this many, so that a pipe's small batches do not each leave one."""


class Part(NamedTuple):
    """Consecutive records of a file."""

    batch: Batch
    notes: Chunks | None
    """To store with their counts. None if they were counted before."""


class Repeats:
    """The stretches that have been counted."""

    def __init__(self, chunks: Chunks) -> None:
        self._stretches: Shelf[str, dict[str, int]] = Shelf("read", str, dict[str, int])
        """By the digest before it: each stretch's digest at its end, and its number of records."""
        self._stretches.load(chunks)

    def split(self, batches: Iterable[Batch]) -> Iterator[Part]:
        """One file's records in order. The caller counts each new part before it takes the next."""
        batches = iter(batches)
        pending = next(batches, None)
        if pending is None:
            return
        digest = xxh3_128()
        before = xxh3_128(pending.records[0]).hexdigest()
        while known := self._stretches.get(before):
            while len(pending.records) < max(known.values()) and (more := next(batches, None)):
                pending = _joined(pending, more)
            ends = {_extended(digest, _cut(pending, slice(size))).hexdigest(): size for size in known.values()}
            size = max((size for end, size in ends.items() if end in known), default=0)
            if not size:
                break
            old, pending = _cut(pending, slice(size)), _cut(pending, slice(size, None))
            digest = _extended(digest, old)
            before = digest.hexdigest()
            yield Part(old, None)

        end, size = None, 0
        while pending is not None:
            if pending.records:
                if size >= _STRETCH_RECORDS:
                    before, end, size = digest.hexdigest(), None, 0
                stretches = {other: n for other, n in self._stretches.get(before, {}).items() if other != end}
                digest, size = _extended(digest, pending), size + len(pending.records)
                end = digest.hexdigest()
                self._stretches.put(before, stretches | {end: size})
                yield Part(pending, self._stretches.changes())
            pending = next(batches, None)


def _extended(digest: xxh3_128, batch: Batch) -> xxh3_128:
    digest = digest.copy()
    digest.update(b"\n".join([*batch.records, b""]))
    return digest


def _cut(batch: Batch, span: slice) -> Batch:
    return replace(batch, records=batch.records[span], positions=batch.positions[span], arrivals=batch.arrivals[span])


def _joined(first: Batch, second: Batch) -> Batch:
    return replace(
        first,
        records=[*first.records, *second.records],
        positions=[*first.positions, *second.positions],
        arrivals=[*first.arrivals, *second.arrivals],
    )
