"""The writer of one state on Kafka.

Each state has a transactional id. Claiming it makes the brokers refuse the earlier writer, such as a frozen worker that
wakes, and only then is the state read. Outputs are not sent in the checkpoint's transaction, where a consumer with
Kafka's default isolation would see them even if it aborted. They are stored in it, and sent in the next one.
"""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import zip_longest

import msgspec
from aiokafka import AIOKafkaProducer, TopicPartition

from weekcast.connectors.kafka.clock import ClockCheck
from weekcast.connectors.kafka.connection import MESSAGE_BYTES, client_options
from weekcast.connectors.kafka.records import LOG_APPEND_TIME
from weekcast.connectors.kafka.state_log import StateLog, consuming, reading_state
from weekcast.connectors.kafka.topics import KEY
from weekcast.connectors.storage.framing import numbered_pieces
from weekcast.connectors.storage.store import (
    ALERTS,
    EVENTS,
    NOWCASTS,
    PARTIALS,
    REJECTED,
    Message,
    key_from_environment,
)
from weekcast.engine.state import Chunks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.kafka import KafkaSettings

OUTBOX = "outbox"
_COMMIT_SECONDS = 120
_CLOSE_SECONDS = 2
_BATCH_BYTES = 800_000
_RECORD_OVERHEAD_BYTES = 30
_NO_PARTITION = 0xFFFF


class ClaimLost(Exception):
    """Another worker has the state, or the brokers did not take a write. It has to be claimed and read again."""


class KafkaStore:
    """One partition of a state topic. Call `claim` first, and `close` in any case."""

    def __init__(self, kafka: KafkaSettings, topic: str, partition: int, commit_seconds: int = _COMMIT_SECONDS) -> None:
        self._kafka, self._topic, self._partition, self._commit_seconds = kafka, topic, partition, commit_seconds
        self._log = StateLog()
        self._clock = ClockCheck(self._broker_time)
        options = client_options(kafka) | {"max_request_size": MESSAGE_BYTES, "max_batch_size": 1 << 20}
        self._plain = AIOKafkaProducer(**options, compression_type="lz4", enable_idempotence=True)
        self._fenced = AIOKafkaProducer(
            **options,
            compression_type="lz4",
            transactional_id=kafka.topic(f"{topic}-{partition}"),
            transaction_timeout_ms=commit_seconds * 1000,
        )

    async def claim(self) -> dict[str, bytes]:
        """Become the only writer, send the outputs that the last one may not have sent, and return the state."""
        async with _or_claim_lost(_COMMIT_SECONDS):
            await self._plain.start()
            await self._clock.verify()
            await self._fenced.start()
            end = await self._save({})
        async with _or_claim_lost(None), reading_state(self._kafka, self._topic, self._partition) as reader:
            chunks, self._log = await reader.state(end), reader.log
        if outbox := chunks.pop(OUTBOX, None):
            async with _or_claim_lost(_COMMIT_SECONDS):
                await self._empty_outbox(msgspec.msgpack.decode(outbox, type=list[Message]))
        return chunks

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        by_topic = defaultdict(list)
        for message in messages:
            by_topic[message.topic].append(message)
        async with _or_claim_lost(_COMMIT_SECONDS):
            await self._clock.verify()
            await self._forward(by_topic[EVENTS])
            await self._send(self._plain, by_topic[REJECTED])
            await self._send_partial(by_topic[PARTIALS])
            if outputs := by_topic[NOWCASTS] + by_topic[ALERTS]:
                await self._save(with_outbox(changes, outputs))
                await self._empty_outbox(outputs)
            elif changes:
                await self._save(changes)

    async def close(self) -> None:
        await asyncio.gather(_close(self._plain), _close(self._fenced))

    async def _broker_time(self) -> float | None:
        """The time that the broker stamps on an empty partial count, which the board passes over."""
        (piece,) = numbered_pieces(_NO_PARTITION, b"")
        stored = await self._plain.send_and_wait(self._kafka.topic(PARTIALS), piece, partition=0)
        return stored.timestamp / 1000 if stored.timestamp_type == LOG_APPEND_TIME else None

    async def _forward(self, forwards: list[Message]) -> None:
        """The receiver takes a later record as proof of the earlier ones, so none may overtake one that fails."""
        by_partition = defaultdict(list)
        for message in forwards:
            by_partition[message.partition].append(message)
        for turn in zip_longest(*map(_in_batches, by_partition.values())):
            await asyncio.gather(*(self._send_batch(batch) for batch in turn if batch))

    async def _send_batch(self, messages: list[Message]) -> None:
        """The broker takes all of a batch or none."""
        batch = self._plain.create_batch()
        for message in messages:
            appended = batch.append(key=None, value=message.value, timestamp=None)
            assert appended
        await (await self._plain.send_batch(batch, self._kafka.topic(EVENTS), partition=messages[0].partition))

    async def _send_partial(self, pieces: list[Message]) -> None:
        if len(pieces) <= 1:
            await self._send(self._plain, pieces)
            return
        await self._fenced.begin_transaction()
        await self._send(self._fenced, pieces)
        await self._fenced.commit_transaction()

    async def _empty_outbox(self, outputs: list[Message]) -> None:
        """In a transaction, so that a replaced writer cannot put an older revision after its successor's newer one."""
        await self._save({OUTBOX: None}, outputs)

    async def _save(self, changes: Chunks, messages: Sequence[Message] = ()) -> int:
        """Return the offset after the last record of the state."""
        await self._fenced.begin_transaction()
        await self._send(self._fenced, messages)
        end = await self._write(self._fenced, changes)
        await self._fenced.commit_transaction()
        return end

    async def _write(self, producer: AIOKafkaProducer, changes: Chunks) -> int:
        topic = self._kafka.topic(self._topic)
        sent = [await producer.send(topic, value, key, self._partition) for key, value in self._log.records(changes)]
        return (await asyncio.gather(*sent))[-1].offset + 1

    async def _send(self, producer: AIOKafkaProducer, messages: Iterable[Message]) -> None:
        topic = self._kafka.topic
        await asyncio.gather(*[await producer.send(topic(m.topic), m.value, m.key, m.partition) for m in messages])


