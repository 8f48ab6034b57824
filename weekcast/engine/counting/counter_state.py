"""All that one partition has counted. Using it needs neither the hashing key nor the tools that read text."""

from math import isqrt

from msgspec import structs

from weekcast.engine.counting.officials import OfficialFigures
from weekcast.engine.counting.region_limit import RegionLimit
from weekcast.engine.counting.seen_ids import SeenIds
from weekcast.engine.counting.series_counts import SeriesCounts
from weekcast.engine.counting.text_counts import TextCounts
from weekcast.engine.messages import Partial, Progress
from weekcast.engine.state import Chunks, Layout, Shelf
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import WEEK_SECONDS

_IDS_PER_PARTITION = 2_000_000_000
"""The table of ids numbers its rows in 32 bits."""
_CHANCE_DEVIATIONS = 6
"""Ids fall on partitions by chance, so one may hold this many standard deviations more than its share."""


class CounterState:
    def __init__(self, settings: Settings, layout: Layout, partition: int, chunks: Chunks) -> None:
        layout.check(chunks)
        self._settings, self.layout, self.partition = settings, layout, partition
        regions = RegionLimit(settings)
        self.seen = SeenIds(settings.calendar, chunks)
        self.texts = TextCounts(self.seen, regions, chunks)
        self.series = SeriesCounts(settings.calendar, regions, chunks)
        self.officials = OfficialFigures(settings, chunks)
        self._stored: Shelf[int, Progress] = Shelf("progress", int, Progress)
        self._stored.load(chunks)
        self.progress = self._stored.setdefault(partition, Progress())
        self._whole = False
        self._unused: dict[str, bytes | None] = {name: None for name in chunks if name.startswith("regions/")}
        """Format 1 lists every region that was ever named."""

    def resend_all(self) -> None:
        """The next partial holds every tally and figure, and the board drops any other that it has from here."""
        self._whole = True
        for part in (self.texts, self.series, self.officials):
            part.resend_all()

    def partial(self, caught_up_at: float | None = None, thrifty: bool = False) -> Partial:
        """What changed since the last partial. `caught_up_at` is a time at which nothing was left to read.

        With `thrifty`, a tally that single hits keep changing may be left for a later partial.
        """
        progress = self.progress
        progress.through = max(progress.through, progress.arrived, caught_up_at or 0.0)
        unused_since = progress.through - self._settings.retention_weeks * WEEK_SECONDS
        for bucket in self.seen.forget(unused_since, self._most_ids()):
            self.texts.mark_forgotten(bucket)
        partial, whole, self._whole = self.texts.unsent(), self._whole, False
        partial.partition, partial.progress = (
            self.partition,
            structs.replace(progress, rejected=dict(progress.rejected)),
        )
        partial.tallies += self.series.unsent(progress.through, thrifty and not whole)
        partial.figures, partial.whole = self.officials.unsent(), whole
        return partial

    def changes(self) -> dict[str, bytes | None]:
        """The chunks of state that changed since the last call."""
        self._stored.touch(self.partition)
        parts = (self.seen, self.texts, self.series, self.officials, self._stored)
        unused, self._unused = self._unused, {}
        return unused | self.layout.chunk() | {name: chunk for part in parts for name, chunk in part.changes().items()}

    def _most_ids(self) -> int:
        total, partitions = self._settings.max_ids, self.layout.partitions
        share = total // partitions
        return min(share + _CHANCE_DEVIATIONS * (isqrt(share) + 1), total, _IDS_PER_PARTITION)
