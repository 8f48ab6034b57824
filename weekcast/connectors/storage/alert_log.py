"""Follow a deployment's alerts. The first batch holds every alert so far, and a later one may repeat some."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterable
from pathlib import Path

import msgspec

from weekcast.connectors.storage.store import ALERTS
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings

_POLL_SECONDS = 0.5
_log = logging.getLogger(__name__)


async def folder_alerts(folder: Path) -> AsyncGenerator[list[Alert], None]:
    """The file is read afresh when it changes, so it may be rotated."""
    path, seen = folder / f"{ALERTS}.jsonl", None

    def read() -> list[Alert]:
        return _decoded(path.read_bytes().split(b"\n")[:-1], str(path))  # The last line may be being written.

    while True:
        try:
            status = path.stat()
            if seen != (seen := (status.st_size, status.st_mtime_ns)):
                yield await asyncio.to_thread(read)
        except FileNotFoundError:
            if seen != (seen := (0, 0)):
                yield []
        await asyncio.sleep(_POLL_SECONDS)


async def topic_alerts(settings: Settings) -> AsyncGenerator[list[Alert], None]:
    """It reads from the start and commits no offset: the topic is small, and compacted by id."""
    from aiokafka import TopicPartition

    from weekcast.connectors.kafka.state_log import consuming
    from weekcast.connectors.kafka.topics import ensure_topics

    await asyncio.to_thread(ensure_topics, settings, [ALERTS])
    place = TopicPartition(settings.kafka.topic(ALERTS), 0)
    async with consuming(settings.kafka, place) as consumer:

        async def fetch() -> list[Alert]:
            records = (await consumer.getmany(timeout_ms=int(_POLL_SECONDS * 1000))).get(place, ())
            return _decoded((record.value for record in records), place.topic)

        alerts, end = [], (await consumer.end_offsets([place]))[place]
        while await consumer.position(place) < end:
            alerts += await fetch()
        yield alerts
        while True:
            if alerts := await fetch():
                yield alerts


def _decoded(records: Iterable[bytes | None], source: str) -> list[Alert]:
    alerts = []
    for record in filter(None, records):
        try:
            alerts.append(msgspec.json.decode(record, type=Alert))
        except msgspec.DecodeError as error:
            _log.warning("%s: skipped a record that is not an alert: %s", source, error)
    return alerts
