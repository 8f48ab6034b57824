"""The one writer of a folder: its counter and its board, each in its role."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from pathlib import Path

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.storage.folder import BOARD, COUNTER, Folder, FolderStore
from weekcast.connectors.storage.store import PARTIALS, POSITION, Message
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.engine.state import Chunks
from weekcast.schemas.settings import Settings
from weekcast.streams.counting import Cadence, Counting
from weekcast.streams.embedded.repeats import Repeats
from weekcast.streams.garbage import short_collections
from weekcast.streams.nowcasting import Nowcasting
from weekcast.streams.roles import Slice

CADENCE = Cadence(send_seconds=0.5, heartbeat_seconds=60.0, checkpoint_seconds=0.0)
"""A file is not read again after a crash as a topic is, so no partial may run ahead of its checkpoint."""


class FolderWriter:
    """`on_stored` is given the board's stored state, and then each change."""

    def __init__(self, settings: Settings, folder: Folder, on_stored: Callable[[Chunks], None]) -> None:
        self.folder = folder
        chunks = folder.chunks(COUNTER)
        self.repeats = Repeats(chunks)
        self.counter = Counter(settings, folder.secret, partial(load_text_tools, settings), chunks=chunks)
        self.counting = Counting(self.counter, self, CADENCE)

        chunks, board = folder.chunks(BOARD), load_board(settings)
        board.load(chunks)
        on_stored(chunks)
        self.queued = int(chunks.get(POSITION, 0))
        """The next offset of the partial counts to pass on."""
        self.nowcasting = Nowcasting(board, FolderStore(folder, BOARD), 1, CADENCE, self.queued, on_stored)
        self.pass_on: Callable[[Slice], Awaitable[None]] = self.nowcasting.take
        """Where the partial counts go. A pipeline puts its channel here."""
        self._passing_on = asyncio.Lock()

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        """The counter's store: the folder, which then passes the partial counts on as a topic would."""
        await FolderStore(self.folder, COUNTER).commit(changes, messages)
        await self.pass_on_partials()

    async def pass_on_partials(self) -> None:
        async with self._passing_on:
            rows = await asyncio.to_thread(self.folder.partials, self.queued)
            start, offsets = self.queued, [offset for offset, _ in rows]
            self.queued = offsets[-1] + 1 if rows else start
            batch = Batch([record for _, record in rows], offsets, (), PARTIALS)
            await self.pass_on(Slice(batch, 0, start, self.queued, caught_up_at=time.time()))


@contextmanager
def open_writer(
    settings: Settings, path: Path, on_stored: Callable[[Chunks], None] = lambda changes: None
) -> Iterator[FolderWriter]:
    """Raise `InUse` if the folder has a writer already."""
    with closing(Folder(path)) as folder:
        try:
            yield FolderWriter(settings, folder, on_stored)
        finally:
            folder.forget_layout_if_empty()


class Loader:
    """Adds events to a folder and ends. It has no views or timers, and so spares Faust and a reader's board."""

    def __init__(self, writer: FolderWriter) -> None:
        self._counting, self._nowcasting = writer.counting, writer.nowcasting

    async def deliver(self, records: list[bytes]) -> None:
        """When this returns, the events cannot be lost."""
        if records:
            piece = Slice(Batch.numbered(records, "feed", time.time()), caught_up_at=time.time())
            await asyncio.shield(self._counting.take(piece))  # A step is never cancelled half way.
            await asyncio.shield(self._counting.flush())

    async def finish(self) -> None:
        """Bring every output up to date."""
        await asyncio.shield(self._nowcasting.finish())


@asynccontextmanager
async def loading(settings: Settings, path: Path) -> AsyncIterator[Loader]:
    """Open the folder as its only writer. At the end, what is pending is stored."""
    with short_collections(), open_writer(settings, path) as writer:
        await writer.pass_on_partials()
        try:
            yield Loader(writer)
        finally:
            await writer.counting.flush()
            await writer.nowcasting.flush()
