"""Bring a deployment of format 1 up to date, before any worker of this version reads it.

All partitions' new states and partial counts are written in one transaction. If it is cut short, nothing changes.
"""

import asyncio
import logging
import random
import time

from weekcast.connectors.kafka.store import ClaimLost, commit_together
from weekcast.connectors.kafka.topics import COUNTS, group_protocol
from weekcast.connectors.kafka.whole_state import claimed, read_state
from weekcast.engine.state import FORMAT_VERSION, Chunks, Layout
from weekcast.schemas.settings import Settings
from weekcast.streams.kafka.membership import refusal
from weekcast.streams.replacing import migrated, needs_migration

_OLD_PROTOCOLS = ("faust", "")
"""That of 0.1.0, and that of a group in the middle of a rebalance."""
_POLL_SECONDS = 1.0

_log = logging.getLogger(__name__)


async def migrate(settings: Settings, partitions: int, board: Chunks) -> None:
    """Only a worker that has been through this stores the board, so a board in today's format says that it is done."""
    kafka, layout = settings.kafka, Layout.stored(board)
    while not (layout and layout.version == FORMAT_VERSION) and await _is_of_format_1(settings, partitions):
        if await asyncio.to_thread(group_protocol, kafka) in _OLD_PROTOCOLS:
            _log.warning("waiting for the workers of weekcast 0.1.0 to stop, so as to upgrade the stored state")
            while await asyncio.to_thread(group_protocol, kafka) in _OLD_PROTOCOLS:
                await asyncio.sleep(_POLL_SECONDS)
        started = time.monotonic()
        try:
            return await _move(settings, partitions)
        except ClaimLost as error:
            if refused := refusal(kafka, error):
                raise refused from None
            _log.warning("upgrading the stored state was interrupted, perhaps by another worker at it: %s", error)
            # Long enough for that one to finish, since trying again would interrupt it in turn.
            await asyncio.sleep((time.monotonic() - started + _POLL_SECONDS) * random.uniform(2, 4))


async def _is_of_format_1(settings: Settings, partitions: int) -> bool:
    for partition in range(partitions):
        if layout := Layout.stored(await read_state(settings.kafka, COUNTS, partition)):
            return layout.has_ids_by_author
    return False


async def _move(settings: Settings, partitions: int) -> None:
    async with claimed(settings.kafka, [(COUNTS, one) for one in range(partitions)]) as (stores, stored):
        if needs_migration(stored):
            _log.info("upgrading the stored state: every id moves to the partition that its hash names")
            await commit_together(stores, *await asyncio.to_thread(migrated, settings, stored))
