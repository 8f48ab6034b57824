"""Which partition is the home of what.

Whatever has an id lives where the keyed hash of that id says, so its repeats, edits and deletes meet there however
their producers keyed them. Values of a page, signal or series live where Kafka's partitioner puts `event_key`.
"""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from weekcast.schemas.events import Delete, DeleteAccount, Event, News, Official, Pageview, Post, Signal, Tick, Undo
from weekcast.schemas.sources import NEWS, PAGEVIEW, own_name


class IdHasher:
    def __init__(self, seed: int) -> None:
        self._seed = seed

    def keys(self, source: str, ids: Sequence[str]) -> NDArray[np.uint64]:
        hashes = map(xxh3_64_intdigest, map(str.encode, ids), repeat(self._seed_of(source)))
        return np.fromiter(hashes, np.uint64, len(ids))

    def key_of(self, event: Event) -> int | None:
        """Of an article, its undo, or a single hit. None for other events that are forwarded whole."""
        if type(event) is Pageview and event.id is not None and not event.period:
            source, id = PAGEVIEW + event.project, event.id
        elif type(event) is News:
            source, id = NEWS, event.id
        elif type(event) is Undo and event.source == NEWS:
            source, id = NEWS, event.name
        else:
            return None
        return xxh3_64_intdigest(id.encode(), self._seed_of(source))

    def _seed_of(self, source: str) -> int:
        return xxh3_64_intdigest(source.encode(), self._seed)


def id_homes(keys: NDArray[np.uint64], partitions: int) -> NDArray[np.int64]:
    """It takes the high bits, because a partition's table of ids spreads its keys by the low ones."""
    return (keys >> np.uint64(32)).astype(np.int64) % partitions


def event_key(event: Event) -> str:
    """The Kafka key that keeps the events about one thing in order.

    >>> event_key(Post("1", 0, "hello", author="ann")), event_key(Pageview(0, "it.wikipedia", "Febbre"))
    ('ann', 'it.wikipedia/Febbre')
    """
    if isinstance(event, Pageview):
        return f"{event.project}/{event.page}"
    if isinstance(event, Post | Delete):
        return event.author or event.id
    if isinstance(event, DeleteAccount):
        return event.author
    if isinstance(event, Signal):
        return f"{event.source}/{event.name}"
    if isinstance(event, Undo):
        return event.name if event.source == NEWS else f"{own_name(event.source)}/{event.name}"
    if isinstance(event, Official):
        return f"{event.target}/{event.region}"
    return "tick" if isinstance(event, Tick) else event.id


def home_partitions(keys: Sequence[bytes], partitions: int) -> list[int]:
    """Where Kafka's default partitioner puts each key."""
    from weekcast.engine.counting.kernels import murmur2

    hashes = murmur2(np.frombuffer(b"".join(keys), np.uint8), np.array(list(map(len, keys)), np.int64))
    return (hashes % partitions).tolist()
