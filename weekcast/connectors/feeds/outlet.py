"""Where a feed's events go, and the cursor that says how far it has come."""

import asyncio
import logging
import re
from collections.abc import Sequence
from typing import Any

import msgspec
import xxhash

from weekcast.connectors.storage.documents import Documents
from weekcast.connectors.storage.store import Deliver
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event

BATCH_EVENTS = 5_000
_VERSION = 1
_log = logging.getLogger(__name__)


class _StoredCursor(msgspec.Struct):
    version: int
    cursor: dict[str, Any]


class Outlet:
    """With no `cursors`, the cursor lasts as long as the process."""

    def __init__(self, deliver: Deliver, cursors: Documents | None, name: str, identity: str) -> None:
        self._deliver, self._cursors, self._name = deliver, cursors, name
        slug = re.sub(r"[^a-z0-9.]+", "-", name.lower())[:60]
        self._document = f"{slug}-{xxhash.xxh3_64_hexdigest(identity.encode())}.json"
        self.cursor: dict[str, Any] = self._load()
        self.deliveries = 0
        """How often the feed has made progress."""
        self._skipped = 0

    async def send(self, events: Sequence[Event], cursor: dict[str, Any]) -> None:
        """Deliver the events, and only then keep the cursor that lies past them."""
        for start in range(0, len(events), BATCH_EVENTS):
            await self._deliver([encode(event) for event in events[start : start + BATCH_EVENTS]])
        self.deliveries += 1
        if cursor != self.cursor and self._cursors:
            await asyncio.to_thread(self._cursors.put, self._document, encode(_StoredCursor(_VERSION, cursor)))
        self.cursor = cursor

    def skip(self, reason: object) -> None:
        """Count an unusable record. The 1st, 10th, 100th and so on are logged."""
        self._skipped += 1
        if str(self._skipped).rstrip("0") == "1":
            _log.warning("%s: skipped %d unusable so far; the latest: %s", self._name, self._skipped, reason)

    def _load(self) -> dict[str, Any]:
        if not self._cursors or (content := self._cursors.get(self._document)) is None:
            return {}
        place = self._cursors.place(self._document)
        try:
            stored = decode_versioned(content, _StoredCursor, _VERSION, place)
        except msgspec.DecodeError:
            raise WeekcastError(f"{place}: the cursor is damaged: delete it to start afresh") from None
        _log.info("%s: resuming from %s", self._name, place)
        return stored.cursor
