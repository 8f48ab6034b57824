"""Save a consistent copy of a deployment, which may be running."""

import asyncio
import time
from contextlib import aclosing
from functools import cache, partial
from pathlib import Path

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.storage.backup_file import Backup, write_backup
from weekcast.connectors.storage.documents import contents
from weekcast.connectors.storage.folder import read_folder
from weekcast.connectors.storage.framing import Joiner
from weekcast.connectors.storage.key_files import save_key, usual_key_file
from weekcast.connectors.storage.store import PARTIALS, Checkpoints, key_from_environment, output_message
from weekcast.engine.counting.counter import Counter
from weekcast.engine.messages import Partial
from weekcast.engine.snapshot import Snapshot, settle
from weekcast.engine.state import Chunks, applied
from weekcast.operations.deployment import Deployment, FolderDeployment, on_kafka
from weekcast.operations.maintenance.states import in_stored_calendar, partitions_of
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings
from weekcast.streams.replacing import migrated, needs_migration


def back_up(deployment: Deployment, path: Path, key_file: Path | None = None) -> Path | None:
    """Write the backup to `path`, in one step. Return where its key is saved, unless the environment holds that."""
    # Cursors and notes are read before the state. So after a restore a feed may read something again, and never skips.
    with deployment.bulletins() as archive, deployment.cursors() as kept:
        bulletins, cursors = contents(archive), contents(kept)
    made, notes = time.time(), deployment.notes().read("")
    if isinstance(deployment, FolderDeployment):
        (checkpoints, secret), mark = read_folder(deployment.path), "local"
    else:
        checkpoints, secret, mark = on_kafka(deployment, _read_topics(deployment))
    settings = in_stored_calendar(deployment, checkpoints.counters)
    snapshot = _settled(checkpoints, settings, key_from_environment() or secret, mark)
    outputs = [*map(output_message, asyncio.run(_alert_log(deployment))), *checkpoints.outbox]
    key_file = None if key_from_environment() else key_file or usual_key_file(snapshot.key_fingerprint)
    if key_file:
        save_key(key_file, secret)
    write_backup(path, Backup(made, snapshot, notes, outputs, bulletins, cursors))
    return key_file


async def _read_topics(deployment: Deployment) -> tuple[Checkpoints, bytes, str]:
    from weekcast.connectors.kafka.store import shared_mark, shared_secret
    from weekcast.connectors.kafka.whole_state import read_checkpoints

    kafka = deployment.settings.kafka
    checkpoints = await read_checkpoints(kafka, await asyncio.to_thread(partitions_of, deployment))
    return checkpoints, await shared_secret(kafka), await shared_mark(kafka)


def _settled(checkpoints: Checkpoints, settings: Settings, secret: bytes, mark: str) -> Snapshot:
    counters, joiner, tools = checkpoints.counters, Joiner(), cache(lambda: load_text_tools(settings))
    records = [joiner.add(offset, piece) for offset, piece in checkpoints.partials]
    if needs_migration(counters):
        changes, messages = migrated(settings, counters)
        counters = list(map(applied, counters, changes))
        records += [joiner.add(0, message.value) for message in messages if message.topic == PARTIALS]

    def new_counter(partition: int, chunks: Chunks) -> Counter:
        return Counter(settings, secret, tools, partition, len(counters), chunks, mark)

    partials = map(Partial.decode, filter(None, records))
    stored = Snapshot(counters, checkpoints.board)
    return settle(stored, new_counter, partial(load_board, settings), partials, checkpoints.events)


async def _alert_log(deployment: Deployment) -> list[Alert]:
    async with aclosing(deployment.alerts()) as batches:
        return await anext(batches)
