"""Drive one partition's `Counter`: feed it, send what it reports, and store checkpoints."""

import asyncio
import time
from dataclasses import dataclass

from weekcast.connectors.pieces import numbered_pieces
from weekcast.connectors.store import EVENTS, PARTIALS, POSITION, REJECTED, Message, Store
from weekcast.engine.counter import Counter
from weekcast.schemas.codec import encode
from weekcast.streams.roles import Slice, StateLock

_IDLE_CHECKPOINT_SECONDS = 600.0
"""Ids are forgotten by the clock, so even an idle partition's state changes."""
_BACKLOG_REPORT_SECONDS = 2.0
_PENDING_BYTES = 16_000_000


@dataclass(frozen=True)
class Cadence:
    """How often a counter speaks."""

    report_seconds: float
    heartbeat_seconds: float
    """Between reports that say only that the partition has been read to its end."""
    checkpoint_seconds: float
    """0 stores one with every report."""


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
        self._unreported = self._unstored = False
        self._reported_at = self._stored_at = time.monotonic()

    async def take(self, piece: Slice) -> None:
        async with self._lock:
            if piece.batch.records:
                fed = await asyncio.to_thread(self._counter.feed, piece.batch)
                messages = [Message(EVENTS, record, partition=home) for home, record in fed.forwards]
                messages += [Message(REJECTED, encode(rejected)) for rejected in fed.rejected]
                self._messages += messages
                self._pending_bytes += sum(len(message.value) for message in messages)
                self._notes |= piece.notes
                self._unreported = self._unstored = True
                if piece.receipt:
                    piece.receipt.set_result(fed)
            self.position = max(self.position, piece.end)
            self._caught_up_at = piece.caught_up_at
            await self._report_if_due()

    async def step(self) -> None:
        async with self._lock:
            await self._report_if_due()

    async def flush(self) -> None:
        async with self._lock:
            if self._unstored:
                await self._report(store=True)

    async def _report_if_due(self) -> None:
        cadence, now = self._cadence, time.monotonic()
        if self._unreported:
            wait = cadence.report_seconds if self._caught_up_at else _BACKLOG_REPORT_SECONDS
        else:
            wait = cadence.heartbeat_seconds
        if now - self._reported_at >= wait or self._pending_bytes > _PENDING_BYTES:
            idle = cadence.checkpoint_seconds and not self._unstored
            wait = _IDLE_CHECKPOINT_SECONDS if idle else cadence.checkpoint_seconds
            await self._report(store=now - self._stored_at >= wait)

    async def _report(self, store: bool) -> None:
        partial = self._counter.report(self._caught_up_at)
        pieces = numbered_pieces(partial.partition, partial.encode())
        messages = self._messages + [Message(PARTIALS, piece) for piece in pieces]
        changes = self._counter.changes() | self._notes | {POSITION: b"%d" % self.position} if store else {}
        await self._store.commit(changes, messages)
        self._messages, self._pending_bytes, self._unreported, self._reported_at = [], 0, False, time.monotonic()
        if store:
            self._notes, self._unstored, self._stored_at = {}, False, self._reported_at
            self.stored_position = self.position
