"""Drive one partition's `Counter`: feed it, send its partial counts, and store checkpoints."""

import asyncio
import logging
import time
from dataclasses import dataclass

from weekcast.connectors.storage.framing import numbered_pieces
from weekcast.connectors.storage.store import EVENTS, PARTIALS, POSITION, REJECTED, Message, Store
from weekcast.engine.counting.counter import Counter
from weekcast.engine.redefined import in_words
from weekcast.schemas.codec import encode
from weekcast.schemas.wording import first_few
from weekcast.streams.roles import Slice, StateLock

_IDLE_CHECKPOINT_SECONDS = 600.0
"""Ids are forgotten by the clock, so even an idle partition's state changes."""
_BACKLOG_SEND_SECONDS = 2.0
_PENDING_BYTES = 16_000_000
_NAMED = 5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cadence:
    """How often a counter sends partial counts, and stores its state."""

    send_seconds: float
    heartbeat_seconds: float
    """Between partials that say only that the partition has been read to its end."""
    checkpoint_seconds: float
    """0 stores one with every partial."""


class Counting:
    """The role of a partition of the events."""

    def __init__(self, counter: Counter, store: Store, cadence: Cadence, position: int = 0) -> None:
        self._counter, self._store, self._cadence = counter, store, cadence
        self.position = self.stored_position = position
        self._lock = StateLock()
        self._messages: list[Message] = []
        self._pending_bytes = 0
        self._notes: dict[str, bytes | None] = {}
        self._caught_up_at: float | None = None
        self._unsent = self._unstored = False
        self._sent_at = self._stored_at = time.monotonic()

    async def take(self, piece: Slice) -> None:
        async with self._lock:
            if piece.batch.records:
                fed = await asyncio.to_thread(self._counter.feed, piece.batch)
                if fed.redefined:
                    changed = first_few(in_words(fed.redefined), _NAMED)
                    _log.warning("new settings change the counting of %s; earlier weeks stay as they are", changed)
                messages = [Message(EVENTS, record, partition=home) for home, record in fed.forwards]
                messages += [Message(REJECTED, encode(rejected)) for rejected in fed.rejected]
                self._messages += messages
                self._pending_bytes += sum(len(message.value) for message in messages)
                self._notes |= piece.notes
                self._unsent = self._unstored = True
                if piece.receipt:
                    piece.receipt.set_result(fed)
            self.position = max(self.position, piece.end)
            self._caught_up_at = piece.caught_up_at
            await self._send_if_due()

    async def step(self) -> None:
        async with self._lock:
            await self._send_if_due()

    async def flush(self) -> None:
        async with self._lock:
            if self._unstored:
                await self._send(store=True, thrifty=False)

    async def _send_if_due(self) -> None:
        cadence, now = self._cadence, time.monotonic()
        if self._unsent:
            wait = cadence.send_seconds if self._caught_up_at else _BACKLOG_SEND_SECONDS
        else:
            wait = cadence.heartbeat_seconds
        if now - self._sent_at >= wait or self._pending_bytes > _PENDING_BYTES:
            idle = cadence.checkpoint_seconds and not self._unstored
            wait = _IDLE_CHECKPOINT_SECONDS if idle else cadence.checkpoint_seconds
            await self._send(store=now - self._stored_at >= wait)

    async def _send(self, store: bool, thrifty: bool = True) -> None:
        if any(message.topic == EVENTS for message in self._messages):
            self._counter.note_forwarded(time.time())
        partial = self._counter.partial(self._caught_up_at, thrifty)
        pieces = numbered_pieces(partial.partition, partial.encode())
        messages = self._messages + [Message(PARTIALS, piece) for piece in pieces]
        changes = self._counter.changes() | self._notes | {POSITION: b"%d" % self.position} if store else {}
        await self._store.commit(changes, messages)
        self._messages, self._pending_bytes, self._unsent, self._sent_at = [], 0, False, time.monotonic()
        if store:
            self._notes, self._unstored, self._stored_at = {}, False, self._sent_at
            self.stored_position = self.position
