"""Read outputs with kafka-python."""

from collections.abc import Iterator
from contextlib import closing
from typing import Literal

import msgspec
from kafka import KafkaConsumer, TopicPartition

from weekcast.connectors.kafka.connection import explained, sync_options
from weekcast.connectors.kafka.topics import ensure_topics
from weekcast.schemas.outputs import Alert, Nowcast, Rejected
from weekcast.schemas.settings import Settings

Output = Literal["nowcasts", "alerts", "rejected"]

_TYPES = {"nowcasts": Nowcast, "alerts": Alert, "rejected": Rejected}


def tail(
    output: Output, settings: Settings | None = None, *, follow: bool = True, new_only: bool = False
) -> Iterator[Nowcast | Alert | Rejected]:
    """What is on the topic, and then what comes. After a worker's crash, the same output may come again.

    Without `follow` it stops where the topic ended at the start. With `new_only` it starts there.
    """
    decode = msgspec.json.Decoder(_TYPES[output]).decode
    for records in tail_records(output, settings or Settings(), follow, new_only):
        yield from map(decode, records)


def tail_records(output: Output, settings: Settings, follow: bool, new_only: bool) -> Iterator[list[bytes]]:
    """As `tail`, as JSON, in the batches in which it arrives."""
    kafka = settings.kafka
    partitions = [TopicPartition(kafka.topic(output), n) for n in range(ensure_topics(settings, [output])[output])]
    with explained(kafka), closing(KafkaConsumer(**sync_options(kafka), auto_offset_reset="earliest")) as consumer:
        consumer.assign(partitions)
        ends = consumer.end_offsets(partitions)
        for partition in partitions if new_only else ():
            consumer.seek(partition, ends[partition])
        while follow or any(consumer.position(partition) < ends[partition] for partition in partitions):
            for records in consumer.poll(timeout_ms=500).values():
                yield [record.value for record in records if record.value]
