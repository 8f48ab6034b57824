"""A deployment's notes as a compacted topic, so that every machine shares them."""

from contextlib import closing

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from weekcast.connectors.kafka.connection import MESSAGE_BYTES, explained, sync_options
from weekcast.connectors.kafka.topics import NOTES, ensure_topics, existing_topics
from weekcast.engine.state import Chunks
from weekcast.schemas.settings import Settings

_WRITE_SECONDS = 60


class KafkaNotes:
    """Notes are few and rarely written, so each call makes its own connection."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._kafka = settings, settings.kafka
        self._partition = TopicPartition(settings.kafka.topic(NOTES), 0)

    def read(self, prefix: str) -> dict[str, bytes]:
        if NOTES not in existing_topics(self._kafka):
            return {}
        notes, options = {}, sync_options(self._kafka) | {"auto_offset_reset": "earliest", "enable_auto_commit": False}
        with explained(self._kafka), closing(KafkaConsumer(**options)) as consumer:
            consumer.assign([self._partition])
            end = consumer.end_offsets([self._partition])[self._partition]
            while consumer.position(self._partition) < end:
                for record in consumer.poll(timeout_ms=500).get(self._partition, ()):
                    notes[record.key.decode()] = record.value
        return {name: value for name, value in notes.items() if value is not None and name.startswith(prefix)}

    def write(self, changes: Chunks) -> None:
        ensure_topics(self._settings, [NOTES])
        options = sync_options(self._kafka) | {"acks": "all", "max_request_size": MESSAGE_BYTES}
        with explained(self._kafka), closing(KafkaProducer(**options)) as producer:
            topic, partition = self._partition
            sent = [producer.send(topic, value, name.encode(), partition=partition) for name, value in changes.items()]
            for one in sent:
                one.get(_WRITE_SECONDS)
