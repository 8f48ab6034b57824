"""Read or write all of a deployment's state on Kafka at once, for backups and repairs."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec
from aiokafka import TopicPartition

from weekcast.connectors.kafka.records import batch_of
from weekcast.connectors.kafka.state_log import consuming, reading_state
from weekcast.connectors.kafka.store import OUTBOX, KafkaStore
from weekcast.connectors.kafka.topics import BOARD, COUNTS
from weekcast.connectors.storage.store import EVENTS, PARTIALS, POSITION, Checkpoints, Message
from weekcast.engine.counting.intake import Batch
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.kafka import KafkaSettings

COMMIT_SECONDS = 840
"""Brokers allow a transaction 15 minutes by default."""
_MOST_UNSTORED_RECORDS = 3_000_000
_STALLED_SECONDS = 90.0


async def read_state(kafka: KafkaSettings, topic: str, partition: int = 0) -> dict[str, bytes]:
    """The last checkpoint on one partition of a state topic."""
    async with reading_state(kafka, topic, partition) as reader:
        return await reader.state()


async def read_counters(kafka: KafkaSettings, partitions: int) -> list[dict[str, bytes]]:
    """Each partition's last checkpoint. The workers may be running."""
    return [await read_state(kafka, COUNTS, partition) for partition in range(partitions)]


async def read_checkpoints(kafka: KafkaSettings, partitions: int) -> Checkpoints:
    """The checkpoints and all that came after them, in the order that `settle` needs. The workers may be running."""
    counters, board = await read_counters(kafka, partitions), await read_state(kafka, BOARD)
    outbox = msgspec.msgpack.decode(board.pop(OUTBOX), type=list[Message]) if OUTBOX in board else []
    batches = await _records_after(kafka, PARTIALS, 0, board)
    partials = [pair for batch in batches for pair in zip(batch.positions, batch.records, strict=True)]
    events = [await _records_after(kafka, EVENTS, partition, chunks) for partition, chunks in enumerate(counters)]
    return Checkpoints(counters, board, partials, events, outbox)


@asynccontextmanager
async def claimed(
    kafka: KafkaSettings, places: Sequence[tuple[str, int]]
) -> AsyncIterator[tuple[list[KafkaStore], list[dict[str, bytes]]]]:
    """Become the only writer of these topics' partitions. Give their stores, for `commit_together`, and states."""
    async with AsyncExitStack() as stack:
        stores, stored = [], []
        for topic, partition in places:
            stores.append(store := KafkaStore(kafka, topic, partition, COMMIT_SECONDS))
            stack.push_async_callback(store.close)
            stored.append(await store.claim())
        yield stores, stored


async def _records_after(kafka: KafkaSettings, topic: str, partition: int, state: dict[str, bytes]) -> list[Batch]:
    place, start, batches = TopicPartition(kafka.topic(topic), partition), int(state.get(POSITION, 0)), []
    async with consuming(kafka, place) as consumer:
        first, end = [(await ask([place]))[place] for ask in (consumer.beginning_offsets, consumer.end_offsets)]
        if first > start:
            raise WeekcastError(
                f"{place.topic} has lost records that were never read: start a worker, and do as it says"
            )
        if end - start > _MOST_UNSTORED_RECORDS:
            raise WeekcastError(f"the workers are {end - start:,} records behind on {place.topic}: let them catch up")
        consumer.seek(place, start)
        async with asyncio.timeout(_STALLED_SECONDS) as timeout:
            while await consumer.position(place) < end:
                if records := (await consumer.getmany(timeout_ms=200)).get(place):
                    batches.append(batch_of(place.topic, records))
                    timeout.reschedule(asyncio.get_running_loop().time() + _STALLED_SECONDS)
    return batches
