"""The pipeline with no broker: the agents read channels in memory, and a folder holds the state."""

import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import faust.app

from weekcast.connectors.storage.notes import FolderNotes, Notes
from weekcast.connectors.storage.store import EVENTS
from weekcast.engine.counting.counter import Fed
from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks
from weekcast.schemas.settings import Settings
from weekcast.streams.app import App
from weekcast.streams.embedded.writer import CADENCE, open_writer
from weekcast.streams.pipeline import Pipeline
from weekcast.streams.roles import Role, Slice
from weekcast.web.status import Status, records_read


class _App(App):
    class BootStrategy(faust.app.BootStrategy):
        enable_kafka = False


class EmbeddedPipeline(Pipeline):
    """The only writer of the folder `path`."""

    def __init__(self, settings: Settings, path: Path, serve: bool = False, held: bool = False) -> None:
        super().__init__(settings, partitions=1)
        self._path, self._serve, self._held = path, serve, held
        self._finishing = 0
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
            await self.store_counts()

    async def finish(self) -> None:
        """Store all that was counted, and bring every output up to date."""
        self._finishing += 1
        try:
            await self.store_counts()
            while self._nowcasting.position < self._writer.queued:
                self._progressed.clear()
                await self.guard(self._progressed.wait())
            await self._each([self._nowcasting.finish])
        finally:
            self._finishing -= 1
        self._raise_failure()

    def status(self) -> Status:
        """The lag is what a load has counted and the views do not show yet."""
        held, loading = self._nowcasting.held, self._nowcasting.held or self._finishing > 0
        lag = {"0": max(self._writer.counter.next_offset - records_read(self.board), 0)} if loading else {}
        return Status(not (held or self._stopping.is_set()), [0], leads=True, lag=lag, loading=loading)

    async def _open(self, stack: AsyncExitStack) -> None:
        self._writer = writer = stack.enter_context(open_writer(self.settings, self._path, self._show))
        self.repeats, self._counting, self._nowcasting = writer.repeats, writer.counting, writer.nowcasting
        self.hold(self._held)

        app = _App("weekcast", self.settings.web if self._serve else None, loop=asyncio.get_running_loop())
        self._events: Any = app.channel()  # Faust types `put` for events, and takes plain values too.
        self._partials: Any = app.channel()
        writer.pass_on = lambda piece: self._partials.put(piece)
        self._build(app, self._events, self._partials)
        app.every(CADENCE.send_seconds, "idle", self._note_caught_up)

    async def _begin(self) -> None:
        self.app.flow_control.resume()
        await self._writer.pass_on_partials()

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

    async def store_counts(self) -> None:
        await self._each([self._counting.flush])
        self._raise_failure()
