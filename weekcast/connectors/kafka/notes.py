"""A deployment's notes, bulletins and cursors as compacted topics, so that every machine shares them."""

from collections.abc import Iterator
from contextlib import closing

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from weekcast.connectors.kafka.connection import MESSAGE_BYTES, explained, sync_options
from weekcast.connectors.kafka.topics import NOTES, ensure_topics, existing_topics
from weekcast.engine.state import Chunks
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.kafka import KafkaSettings

_WRITE_SECONDS = 60


class KafkaNotes:
    """Notes are few and rarely written, so each call makes its own connection."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def read(self, prefix: str) -> dict[str, bytes]:
        return {name: value for name, value in _newest(self._settings.kafka, NOTES).items() if name.startswith(prefix)}

    def write(self, changes: Chunks) -> None:
        with closing(_Writer(self._settings, NOTES)) as writer:
            writer.write(changes)


class TopicDocuments:
    """What the topic held when this was made, and what is put since. Call `close` at the end."""

    def __init__(self, settings: Settings, topic: str) -> None:
        self._settings, self._topic = settings, topic
        self._held = _newest(settings.kafka, topic)
        self._writer: _Writer | None = None

    def names(self) -> Iterator[str]:
        return iter(self._held)

    def get(self, name: str) -> bytes | None:
        return self._held.get(name)

    def put(self, name: str, content: bytes) -> None:
        self._writer = self._writer or _Writer(self._settings, self._topic)
        self._writer.write({name: content})
        self._held[name] = content

    def place(self, name: str) -> str:
        return f"{name} on the topic {self._settings.kafka.topic(self._topic)}"

    def close(self) -> None:
        if self._writer:
            self._writer.close()


class _Writer:
    def __init__(self, settings: Settings, topic: str) -> None:
        ensure_topics(settings, [topic])
        self._kafka, self._topic = settings.kafka, settings.kafka.topic(topic)
        options = {"acks": "all", "max_request_size": MESSAGE_BYTES, "compression_type": "lz4"}
        with explained(self._kafka):
            self._producer = KafkaProducer(**sync_options(self._kafka), **options)

    def write(self, changes: Chunks) -> None:
        with explained(self._kafka):
            send = self._producer.send
            for sent in [send(self._topic, value, name.encode(), partition=0) for name, value in changes.items()]:
                sent.get(_WRITE_SECONDS)

    def close(self) -> None:
        self._producer.close(timeout=1)


def _newest(kafka: KafkaSettings, topic: str) -> dict[str, bytes]:
    """The last value of each name that has not been deleted."""
    if topic not in existing_topics(kafka):
        return {}
    place, values = TopicPartition(kafka.topic(topic), 0), {}
    options = sync_options(kafka) | {"auto_offset_reset": "earliest", "enable_auto_commit": False}
    with explained(kafka), closing(KafkaConsumer(**options)) as consumer:
        consumer.assign([place])
        end = consumer.end_offsets([place])[place]
        while consumer.position(place) < end:
            for record in consumer.poll(timeout_ms=500).get(place, ()):
                values[record.key.decode()] = record.value
    return {name: value for name, value in values.items() if value is not None}
