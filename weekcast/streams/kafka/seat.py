"""A partition assigned to this worker: claim its state, feed it without gaps, and start again after errors."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar

from aiokafka.errors import KafkaError
from faust.types import TP

from weekcast.connectors.kafka.store import ClaimLost, KafkaStore
from weekcast.connectors.storage.store import POSITION
from weekcast.engine.state import Chunks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.kafka import KafkaSettings
from weekcast.streams.counting import Counting
from weekcast.streams.kafka.batch_consumer import BatchConsumer
from weekcast.streams.kafka.membership import refusal
from weekcast.streams.nowcasting import Nowcasting
from weekcast.streams.roles import Slice

_RETRY_SECONDS = 2.0
"""Long enough for a worker that was frozen to hear that the partition is no longer its own."""

R = TypeVar("R", Counting, Nowcasting)
_log = logging.getLogger(__name__)


class Seat(Generic[R]):
    """Passes work on to its `role`, when it has one. `keep` must be running."""

    def __init__(self, kafka: KafkaSettings, tp: TP, consumer: BatchConsumer, accept_loss: bool) -> None:
        self._kafka, self.tp, self._consumer, self._accept_loss = kafka, tp, consumer, accept_loss
        self._name = f"partition {tp.partition} of {tp.topic}"
        self.role: R | None = None
        self._lost = asyncio.Event()
        self._in_turn = asyncio.Lock()

    async def keep(self, new_store: Callable[[], KafkaStore], new_role: Callable[[KafkaStore, Chunks, int], R]) -> None:
        """Hold the state until cancelled."""
        while True:
            store = new_store()
            try:
                await self._claim(store, new_role)
                await self._lost.wait()
            except (ClaimLost, KafkaError) as error:
                self._warn(error)
            finally:
                self.role = None
                self._consumer.read_from(self.tp, None)
                await store.close()
            await asyncio.sleep(_RETRY_SECONDS)

    async def take(self, piece: Slice) -> None:
        async with self._in_turn, self._using() as role:
            if role and await self._follows(role, piece):
                await role.take(piece)

    async def step(self) -> None:
        await self._call(lambda role: role.step())

    async def flush(self) -> None:
        await self._call(lambda role: role.flush())

    async def _call(self, work: Callable[[R], Awaitable[None]]) -> None:
        async with self._using() as role:
            if role:
                await work(role)

    @asynccontextmanager
    async def _using(self) -> AsyncIterator[R | None]:
        role = self.role
        try:
            yield role
        except (ClaimLost, KafkaError) as error:
            if role is self.role:
                self._warn(error)
                self.role = None
                self._lost.set()

    async def _claim(self, store: KafkaStore, new_role: Callable[[KafkaStore, Chunks, int], R]) -> None:
        chunks = await store.claim()
        position = int(chunks.get(POSITION, 0))
        await self._check_end(position)
        self.role = await asyncio.to_thread(new_role, store, chunks, position)
        self._lost.clear()
        self._consumer.read_from(self.tp, position)
        _log.info("reading %s from offset %d", self._name, position, extra=self.tp._asdict() | {"offset": position})

    async def _follows(self, role: R, piece: Slice) -> bool:
        """Whether the slice leaves out nothing that the role has still to read. If not, that is fetched again."""
        if piece.end < piece.start:
            await self._check_end(role.position)
        # Offsets are also skipped by transaction markers and by compaction, which lose no event.
        if next(iter(piece.batch.positions), piece.end) > role.position:
            await self._check_start(role)
        if piece.start > role.position:
            self._consumer.read_from(self.tp, role.position)
        return piece.start <= role.position

    async def _check_start(self, role: R) -> None:
        start = (await self._consumer.earliest_offsets(self.tp))[self.tp]
        if start > role.position:
            loss = f"offsets {role.position} to {start - 1} of {self._name} were deleted before they were read"
            if not self._accept_loss:
                raise WeekcastError(
                    f"{loss}, so counts would be too low. Start the worker with --accept-loss to go on without them, "
                    "and then send those events again if you can"
                )
            _log.warning("%s; going on without them", loss, extra=self.tp._asdict())
            role.position = start

    async def _check_end(self, position: int) -> None:
        end = (await self._consumer.highwaters(self.tp))[self.tp]
        if end < position:
            raise WeekcastError(
                f"{self._name} ends at offset {end}, but was read up to {position}. It was truncated or made anew, so "
                "new events would be skipped: use `weekcast backup`, and restore under another topic prefix"
            )

    def _warn(self, error: Exception) -> None:
        if refused := refusal(self._kafka, error):
            raise refused from None
        _log.warning("%s goes back to its last checkpoint: %s", self._name, error, extra=self.tp._asdict())
