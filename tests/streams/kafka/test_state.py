"""State on Kafka: fenced, larger than a message, and never continued where counts would be wrong."""

import asyncio
import os
from contextlib import closing

import pytest
from aiokafka.errors import KafkaConnectionError
from kafka import KafkaAdminClient, KafkaConsumer, TopicPartition
from kafka.admin import ConfigResource

from tools.processes import DEADLINE_SECONDS, wait_for
from weekcast.connectors.kafka.outputs import tail_records
from weekcast.connectors.kafka.state_log import reading_state
from weekcast.connectors.kafka.store import ClaimLost, KafkaStore, shared_secret
from weekcast.connectors.kafka.topics import BOARD, ensure_topics
from weekcast.connectors.storage.store import REJECTED, Message
from weekcast.schemas.events import Pageview, Signal

pytestmark = pytest.mark.kafka

HIT = Pageview(1.7e9, "en.wikipedia", "Fever")


@pytest.fixture
def admin(broker):
    with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as client:
        yield client


def with_stores(cluster, scenario):
    """Run `scenario(claim)`, where each `await claim()` gives a new writer of the board's state, and that state."""
    ensure_topics(cluster.settings)

    async def run():
        stores = []

        async def claim():
            stores.append(KafkaStore(cluster.settings.kafka, BOARD, 0))
            return stores[-1], await stores[-1].claim()

        try:
            return await scenario(claim)
        finally:
            for store in stores:
                await store.close()

    return asyncio.run(run())


async def refuse(*arguments):
    raise KafkaConnectionError


def sent(cluster):
    return [record for records in tail_records("nowcasts", cluster.settings, False, False) for record in records]


def records(worker):
    return (worker.get("/health") or {}).get("records")


def test_a_replaced_writer_can_neither_store_nor_send(cluster):
    async def scenario(claim):
        old, _ = await claim()
        await old.commit({"a": b"1"}, [])
        new, _ = await claim()
        await new.commit({"a": b"new"}, [Message("nowcasts", b"new", b"id")])
        with pytest.raises(ClaimLost):
            await old.commit({"a": b"old"}, [Message("nowcasts", b"old", b"id")])
        assert (await claim())[1] == {"a": b"new"}

    with_stores(cluster, scenario)
    assert sent(cluster) == [b"new"]


def test_a_writer_that_freezes_before_it_sends_puts_no_older_revision_last(cluster):
    async def scenario(claim):
        old, _ = await claim()
        send = old._empty_outbox

        async def wake_late(outputs):
            new, _ = await claim()
            await new.commit({"a": b"2"}, [Message("nowcasts", b"revision 1", b"id")])
            await send(outputs)

        old._empty_outbox = wake_late
        with pytest.raises(ClaimLost):
            await old.commit({"a": b"1"}, [Message("nowcasts", b"revision 0", b"id")])

    with_stores(cluster, scenario)
    assert sent(cluster) == [b"revision 0", b"revision 1"]


def test_an_output_that_was_stored_but_not_sent_is_sent_by_the_next_writer(cluster):
    async def scenario(claim):
        store, _ = await claim()
        store._empty_outbox = refuse
        with pytest.raises(ClaimLost):
            await store.commit({"a": b"1"}, [Message("nowcasts", b"output", b"id")])
        assert (await claim())[1] == (await claim())[1] == {"a": b"1"}

    with_stores(cluster, scenario)
    assert sent(cluster) == [b"output"]


def test_no_checkpoint_is_stored_if_its_messages_were_not_delivered(cluster):
    async def scenario(claim):
        store, _ = await claim()
        store._plain.send = refuse
        with pytest.raises(ClaimLost):
            await store.commit({"a": b"1"}, [Message(REJECTED, b"{}")])
        assert (await claim())[1] == {}

    with_stores(cluster, scenario)


def test_large_state_survives_compaction_and_what_was_deleted_does_not(cluster, admin):
    large, shrunk, topic = os.urandom(5_000_000), os.urandom(1_000_000), cluster.topic(BOARD)

    def values():
        address = cluster.settings.kafka.brokers
        with closing(KafkaConsumer(bootstrap_servers=address, auto_offset_reset="earliest")) as consumer:
            consumer.assign([place := TopicPartition(topic, 0)])
            end, found = consumer.end_offsets([place])[place], []
            while consumer.position(place) < end:
                found += [record.value for record in consumer.poll(200).get(place, [])]
            return found

    async def scenario(claim):
        store, _ = await claim()
        await store.commit({"large": large, "shrunk": large, "gone": b"author hashes", "empty": b""}, [])
        store, _ = await claim()
        await store.commit({"shrunk": shrunk, "gone": None}, [])
        soon = {"min.compaction.lag.ms": "0", "max.compaction.lag.ms": "100"}
        admin.alter_configs([ConfigResource("topic", topic, soon)])
        async with asyncio.timeout(DEADLINE_SECONDS):
            while b"author hashes" in await asyncio.to_thread(values):
                await store.commit({"empty": b""}, [])  # Only a write ends the segment, which is then compacted.
        expected = {"large": large, "shrunk": shrunk, "empty": b""}
        async with reading_state(cluster.settings.kafka, BOARD) as reader:
            assert await reader.state() == (await claim())[1] == expected

    with_stores(cluster, scenario)


def test_workers_that_start_together_agree_on_a_key_of_their_own(cluster):
    async def keys():
        return set(await asyncio.gather(*[shared_secret(cluster.settings.kafka) for _ in range(3)]))

    found = []
    for prefix in (cluster.topic("a"), cluster.topic("b")):
        cluster.configure(prefix=prefix)
        ensure_topics(cluster.settings)
        found += asyncio.run(keys())
    assert len(found) == len(set(found)) == 2


def test_counts_larger_than_a_message_pass_through_a_restart(cluster):
    cluster.configure(partitions=1)
    signals = [Signal("shop", f"{i:0280}", 1, 1.7e9, region=f"region {i % 200}") for i in range(8_000)]
    cluster.send(signals)
    for size, more in ((8_000, [HIT]), (8_001, [])):
        worker = cluster.worker()
        worker.wait_until(lambda worker=worker, size=size: records(worker) == size)
        worker.stop()
        cluster.send(more)
    board = cluster.board()
    assert [row[4] for row in board.counts.rows("all") if row[2:4] == ("shop", "all")] == [8_000]
    assert len({row[1] for row in board.counts.rows() if row[2] == "shop"}) == 201


def test_changes_that_would_make_counts_wrong_stop_the_worker(cluster, admin):
    cluster.configure(partitions=1)
    topic, worker = cluster.topic("events"), cluster.worker()
    cluster.send([HIT])
    worker.wait_until(lambda: records(worker) == 1)
    worker.stop()

    def refusal(*flags):
        worker = cluster.worker(*flags)
        assert worker.exit_code() == 1
        assert "Traceback" not in worker.log
        return worker.log

    assert "uses the iso calendar" in refusal("--calendar", "mmwr")

    cluster.send([HIT] * 5)
    admin.delete_records({TopicPartition(topic, 0): 4})
    assert "offsets 1 to 3 of partition 0" in refusal()
    worker = cluster.worker("--accept-loss")
    worker.wait_until(lambda: [row["count"] for row in worker.get("/counts?signal=all") or ()] == [3])
    worker.stop()

    admin.delete_topics([topic])
    wait_for(lambda: topic not in admin.list_topics())
    assert "truncated or made anew" in refusal()

    admin.create_partitions({topic: 2})
    wait_for(lambda: len(admin.describe_topics([topic])[0]["partitions"]) == 2)
    assert "was counted on 1 partitions" in refusal()
