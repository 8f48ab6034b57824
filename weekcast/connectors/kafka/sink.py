"""Add events to the events topic from asynchronous code."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from weekcast.connectors.kafka.sender import Sender
from weekcast.connectors.storage.store import Deliver
from weekcast.schemas.settings import Settings

_log = logging.getLogger(__name__)


@asynccontextmanager
async def event_sink(settings: Settings) -> AsyncIterator[Deliver]:
    """A function that sends records and waits for the broker to have them. Bad ones are logged and skipped."""

    def send(records: list[bytes]) -> None:
        if rejected := sender.send(records):
            _log.warning("%d bad events were not sent; the first: %s", len(rejected), rejected[0].reason)
        sender.flush()

    async def deliver(records: list[bytes]) -> None:
        async with lock:
            await asyncio.to_thread(send, records)

    lock = asyncio.Lock()
    with closing(await asyncio.to_thread(Sender, settings)) as sender:
        yield deliver
