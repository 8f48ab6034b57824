"""After each fault, counts and current nowcasts equal those of an undisturbed embedded run."""

import random
import signal
import time
from contextlib import closing

import msgspec
import pytest

from tests.kafka_broker import Cluster
from tests.stored.topic_dump import dump_topics
from tests.streams.seasons import assert_converges, flat, season
from tools.kafka import three_brokers

pytestmark = pytest.mark.kafka


def parts(count):
    weeks = season()
    return [flat(weeks[len(weeks) * i // count : len(weeks) * (i + 1) // count]) for i in range(count)]


def shared_by(*workers):
    """Wait until each has some of the partitions."""

    def is_shared():
        shares = [(worker.get("/ready") or {}).get("partitions") for worker in workers]
        return all(shares) and sorted(partition for share in shares for partition in share) == [0, 1, 2]

    workers[0].wait_until(is_shared)


def test_kill_at_random_moments(cluster, undisturbed):
    pause, (*early, last) = random.Random(1), parts(5)
    for part in early:
        worker = cluster.worker()
        cluster.produce(part[:300])
        worker.wait_until(lambda worker=worker: worker.ready() and not any(worker.ready()["lag"].values()))
        cluster.produce(part[300:])
        time.sleep(pause.uniform(0, 1.5))
        worker.kill()
    cluster.worker()
    cluster.produce(last)
    assert_converges(cluster, undisturbed())


def test_workers_joining_and_leaving(cluster, undisturbed):
    first, (a, b, c, d) = cluster.worker(), parts(4)
    cluster.produce(a)
    first.ready()
    second = cluster.worker()
    for start in range(0, len(b), 200):
        cluster.produce(b[start : start + 200])
        time.sleep(0.3)
    shared_by(first, second)
    assert first.get("/ready")["leads"] != second.get("/ready")["leads"]
    second.wait_until(lambda: second.get("/nowcasts") and second.get("/nowcasts") == first.get("/nowcasts"))
    cluster.produce(c)
    first.stop()
    cluster.produce(d)
    assert_converges(cluster, undisturbed())


def test_a_frozen_worker_that_wakes(cluster, undisturbed):
    frozen, (a, b, c, d) = cluster.worker(), parts(4)
    cluster.send(a)
    frozen.wait_until(lambda: frozen.get("/nowcasts"))
    other = cluster.worker()
    shared_by(frozen, other)
    if other.get("/ready")["leads"]:
        frozen, other = other, frozen
    closed = frozen.get("/health")["closed_week"]
    cluster.produce(b)
    time.sleep(0.5)
    frozen.process.send_signal(signal.SIGSTOP)

    shared_by(other)
    cluster.produce(c)
    other.wait_until(lambda: other.get("/health")["closed_week"] > closed)
    frozen.process.send_signal(signal.SIGCONT)
    cluster.produce(d)
    shared_by(frozen, other)
    assert_converges(cluster, undisturbed())

    # What the woken worker stored, if anything, must be fit to go on from.
    frozen.kill()
    other.stop()
    cluster.worker().ready()
    assert_converges(cluster, undisturbed())


def test_a_broker_restart(cluster, broker, undisturbed):
    stays, leaves, (a, b, c) = cluster.worker(), cluster.worker(), parts(3)
    cluster.produce(a)
    shared_by(stays, leaves)
    cluster.produce(b)
    broker.stop()
    try:
        leaves.stop()
    finally:
        broker.start()
    cluster.produce(c)
    assert_converges(cluster, undisturbed())
    shared_by(stays)


def test_a_copy_of_the_events_topic_under_a_new_prefix(cluster, undisturbed, monkeypatch):
    monkeypatch.setenv("WEEKCAST_HASH_KEY", "the same for both")
    worker, (a, b), kafka = cluster.worker(), parts(2), cluster.settings.kafka
    cluster.produce(a)
    worker.wait_until(lambda: worker.get("/nowcasts"))
    worker.stop()
    partitions = msgspec.msgpack.decode(dump_topics(kafka.brokers, kafka.prefix))["events"]["partitions"]
    copied = [record[3] for records in partitions for record in records]
    assert len(copied) > len(a)
    cluster.configure(prefix=f"{kafka.prefix}-copy")
    cluster.worker().ready()
    cluster.produce([*copied, *b])
    assert_converges(cluster, undisturbed())
    assert cluster.outputs("rejected") == []


@pytest.mark.timeout(900)
@pytest.mark.usefixtures("java")
def test_three_replicated_brokers_with_killed_and_frozen_workers_and_killed_brokers(tmp_path, undisturbed):
    with (
        three_brokers(tmp_path) as brokers,
        closing(Cluster(",".join(broker.address for broker in brokers), tmp_path)) as cluster,
    ):
        cluster.configure(replication_factor=3, connect_seconds=60)
        killed, frozen, (a, b, c, d) = cluster.worker(), cluster.worker(), parts(4)
        cluster.produce(a)
        shared_by(killed, frozen)
        cluster.produce(b)
        brokers[0].kill()
        killed.kill()
        brokers[0].start()
        cluster.wait_until_replicated()
        other = cluster.worker()
        shared_by(frozen, other)
        cluster.produce(c)
        frozen.process.send_signal(signal.SIGSTOP)
        shared_by(other)
        cluster.wait_until_replicated()
        cluster.produce(d)
        brokers[1].kill()
        frozen.process.send_signal(signal.SIGCONT)
        assert_converges(cluster, undisturbed())