def with_outbox(changes: Chunks, outputs: Sequence[Message]) -> Chunks:
    """The changes, with outputs for whoever holds the state to send once they are stored."""
    return {**changes, OUTBOX: msgspec.msgpack.encode(outputs)}


async def commit_together(stores: Sequence[KafkaStore], changes: Sequence[Chunks], messages: Sequence[Message]) -> None:
    """Store the changes of several claimed states and send the messages, all or none."""
    first = stores[0]
    async with _or_claim_lost(first._commit_seconds):
        await first._fenced.begin_transaction()
        for store, own in zip(stores, changes, strict=True):
            await store._write(first._fenced, own)
        await first._send(first._fenced, messages)
        await first._fenced.commit_transaction()


async def shared_secret(kafka: KafkaSettings, proposal: bytes | None = None) -> bytes:
    """The deployment's key for hashing. A new deployment takes the `proposal`, or else a random one."""
    return key_from_environment() or await _agreed(kafka, None, proposal or secrets.token_bytes(32))


async def shared_mark(kafka: KafkaSettings) -> str:
    """What tells this deployment's forwards from any other's, even one with the same prefix and hashing key."""
    return (await _agreed(kafka, b"mark", secrets.token_hex(6).encode())).decode()


async def _agreed(kafka: KafkaSettings, name: bytes | None, proposal: bytes) -> bytes:
    """The first record of that name on the topic of the key, whichever worker wrote it."""
    place = TopicPartition(kafka.topic(KEY), 0)
    async with consuming(kafka, place) as consumer:
        end = (await consumer.end_offsets([place]))[place]
        while True:
            if await consumer.position(place) == end:
                async with AIOKafkaProducer(**client_options(kafka), acks="all") as producer:
                    await producer.send_and_wait(place.topic, proposal, name, partition=0)
            if (record := await consumer.getone()).key == name:
                return record.value


def _in_batches(messages: list[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        size += (own := len(message.value) + _RECORD_OVERHEAD_BYTES)
        if batch and size > _BATCH_BYTES:
            yield batch
            batch, size = [], own
        batch.append(message)
    yield batch


@asynccontextmanager
async def _or_claim_lost(seconds: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except WeekcastError:
        raise
    except Exception as error:  # After a fatal error, aiokafka raises assertions as well as its own errors.
        raise ClaimLost(str(error) or type(error).__name__) from error


async def _close(producer: AIOKafkaProducer) -> None:
    """`stop` waits for records that may never be delivered."""
    with suppress(Exception):
        await asyncio.wait_for(producer.stop(), _CLOSE_SECONDS)
    if (task := producer._sender.sender_task) is not None:
        task.cancel()
    await producer.client.close()
