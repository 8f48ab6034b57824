"""Where a feed's events go, and the cursor that says how far it has come."""

import asyncio
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from weekcast.connectors.files import write_whole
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
    """With no `folder`, the cursor lasts as long as the process."""

    def __init__(self, deliver: Deliver, folder: Path | None, name: str, identity: str) -> None:
        self._deliver, self._name = deliver, name
        slug = re.sub(r"[^a-z0-9.]+", "-", name.lower())[:60]
        self._path = folder and folder / f"{slug}-{xxhash.xxh3_64_hexdigest(identity.encode())}.json"
        self.cursor: dict[str, Any] = self._load()
        self.deliveries = 0
        """How often the feed has made progress."""
        self._skipped = 0

    async def send(self, events: Sequence[Event], cursor: dict[str, Any]) -> None:
        """Deliver the events, and only then keep the cursor that lies past them."""
        for start in range(0, len(events), BATCH_EVENTS):
            await self._deliver([encode(event) for event in events[start : start + BATCH_EVENTS]])
        self.deliveries += 1
        if cursor != self.cursor and self._path:
            await asyncio.to_thread(write_whole, self._path, encode(_StoredCursor(_VERSION, cursor)))
        self.cursor = cursor

    def skip(self, reason: object) -> None:
        """Count an unusable record. The 1st, 10th, 100th and so on are logged."""
        self._skipped += 1
        if str(self._skipped).rstrip("0") == "1":
            _log.warning("%s: skipped %d unusable so far; the latest: %s", self._name, self._skipped, reason)

    def _load(self) -> dict[str, Any]:
        if not self._path or not self._path.exists():
            return {}
        try:
            stored = decode_versioned(self._path.read_bytes(), _StoredCursor, _VERSION, self._path)
        except msgspec.DecodeError:
            raise WeekcastError(f"{self._path}: the cursor is damaged: delete it to start afresh") from None
        _log.info("%s: resuming from %s", self._name, self._path)
        return stored.cursor
