"""A Kafka deployment's topics as one MessagePack value, which loads under any prefix.

It maps each topic's name, less the prefix, to its `configs` and its `partitions`. A partition is a list of its
committed records, each `[offset, timestamp, key, value, headers]`.
"""

from contextlib import closing

import msgspec
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType

from tools.processes import DEADLINE_SECONDS

_READ_BY_OFFSET = ("events", "partials")
"""Stored state holds positions in these. The others are read whole, so their gaps from transactions may close."""


def dump_topics(address, prefix):
    options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest", "enable_auto_commit": False}
    with (
        closing(KafkaAdminClient(bootstrap_servers=address)) as admin,
        closing(KafkaConsumer(bootstrap_servers=address, **options)) as consumer,
    ):
        topics = {}
        for topic in sorted(name for name in admin.list_topics() if name.startswith(f"{prefix}.")):
            configs = admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])["topic"][topic]
            places = [TopicPartition(topic, number) for number in sorted(consumer.partitions_for_topic(topic))]
            topics[topic.removeprefix(f"{prefix}.")] = {
                "configs": {name: config["value"] for name, config in configs.items()},
                "partitions": [list(_records(consumer, place)) for place in places],
            }
    return msgspec.msgpack.encode(topics)


def load_topics(address, prefix, dump):
    """Records are stamped with the present time, since the broker would delete those older than a topic's retention."""
    topics = msgspec.msgpack.decode(dump)
    with closing(KafkaAdminClient(bootstrap_servers=address)) as admin:
        layout = {
            f"{prefix}.{name}": {
                "num_partitions": len(topic["partitions"]),
                "replication_factor": 1,
                "configs": topic["configs"],
            }
            for name, topic in topics.items()
        }
        admin.create_topics(layout, wait_for_metadata=True)
    with closing(KafkaProducer(bootstrap_servers=address)) as producer:
        sent = [
            (name, offset, producer.send(f"{prefix}.{name}", value, key, list(map(tuple, headers)), number))
            for name, topic in topics.items()
            for number, records in enumerate(topic["partitions"])
            for offset, _, key, value, headers in records
        ]
        for name, offset, reply in sent:
            assert reply.get(DEADLINE_SECONDS).offset == offset or name not in _READ_BY_OFFSET


def _records(consumer, place):
    consumer.assign([place])
    end = consumer.end_offsets([place])[place]
    while consumer.position(place) < end:
        for record in consumer.poll(timeout_ms=200).get(place, ()):
            yield record.offset, record.timestamp, record.key, record.value, record.headers
