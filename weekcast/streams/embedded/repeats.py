"""Know the part of a file that a folder has counted before: all of it, or what a killed run or a shorter file held.

Single hits have no ids, and an old file must not undo a newer one's corrections, so this goes by content. A file is cut
into stretches. Each is stored under the digest of all the records before it, together with the counts of its own.

A file that only begins like an earlier one is the same log if it has the same name, or if it is plainly a longer copy.
Otherwise it is another file, and the single hits among the shared lines are its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import orjson
from xxhash import xxh3_128

from weekcast.connectors.files import display_name
from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks, Shelf

_STRETCH_RECORDS = 2_000
"""A stretch is extended until it has this many, so that a pipe's small batches do not each leave one."""
_PIPE_STRETCHES = 1_000
_LONG_STRETCH_RECORDS = 200_000
"""A pipe may never end, and stretches are kept for good. So after its first `_PIPE_STRETCHES` they are this long."""
_TELLING_HITS = 10
"""A file that holds all of an earlier one, with this many different hits, is a longer copy of it."""
_MOST_SHARED_HITS = 100_000
"""Files that share more than this are the same log, however they go on."""
_MOST_NAMES = 1_000


class Part(NamedTuple):
    """Records of a file."""

    batch: Batch
    notes: Chunks | None
    """To store with their counts. None if they were counted before."""


class Repeats:
    """The stretches that have been counted."""

    def __init__(self, chunks: Chunks) -> None:
        self._stretches: Shelf[str, dict[str, int]] = Shelf("read", str, dict[str, int])
        """By the digest before it: each stretch's digest at its end, and its number of records."""
        self._names: Shelf[str, list[str]] = Shelf("read-as", str, list[str])
        """By the digest of a first record: the digests of the names of the files that began with it."""
        self._stretches.load(chunks)
        self._names.load(chunks)

    def split(self, batches: Iterable[Batch]) -> Iterator[Part]:
        """One file's records. The caller counts each new part before it takes the next."""
        batches = iter(batches)
        pending = next(batches, None)
        if pending is None:
            return
        if pending.is_from_feed:  # It waits until each batch is stored, so none may be held back.
            yield from (Part(batch, {}) for batch in chain([pending], batches))
            return
        digest = xxh3_128()
        first = before = xxh3_128(pending.records[0]).hexdigest()
        name, names = xxh3_128(Path(pending.source).name.encode(errors="replace")).hexdigest(), self._names.get(first)
        is_pipe = pending.source == display_name(Path("-"))
        may_be_another = names is not None and (name not in names or is_pipe)
        hits = _cut(pending, slice(0))  # Held back until the rest of the file shows whose they are.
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
            if may_be_another and len(hits.records) <= _MOST_SHARED_HITS:
                old, more_hits = _without_hits(old)
                hits = _joined(hits, more_hits)
            if old.records:
                yield Part(old, None)

        if not pending.records:
            pending = next(batches, None)
        is_longer_copy = not known and len(set(hits.records)) >= _TELLING_HITS
        if hits.records and (pending is None or is_longer_copy or len(hits.records) > _MOST_SHARED_HITS):
            yield Part(hits, None)
            hits = _cut(hits, slice(0))
        if pending is not None and name not in (names or ()):
            self._names.put(first, [*(names or ()), name][-_MOST_NAMES:])

        end, size, made = None, 0, 0
        while pending is not None:
            if pending.records:
                if size >= (_LONG_STRETCH_RECORDS if is_pipe and made >= _PIPE_STRETCHES else _STRETCH_RECORDS):
                    before, end, size, made = digest.hexdigest(), None, 0, made + 1
                stretches = {other: n for other, n in self._stretches.get(before, {}).items() if other != end}
                digest, size = _extended(digest, pending), size + len(pending.records)
                end = digest.hexdigest()
                self._stretches.put(before, stretches | {end: size})
                batch = _joined(hits, pending) if hits.records else pending
                hits = _cut(hits, slice(0))
                yield Part(batch, self._stretches.changes() | self._names.changes())
            pending = next(batches, None)


def _without_hits(batch: Batch) -> tuple[Batch, Batch]:
    """The other records, and the single hits that have no id."""
    are_hits = list(map(_is_hit, batch.records))
    return _picked(batch, [not one for one in are_hits]), _picked(batch, are_hits)


def _is_hit(record: bytes) -> bool:
    try:
        fields = orjson.loads(record)
        return (
            fields["type"].strip().lower() == "pageview" and fields.get("period") is None and fields.get("id") is None
        )
    except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
        return False


def _picked(batch: Batch, kept: list[bool]) -> Batch:
    return replace(
        batch,
        records=list(compress(batch.records, kept)),
        positions=list(compress(batch.positions, kept)),
        arrivals=list(compress(batch.arrivals, kept)),
    )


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
