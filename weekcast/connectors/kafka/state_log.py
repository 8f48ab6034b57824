"""State as one partition of a compacted topic.

A chunk is stored in pieces, under the keys `<number>:<name>`, so compaction leaves exactly the newest state. Each set
of changes is one transaction, and ends with a seal.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, TopicPartition

from weekcast.connectors.kafka.connection import client_options
from weekcast.connectors.storage.framing import split
from weekcast.engine.state import Chunks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.kafka import KafkaSettings

_SEAL = b"seal"
_FORMAT = b"1"
_STALLED_SECONDS = 90.0
_STOP_SECONDS = 3.0


class StateLog:
    """Turns changes into records and back. It knows how many pieces each chunk has, so as to delete them all."""

    def __init__(self) -> None:
        self._pieces: dict[str, int] = {}
        self._read: dict[str, dict[int, bytes | None]] = defaultdict(dict)
        self.sealed = True
        """What has been read ends with a whole set of changes."""

    def records(self, changes: Chunks) -> Iterator[tuple[bytes, bytes | None]]:
        """Keys and values. A value of None is a tombstone."""
        for name, chunk in changes.items():
            pieces = [] if chunk is None else split(chunk)
            for number in range(max(len(pieces), self._pieces.pop(name, 0))):
                yield f"{number}:{name}".encode(), pieces[number] if number < len(pieces) else None
            if pieces:
                self._pieces[name] = len(pieces)
        yield _SEAL, _FORMAT

    def read(self, key: bytes, value: bytes | None) -> None:
        self.sealed = key == _SEAL
        if not self.sealed:
            number, _, name = key.decode().partition(":")
            self._read[name][int(number)] = value
        elif value != _FORMAT:
            raise WeekcastError("the stored state has a newer format than this weekcast reads: upgrade weekcast")

    def changes(self) -> dict[str, bytes | None]:
        """What has been read since the last call."""
        chunks: dict[str, bytes | None] = {}
        while self._read:
            name, numbered = self._read.popitem()
            pieces = [piece for _, piece in sorted(numbered.items()) if piece is not None]
            chunks[name], self._pieces[name] = b"".join(pieces) if pieces else None, len(pieces)
        return chunks


class StateReader:
    """Reads what was committed to one partition."""

    def __init__(self, consumer: AIOKafkaConsumer, partition: TopicPartition) -> None:
        self._consumer, self._partition = consumer, partition
        self.log = StateLog()

    async def state(self, end: int | None = None) -> dict[str, bytes]:
        """All chunks, as of the offset `end` or later. By default that is the end of the topic now."""
        if end is None:
            end = (await self._consumer.end_offsets([self._partition]))[self._partition]
        async with asyncio.timeout(_STALLED_SECONDS) as timeout:
            while not self.log.sealed or await self._consumer.position(self._partition) < end:
                if await self._fetch():
                    timeout.reschedule(asyncio.get_running_loop().time() + _STALLED_SECONDS)
        return {name: chunk for name, chunk in self.log.changes().items() if chunk is not None}

    async def next_changes(self) -> dict[str, bytes | None]:
        """Wait for one or more whole sets of changes."""
        while not (await self._fetch() and self.log.sealed):
            pass
        return self.log.changes()

    async def _fetch(self) -> bool:
        records = (await self._consumer.getmany(timeout_ms=200)).get(self._partition, [])
        for record in records:
            self.log.read(record.key, record.value)
        return bool(records)


@asynccontextmanager
async def consuming(kafka: KafkaSettings, partition: TopicPartition) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer of the partition's committed records, from its start."""
    consumer = AIOKafkaConsumer(
        **client_options(kafka),
        isolation_level="read_committed",
        auto_offset_reset="earliest",
        max_partition_fetch_bytes=8 * 1024 * 1024,
    )
    try:
        await consumer.start()
        consumer.assign([partition])
        yield consumer
    finally:
        await stop_consumer(consumer)


async def stop_consumer(consumer: AIOKafkaConsumer) -> None:
    """While the broker is away, `stop` may wait long for it, or raise a cancellation that was meant for a fetch."""
    await asyncio.gather(asyncio.wait_for(consumer.stop(), _STOP_SECONDS), return_exceptions=True)
    await consumer._client.close()


@asynccontextmanager
async def reading_state(kafka: KafkaSettings, topic: str, partition: int = 0) -> AsyncIterator[StateReader]:
    place = TopicPartition(kafka.topic(topic), partition)
    async with consuming(kafka, place) as consumer:
        yield StateReader(consumer, place)
