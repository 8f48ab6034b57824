"""The pipeline with no broker: the agents read channels in memory, and a folder holds the state."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import faust.app

from weekcast.connectors.engines import load_board
from weekcast.connectors.storage.folder import BOARD, COUNTER, Folder, FolderStore
from weekcast.connectors.storage.notes import FolderNotes, Notes
from weekcast.connectors.storage.store import EVENTS, PARTIALS, POSITION, Message
from weekcast.engine.counting.counter import Counter, Fed
from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks
from weekcast.schemas.settings import Settings
from weekcast.streams.app import App
from weekcast.streams.counting import Cadence, Counting
from weekcast.streams.embedded.repeats import Repeats
from weekcast.streams.nowcasting import Nowcasting
from weekcast.streams.pipeline import Pipeline
from weekcast.streams.roles import Role, Slice
from weekcast.web.status import Status, records_read

_CADENCE = Cadence(send_seconds=0.5, heartbeat_seconds=60.0, checkpoint_seconds=0.0)
"""A file is not read again after a crash as a topic is, so no partial may run ahead of its checkpoint."""


class _App(App):
    class BootStrategy(faust.app.BootStrategy):
        enable_kafka = False


class EmbeddedPipeline(Pipeline):
    """The only writer of the folder `path`."""

    def __init__(self, settings: Settings, path: Path, serve: bool = False, held: bool = False) -> None:
        super().__init__(settings, partitions=1)
        self._path, self._serve, self._held = path, serve, held
        self._queued = 0
        """The next offset of the partial counts to hand to the nowcasting agent."""
        self._finishing = 0
        self._handing_on = asyncio.Lock()
        self._progressed = asyncio.Event()

    def hold(self, held: bool) -> None:
        """While history is loaded, the board is not updated and no tick is written."""
        self._nowcasting.held = held

    async def count(self, batch: Batch, notes: Chunks | None = None) -> Fed:
        """Count a batch that has records. It is stored soon, together with the `notes`."""
        receipt: asyncio.Future[Fed] = asyncio.get_running_loop().create_future()
        await self._events.put(Slice(batch, caught_up_at=time.time(), notes=notes or {}, receipt=receipt))
        return await self.guard(asyncio.shield(receipt))

    async def deliver(self, records: list[bytes]) -> None:
        if records:
            await self.count(Batch.numbered(records, "feed", time.time()))
            await self._store_counts()

    async def finish(self) -> None:
        """Store all that was counted, and bring every output up to date."""
        self._finishing += 1
        try:
            await self._store_counts()
            while self._nowcasting.position < self._queued:
                self._progressed.clear()
                await self.guard(self._progressed.wait())
            await self._each([self._nowcasting.finish])
        finally:
            self._finishing -= 1
        self._raise_failure()

    def status(self) -> Status:
        """The lag is what a load has counted and the views do not show yet."""
        held, loading = self._nowcasting.held, self._nowcasting.held or self._finishing > 0
        lag = {"0": max(self._counter.next_offset - records_read(self.board), 0)} if loading else {}
        return Status(not (held or self._stopping.is_set()), [0], leads=True, lag=lag, loading=loading)

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        """The counter's store: the folder, which then passes the partial counts on as a topic would."""
        await FolderStore(self._folder, COUNTER).commit(changes, messages)
        await self._hand_on_partials()

    async def _open(self, stack: AsyncExitStack) -> None:
        self._folder = folder = Folder(self._path)
        stack.callback(folder.close)
        stack.callback(folder.forget_layout_if_empty)
        chunks = folder.chunks(COUNTER)
        self.repeats = Repeats(chunks)
        self._counter = Counter(self.settings, folder.secret, self._load_tools, chunks=chunks)
        self._counting = Counting(self._counter, self, _CADENCE)

        chunks, board = folder.chunks(BOARD), load_board(self.settings)
        board.load(chunks)
        self._show(chunks)
        self._queued = int(chunks.get(POSITION, 0))
        self._nowcasting = Nowcasting(board, FolderStore(folder, BOARD), 1, _CADENCE, self._queued, self._show)
        self.hold(self._held)

        app = _App("weekcast", self.settings.web if self._serve else None, loop=asyncio.get_running_loop())
        self._events: Any = app.channel()  # Faust types `put` for events, and takes plain values too.
        self._partials: Any = app.channel()
        self._build(app, self._events, self._partials)
        app.every(_CADENCE.send_seconds, "idle", self._note_caught_up)

    async def _begin(self) -> None:
        self.app.flow_control.resume()
        await self._hand_on_partials()

    def _notes(self) -> Notes:
        return FolderNotes(self._path)

    def _roles(self, topic: str) -> dict[int, Role]:
        return {0: self._counting if topic == EVENTS else self._nowcasting}

    async def _is_live(self) -> bool:
        return await self._nowcasting.is_live()

    async def _take(self, topic: str, piece: Slice) -> None:
        await super()._take(topic, piece)
        self._progressed.set()

    async def _note_caught_up(self) -> None:
        """As an empty fetch from Kafka does. Without it, silence would pass for a backlog, and no tick be written."""
        await self._events.put(Slice(Batch((), (), (), EVENTS), caught_up_at=time.time()))

    async def _store_counts(self) -> None:
        await self._each([self._counting.flush])
        self._raise_failure()

    async def _hand_on_partials(self) -> None:
        async with self._handing_on:
            rows = await asyncio.to_thread(self._folder.partials, self._queued)
            start, offsets = self._queued, [offset for offset, _ in rows]
            self._queued = offsets[-1] + 1 if rows else start
            batch = Batch([record for _, record in rows], offsets, (), PARTIALS)
            await self._partials.put(Slice(batch, 0, start, self._queued, caught_up_at=time.time()))
