"""Add events to a folder. While another process is its writer, they are left where that process collects them.

A parcel is removed once its events are stored and the outputs are up to date. After a crash it may be counted again.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Protocol

from weekcast.connectors.storage.folder import PARCELS, InUse
from weekcast.connectors.storage.store import Deliver
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.writer import loading

_POLL_SECONDS = 0.2
_POLLS_PER_TRY = 15
_log = logging.getLogger(__name__)


class _Writer(Protocol):
    async def deliver(self, records: list[bytes]) -> None: ...

    async def finish(self) -> None: ...


@asynccontextmanager
async def folder_sink(settings: Settings, folder: Path) -> AsyncIterator[Deliver]:
    """Count the events here, or hand them to the folder's writer. At the end, the outputs are up to date."""
    async with AsyncExitStack() as stack:
        try:
            loader = await stack.enter_async_context(loading(settings, folder))
        except InUse:
            loader = None
        yield loader.deliver if loader else partial(_hand_over, settings, folder)
        if loader:
            await loader.finish()


async def _hand_over(settings: Settings, folder: Path, records: list[bytes]) -> None:
    """Return once the writer has counted the records. If it ends first, they are counted here."""
    (parcels := folder / PARCELS).mkdir(mode=0o700, exist_ok=True)
    with NamedTemporaryFile(dir=parcels, prefix=f"{time.time_ns()}-", suffix=".tmp", delete=False) as draft:
        draft.write(b"\n".join(record.replace(b"\n", b" ") for record in records))
    parcel = Path(draft.name).replace(Path(draft.name).with_suffix(".jsonl"))
    try:
        polls = 0
        while parcel.exists():
            await asyncio.sleep(_POLL_SECONDS)
            polls += 1
            if polls % _POLLS_PER_TRY == 0:
                with suppress(InUse):
                    async with loading(settings, folder) as loader:
                        await _collect(loader, folder)
            if polls == 5 * _POLLS_PER_TRY:
                _log.warning("waiting for the weekcast that has %s open", folder)
    finally:
        parcel.unlink(missing_ok=True)


async def collect_parcels(writer: _Writer, folder: Path) -> None:
    """The writer's side, until cancelled."""
    while True:
        await _collect(writer, folder)
        await asyncio.sleep(_POLL_SECONDS)


async def _collect(writer: _Writer, folder: Path) -> None:
    for parcel in sorted((folder / PARCELS).glob("*.jsonl")):
        try:
            records = parcel.read_bytes().splitlines()
        except FileNotFoundError:  # Its sender gave up.
            continue
        await writer.deliver(records)
        await writer.finish()
        parcel.unlink(missing_ok=True)
