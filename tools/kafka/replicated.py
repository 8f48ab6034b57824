"""Three brokers that hold every partition three times, so that any one of them may be lost."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tools.kafka.broker import Broker

_REPLICATED = {
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.replication.factor": 3,
    "transaction.state.log.min.isr": 2,
    # A lost broker is noticed in seconds, but one that is only slow on a busy machine is not taken for lost.
    "broker.session.timeout.ms": 6000,
    "broker.heartbeat.interval.ms": 500,
    "replica.lag.time.max.ms": 10_000,
    "replica.fetch.backoff.ms": 200,
}


@contextmanager
def three_brokers(folder: Path) -> Iterator[list[Broker]]:
    """Each is also one of the three controllers. They are killed at the end."""
    brokers = [Broker(folder / f"node-{number}") for number in range(3)]
    voters = ",".join(f"{number}@{broker.addresses['CONTROLLER']}" for number, broker in enumerate(brokers))
    for number, broker in enumerate(brokers):
        broker.cluster_id = brokers[0].cluster_id
        broker.overrides = _REPLICATED | {"node.id": number, "controller.quorum.voters": voters}
    try:
        with ThreadPoolExecutor() as pool:  # None finishes starting without a second.
            list(pool.map(Broker.start, brokers))
        yield brokers
    finally:
        for broker in brokers:
            broker.kill()
