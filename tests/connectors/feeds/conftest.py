import asyncio
import json

import msgspec
import pytest

from weekcast.connectors.feeds import backfill, run_feeds
from weekcast.connectors.storage.documents import FolderDocuments
from weekcast.schemas.codec import decode
from weekcast.schemas.settings import Settings


class Follower:
    """Runs feeds with one folder of cursors, as successive processes would."""

    def __init__(self, folder):
        self.folder = folder

    def settings(self, **feeds):
        quick = {"retry_seconds": 0.001, "wikimedia_per_minute": 1e6, "contact": "ops@example.org"}
        return msgspec.convert({"calendar": "mmwr", "feeds": quick | feeds}, Settings)

    def once(self, **feeds):
        events = []
        asyncio.run(backfill(self.settings(**feeds), self._collector(events), FolderDocuments(self.folder)))
        return events

    def until(self, count, deliver=None, strict=False, events=None, **feeds):
        """Follow until `count` events have been delivered and their cursor kept. `deliver` may add them to `events`."""
        events = [] if events is None else events

        async def follow():
            job = run_feeds(
                self.settings(**feeds), deliver or self._collector(events), FolderDocuments(self.folder), strict=strict
            )
            task = asyncio.create_task(job)
            async with asyncio.timeout(20):
                while len(events) < count and not task.done():
                    await asyncio.sleep(0.01)
            await asyncio.wait([task], timeout=0.1)
            task.cancel()
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()

        asyncio.run(follow())
        return events

    def _collector(self, events):
        async def deliver(records):
            for record in records:
                decode(record, self.settings().calendar, 4e9)
            events.extend(map(json.loads, records))

        return deliver


@pytest.fixture
def follower(tmp_path):
    return Follower(tmp_path / "cursors")
