"""Put messages on a topic, with no key, faster than anything reads them."""

import asyncio
from collections.abc import Iterable

from aiokafka import AIOKafkaProducer
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

PARTITIONS = 4
_BATCH_BYTES = 256 * 1024


def produce(broker: str, topic: str, messages: Iterable[tuple[int, bytes]]) -> None:
    """Messages with the same number share a partition. All batches are made, in lz4, before the first is sent."""
    ready, filling = [], [_new_batch() for _ in range(PARTITIONS)]
    for number, value in messages:
        partition = number // 16 % PARTITIONS
        while not filling[partition].append(key=None, value=value, timestamp=None):
            ready.append((partition, filling[partition]))
            filling[partition] = _new_batch()
    asyncio.run(
        _send(broker, topic, [*ready, *((n, batch) for n, batch in enumerate(filling) if batch.record_count())])
    )


def _new_batch() -> BatchBuilder:
    return BatchBuilder(_BATCH_BYTES, DefaultRecordBatch.CODEC_LZ4, is_transactional=False)


async def _send(broker: str, topic: str, batches: list[tuple[int, BatchBuilder]]) -> None:
    async with AIOKafkaProducer(bootstrap_servers=broker) as producer:
        await asyncio.gather(*[await producer.send_batch(batch, topic, partition=n) for n, batch in batches])
