"""Single pageview hits, added up by page and hour.

A steady stream of them changes a little of a large tally all the time. So each hour is a chunk of its own, and the
tally is sent at a pace that suits its size.
"""

from collections import defaultdict
from collections.abc import Callable
from math import inf

from weekcast.engine.counting.series_totals import HITS
from weekcast.engine.messages import Bucket
from weekcast.engine.state import Chunks, Shelf

_SECONDS_PER_PAGE, _LONGEST_WAIT_SECONDS = 0.25, 60.0
_PAUSE_SECONDS = 10.0
"""When hits have stopped for this long, their tally waits no longer."""


class SingleHits:
    def __init__(self, chunks: Chunks) -> None:
        self._hours: Shelf[tuple[str, int, int], dict[str, float]] = Shelf(
            "hits", tuple[str, int, int], dict[str, float]
        )
        self._hours.load(chunks)
        self._by_bucket: dict[Bucket, dict[int, dict[str, float]]] = defaultdict(dict)
        for (source, week, hour), pages in self._hours.items():
            self._by_bucket[source, week][hour] = pages
        self._waiting: Shelf[Bucket, float] = Shelf("waiting", Bucket, float)
        """The buckets that the board has yet to hear of, and when the last hit of each arrived."""
        self._waiting.load(chunks)
        self._sent_at: dict[Bucket, float] = {}

    def add(self, bucket: Bucket, hour: int, page: str, views: float, arrival: float) -> None:
        pages = self._hours.get(key := (*bucket, hour))
        if pages is None:
            pages = self._hours[key] = self._by_bucket[bucket][hour] = {}
        pages[page] = pages.get(page, 0.0) + views
        self._hours.touch(key)
        self._waiting.put(bucket, arrival)

    def drop(self, bucket: Bucket) -> None:
        for hour in self._by_bucket.pop(bucket, ()):
            self._hours.drop((*bucket, hour))

    def hours(self, bucket: Bucket) -> dict[int, dict[str, float]]:
        """Views by hour of the week, then page."""
        return self._by_bucket.get(bucket, {})

    def slots(self, bucket: Bucket, page: str) -> dict[int, float]:
        return {HITS + hour: pages[page] for hour, pages in self.hours(bucket).items() if page in pages}

    def due(self, now: float, size: Callable[[Bucket], int]) -> list[Bucket]:
        """The buckets to send now. `size` gives the number of pages that a bucket's wait goes by."""
        due = []
        for bucket, arrival in list(self._waiting.items()):
            wait = min(size(bucket) * _SECONDS_PER_PAGE, _LONGEST_WAIT_SECONDS)
            if not wait or now - self._sent_at.get(bucket, -inf) >= wait or now - arrival >= _PAUSE_SECONDS:
                due.append(bucket)
                self._waiting.drop(bucket)
                self._sent_at[bucket] = now
        return due

    def changes(self) -> dict[str, bytes | None]:
        return self._hours.changes() | self._waiting.changes()
