"""The memory of ids: what each post, article or hit added, so that a repeat is ignored and a delete undone."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from weekcast.engine.counting.id_table import IdTable
from weekcast.engine.messages import UNPLACED, Bucket
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.errors import BadValue
from weekcast.schemas.weeks import Calendar

DELETED = "deleted"
"""The source of deletes that came before their post."""

IDS_LOST = "ids are lost: this is no newer than what its week has counted, so it cannot be told from a duplicate"

_PAGE_ENTRIES = 512


class Contribution(NamedTuple):
    """What an id added. Many ids share one entry."""

    source: str
    week: int
    region: str = UNPLACED
    signals: tuple[str, ...] = ()
    edited: float = -np.inf
    """For a post, when it was last edited. For an article, when it was imported."""
    reported: bool = False


class _Use(Struct, array_like=True):
    ids: int = 0
    last_arrival: float = 0.0
    forgotten: bool = False
    lost_through: float = -np.inf
    """The ids of the events up to this time are lost, though the bucket still takes later ones."""


class SeenIds:
    """Entries by keyed hash of id, for the buckets still remembered."""

    def __init__(self, calendar: Calendar, chunks: Chunks) -> None:
        self._calendar = calendar
        self._table = IdTable(chunks)
        self._uses: Shelf[Bucket, _Use] = Shelf("buckets", Bucket, _Use)
        self._pages: Shelf[int, list[Contribution]] = Shelf("entries", int, list[Contribution])
        self._uses.load(chunks)
        self._pages.load(chunks)
        self.entries = [entry for number in sorted(self._pages) for entry in self._pages[number]]
        self._codes = {entry: code for code, entry in enumerate(self.entries)}

    def code(self, entry: Contribution) -> int:
        """The entry's index in `entries`, which holds until `forget`."""
        code = self._codes.setdefault(entry, len(self.entries))
        if code == len(self.entries):
            self.entries.append(entry)
            self._pages.setdefault(code // _PAGE_ENTRIES, []).append(entry)
            self._pages.touch(code // _PAGE_ENTRIES)
        return code

    def claim(
        self, keys: NDArray[np.uint64], codes: NDArray[np.int32], arrival: float
    ) -> tuple[NDArray[np.int32], list[tuple[Contribution, int]]]:
        """Remember the keys that are new. Give each key's earlier code or -1, and how many new keys took each entry."""
        earlier = self._table.put(keys, codes)
        new_codes, counts = np.unique(codes[earlier < 0], return_counts=True)
        added = [(self.entries[code], count) for code, count in zip(new_codes.tolist(), counts.tolist(), strict=True)]
        for entry, count in added:
            self._note_use(entry, count, arrival)
        return earlier, added

    def claim_one(self, key: int, bucket: Bucket, time: float, arrival: float) -> bool:
        """Remember an id that adds nothing here, and say whether it was new."""
        self.check_remembered(bucket)
        if time <= self.lost_through(bucket):
            raise BadValue(IDS_LOST)
        entry = Contribution(*bucket)
        if is_new := self._table.put(np.array([key], np.uint64), np.array([self.code(entry)], np.int32))[0] < 0:
            self._note_use(entry, 1, arrival)
        return bool(is_new)

    def find(self, key: int) -> Contribution | None:
        code = self._table.get(key)
        return None if code < 0 else self.entries[code]

    def replace(self, entries: dict[int, Contribution], arrival: float) -> None:
        """Give claimed keys other entries. A delete does not prolong its week's retention."""
        if entries:
            codes = np.array(list(map(self.code, entries.values())), np.int32)
            self._table.put(np.fromiter(entries, np.uint64, len(entries)), codes, overwrite=True)
            for entry, ids in Counter(entries.values()).items():
                self._note_use(entry, ids, arrival if entry.signals else 0.0)

    def rows(self) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
        """Every key, and the index of its entry."""
        return self._table.live_rows()

    def open(self, bucket: Bucket, arrival: float) -> None:
        """Start the bucket's retention, though it may get only ids that are known already."""
        self._uses.put(bucket, self._uses.get(bucket) or _Use(last_arrival=arrival))

    def is_forgotten(self, bucket: Bucket) -> bool:
        use = self._uses.get(bucket)
        return use is not None and use.forgotten

    def check_remembered(self, bucket: Bucket) -> None:
        if self.is_forgotten(bucket):
            label = self._calendar.label(bucket[1])
            raise BadValue(
                f"past the retention: the ids of {label} are forgotten, so this cannot be told from a duplicate"
            )

    def lost_through(self, bucket: Bucket) -> float:
        """The time up to which the bucket's events must be refused, because a repeat would not be known."""
        return self._uses[bucket].lost_through if bucket in self._uses else -np.inf

    def lose_ids(self, newest: Callable[[Bucket], float]) -> None:
        """The ids so far will not be known again. They stay, since the counts are their entries' sum."""
        for bucket, use in self._uses.items():
            use.lost_through = newest(bucket)
            self._uses.touch(bucket)

    def remember_again(self, bucket: Bucket, arrival: float, newest: float) -> None:
        """Take a forgotten bucket's events again, if they are later than the `newest` that it has counted."""
        self._uses.put(bucket, _Use(last_arrival=arrival, lost_through=newest))

    def forgotten(self) -> list[Bucket]:
        return list(filter(self.is_forgotten, self._uses))

    def adopt_retention(self, other: "SeenIds", forgotten: set[Bucket]) -> None:
        """Keep each of the other's buckets as long as it would have, except those that are `forgotten`."""
        for bucket, use in other._uses.items():
            if bucket in forgotten:
                self._uses.put(bucket, _Use(forgotten=True))
            else:
                self._note_use(Contribution(*bucket), 0, use.last_arrival)
                self._uses[bucket].lost_through = max(self.lost_through(bucket), use.lost_through)

    def forget(self, unused_since: float, max_ids: int) -> list[Bucket]:
        """Forget buckets with no new id since then, and the least recently used ones until at most `max_ids` remain."""
        remembered = sorted((use.last_arrival, b[1], b) for b, use in self._uses.items() if not use.forgotten)
        excess, gone = self._table.rows - max_ids, []
        for last_arrival, _, bucket in remembered:
            if last_arrival >= unused_since and excess <= 0:
                break
            excess -= self._uses[bucket].ids
            gone.append(bucket)
            if bucket[0] == DELETED:
                self._uses.drop(bucket)
            else:
                self._uses.put(bucket, _Use(forgotten=True))
        if gone:
            buckets = set(gone)
            self.drop(lambda entry: entry[:2] in buckets)
        return gone

    def changes(self) -> dict[str, bytes | None]:
        return self._table.changes() | self._uses.changes() | self._pages.changes()

    def _note_use(self, entry: Contribution, ids: int, arrival: float) -> None:
        use = self._uses.setdefault(entry[:2], _Use())
        use.ids += ids
        use.last_arrival = max(use.last_arrival, arrival)
        self._uses.touch(entry[:2])

    def drop(self, is_unwanted: Callable[[Contribution], bool]) -> None:
        """Forget the ids with such entries, so that they count if they come again."""
        entries, self.entries, self._codes = self.entries, [], {}
        for number in list(self._pages):
            self._pages.drop(number)
        self._table.recode(np.array([-1 if is_unwanted(e) else self.code(e) for e in entries], np.int32))
