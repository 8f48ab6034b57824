"""Fixtures for tests marked `kafka`: one real broker for the session, and a deployment of its own for each test."""

import os
import uuid
from contextlib import closing, suppress

import orjson
import pytest

from tools.kafka import Broker, missing_tools
from tools.processes import DEADLINE_SECONDS, Process, wait_for
from weekcast.schemas.codec import encode
from weekcast.schemas.settings import parse_settings


@pytest.fixture(scope="session")
def java():
    if missing := missing_tools():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"Kafka needs {' and '.join(missing)}")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("kafka"), secure=True) as running:
        yield running


@pytest.fixture
def cluster(broker, tmp_path):
    with closing(Cluster(broker.address, tmp_path)) as made:
        yield made


class Cluster:
    """The topics under one prefix, and their workers."""

    def __init__(self, address, folder):
        self.folder, self.config = folder, folder / "weekcast.toml"
        self.flags = ["--config", self.config]
        self._workers, self._kafka = [], {}
        prefix = f"test-{uuid.uuid4().hex[:8]}"
        self.configure(brokers=address, prefix=prefix, partitions=3, session_seconds=4, checkpoint_seconds=1)

    def configure(self, top="", **kafka):
        """Change settings of the `[kafka]` table. `top` is TOML to put before it."""
        self._kafka |= kafka
        lines = [f"{name} = {orjson.dumps(value, default=str).decode()}" for name, value in self._kafka.items()]
        self.config.write_text("\n".join([top, "[kafka]", *lines]))
        self.settings = parse_settings(self.config.read_text(), self.config)

    def topic(self, name):
        return self.settings.kafka.topic(name)

    def worker(self, *flags, **options):
        self._workers.append(Process(self.folder, "worker", *self.flags, *flags, **options))
        return self._workers[-1]

    def send(self, events):
        from weekcast.client import Sender

        with Sender(self.settings) as sender:
            assert sender.send(events) == []

    def produce(self, events, timestamp_ms=None, **options):
        """Send events or bytes as a producer that knows nothing of weekcast does: with no key."""
        from kafka import KafkaProducer

        from weekcast.connectors.kafka.topics import ensure_topics

        partitions = ensure_topics(self.settings, ["events"])["events"]
        address = self.settings.kafka.brokers.split(",")
        with closing(KafkaProducer(bootstrap_servers=address, max_request_size=1 << 24, **options)) as producer:
            records = [event if isinstance(event, bytes) else encode(event) for event in events]
            sent = [
                producer.send(self.topic("events"), record, partition=i % partitions, timestamp_ms=timestamp_ms)
                for i, record in enumerate(records)
            ]
            return [one.get(DEADLINE_SECONDS) for one in sent]

    def wait_until_replicated(self):
        """Until every broker has caught up, so that another may be lost."""
        from kafka import KafkaAdminClient
        from kafka.errors import KafkaError

        def is_replicated():
            address = self.settings.kafka.brokers.split(",")
            with suppress(KafkaError), closing(KafkaAdminClient(bootstrap_servers=address)) as admin:
                partitions = [partition for topic in admin.describe_topics() for partition in topic["partitions"]]
                return all(len(one["isr_nodes"]) == len(one["replica_nodes"]) for one in partitions)

        wait_for(is_replicated)

    def outputs(self, name):
        from weekcast.client import tail

        return list(tail(name, self.settings, follow=False))

    def board(self):
        from weekcast.operations.deployment import KafkaDeployment

        return KafkaDeployment(self.settings).board()

    def logs(self):
        return "\n".join(f"--- worker {i}\n{worker.log}" for i, worker in enumerate(self._workers))

    def close(self):
        for worker in self._workers:
            worker.kill()
