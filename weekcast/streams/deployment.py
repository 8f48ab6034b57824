"""A deployment, in a folder or on Kafka, as commands other than its own workers see it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from msgspec import structs

from weekcast.connectors.engines import load_board
from weekcast.connectors.folder import read_board
from weekcast.engine.board import Board
from weekcast.engine.chunks import Chunks, Layout
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar

Deliver = Callable[[list[bytes]], Awaitable[None]]
"""Takes events as JSON, and returns once they cannot be lost."""

log = logging.getLogger(__name__)


class Deployment(Protocol):
    """`str()` names it for messages."""

    @property
    def settings(self) -> Settings: ...

    def board(self) -> Board:
        """A copy of the stored board, in the calendar it was stored in. The deployment may be running."""

    def sink(self) -> AbstractAsyncContextManager[Deliver]:
        """A way to add events. Bad ones are skipped."""


@dataclass(frozen=True)
class FolderDeployment:
    """The folder of `weekcast run`."""

    settings: Settings
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def board(self) -> Board:
        return _board(self.settings, read_board(self.path))

    @asynccontextmanager
    async def sink(self) -> AsyncIterator[Deliver]:
        """This runs the pipeline, so the folder must have no other writer."""
        from weekcast.streams.embedded import EmbeddedPipeline

        async with EmbeddedPipeline(self.settings, self.path).running() as pipeline:
            yield pipeline.deliver
            await pipeline.finish()


@dataclass(frozen=True)
class KafkaDeployment:
    """The topics under `settings.kafka.prefix`."""

    settings: Settings

    def __str__(self) -> str:
        return f"{self.settings.kafka.topic('*')} at {self.settings.kafka.brokers}"

    def board(self) -> Board:
        from aiokafka.errors import KafkaError

        from weekcast.connectors.kafka.state_log import reading_state
        from weekcast.connectors.kafka.topics import BOARD, existing_topics

        async def read() -> Chunks:
            async with reading_state(self.settings.kafka, BOARD) as reader:
                return await reader.state()

        if BOARD not in existing_topics(self.settings.kafka):
            raise WeekcastError(f"no worker has run on {self}: check --prefix, or name a folder with --state")
        try:
            return _board(self.settings, asyncio.run(read()))
        except (KafkaError, TimeoutError) as error:
            raise WeekcastError(f"cannot read the state of {self}: {error!r}") from None

    @asynccontextmanager
    async def sink(self) -> AsyncIterator[Deliver]:
        from weekcast.connectors.kafka.sender import Sender

        def send(records: list[bytes]) -> None:
            if rejected := sender.send(records):
                log.warning("%d bad events were not sent; the first: %s", len(rejected), rejected[0].reason)
            sender.flush()

        async def deliver(records: list[bytes]) -> None:
            async with lock:
                await asyncio.to_thread(send, records)

        lock = asyncio.Lock()
        with closing(await asyncio.to_thread(Sender, self.settings)) as sender:
            yield deliver


def _board(settings: Settings, chunks: Chunks) -> Board:
    layout = Layout.stored(chunks) or Layout(settings.calendar.value, 1)
    board = load_board(structs.replace(settings, calendar=Calendar(layout.calendar)), layout.partitions)
    board.load(chunks)
    return board
