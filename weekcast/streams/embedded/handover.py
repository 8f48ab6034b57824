"""Add events to a folder while another process is its writer, by leaving them where that process collects them.

A parcel is removed once its events are stored and the outputs are up to date. After a crash it may be counted again.
"""

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from weekcast.connectors.storage.folder import PARCELS, InUse
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.pipeline import EmbeddedPipeline

_POLL_SECONDS = 0.2
_POLLS_PER_TRY = 15
_log = logging.getLogger(__name__)


async def hand_over(settings: Settings, folder: Path, records: list[bytes]) -> None:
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
                    async with EmbeddedPipeline(settings, folder, held=True).running() as pipeline:
                        await _collect(pipeline, folder)
            if polls == 5 * _POLLS_PER_TRY:
                _log.warning("waiting for the weekcast that has %s open", folder)
    finally:
        parcel.unlink(missing_ok=True)


async def collect_parcels(pipeline: EmbeddedPipeline, folder: Path) -> None:
    """The writer's side, until cancelled."""
    while True:
        await _collect(pipeline, folder)
        await asyncio.sleep(_POLL_SECONDS)


async def _collect(pipeline: EmbeddedPipeline, folder: Path) -> None:
    for parcel in sorted((folder / PARCELS).glob("*.jsonl")):
        try:
            records = parcel.read_bytes().splitlines()
        except FileNotFoundError:  # Its sender gave up.
            continue
        await pipeline.deliver(records)
        await pipeline.finish()
        parcel.unlink(missing_ok=True)
