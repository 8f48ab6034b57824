"""A worker on a real broker, when nothing goes wrong with either."""

import time
from contextlib import closing

import orjson
import pytest
from kafka import KafkaAdminClient, KafkaProducer

from tests.streams.seasons import assert_converges, flat, season
from tools.processes import wait_for
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Official, Pageview, Post

pytestmark = pytest.mark.kafka


def total(worker, source):
    return sum(row["count"] for row in worker.get(f"/counts?source={source}&signal=all") or ())


def test_commands_give_the_result_of_an_embedded_run(cluster, undisturbed, weekcast, tmp_path):
    worker = cluster.worker("--log-format", "json", cwd=tmp_path)
    path = tmp_path / "season.jsonl"
    path.write_bytes(b"\n".join([b"{broken", *map(encode, flat(season()))]))

    sent = weekcast("send", path, *cluster.flags)
    assert "line 1: broken JSON" in sent.stderr
    assert f"Sent {len(flat(season())):,} events" in sent.stderr
    worker.ready()
    assert_converges(cluster, undisturbed())

    current = [orjson.loads(encode(nowcast)) for nowcast in cluster.board().nowcasts.current()]
    printed = list(map(orjson.loads, weekcast("tail", "nowcasts", "--no-follow", *cluster.flags).stdout.splitlines()))
    assert all(nowcast in printed for nowcast in current)
    worker.wait_until(lambda: worker.get("/nowcasts") == current)
    assert worker.ready() == {
        "ready": True,
        "partitions": [0, 1, 2],
        "leads": True,
        "lag": dict.fromkeys("012", 0),
        "loading": False,
    }
    assert worker.get("/table/") is None

    closed = worker.get("/health")["closed_week"]
    path.write_bytes(encode(season()[-1][0]))
    weekcast("send", path, "--final", *cluster.flags)
    worker.wait_until(lambda: worker.get("/health")["closed_week"] > closed)

    worker.stop()
    assert [orjson.loads(line)["message"] for line in worker.log.splitlines()][-1] == "stopped"
    assert not [path for path in tmp_path.iterdir() if path.is_dir()], "a worker has no data folder to lose"


def test_unkeyed_compressed_events_sent_twice_one_source_after_another(cluster, undisturbed):
    cluster.worker()
    events = flat(season(hits=False))
    pageviews, officials = ([event for event in events if type(event) is kind] for kind in (Pageview, Official))
    others = [event for event in events if type(event) not in (Pageview, Official)]
    for part, codec in ((pageviews, "gzip"), (officials, "snappy"), (others, "lz4"), (events[::-1], "zstd")):
        cluster.produce(part, compression_type=codec, linger_ms=50)
    assert_converges(cluster, undisturbed(hits=False))


def test_bad_records_are_rejected_once_and_their_neighbours_counted(cluster):
    cluster.configure(checkpoint_seconds=3600)
    worker, good = cluster.worker(), [Post(str(i), 1.7e9, "good morning") for i in range(4)]
    bad = {
        b"{broken": "broken JSON",
        b"": "broken JSON",
        b'{"type": "post", "id": "x", "time": 1}': "missing required field `text`",
        b'{"type": "official", "target": "a", "region": "b", "week": "2021-W53", "value": 1}': "no week 53",
        b'{"type": "signal", "source": "a", "name": "b", "time": 1, "value": -1}': ">= 0",
        b'{"type": "signal", "source": "a", "name": "b", "time": 1, "value": NaN}': "broken JSON",
        encode(Post("long", 1.7e9, "a" * 2_000_000)): "over the limit",
    }
    places = cluster.produce([*bad, *good[:3]])
    worker.wait_until(lambda: total(worker, "post") == 3 and len(cluster.outputs("rejected")) >= len(bad))
    wait_for(lambda: sum(worker.get("/health")["rejected"].values()) == len(bad))
    time.sleep(1)  # The marks are written after the rejections.
    worker.kill()

    worker = cluster.worker()
    cluster.produce(good[3:] * 3)
    worker.wait_until(lambda: total(worker, "post") == 4 and worker.get("/ready"))
    worker.stop()
    rejected = cluster.outputs("rejected")
    reasons = {(one.partition, one.offset): one.reason for one in rejected}
    assert len(rejected) == len(bad)
    for place, reason in zip(places, bad.values(), strict=False):
        assert reason in reasons[place.partition, place.offset]


def test_an_existing_topic_with_producers_times_and_aborted_transactions(cluster):
    address, topic = cluster.settings.kafka.brokers, cluster.topic("events")
    with closing(KafkaAdminClient(bootstrap_servers=address)) as admin:
        configs = {"retention.ms": "-1"}
        admin.create_topics({topic: {"num_partitions": 2, "configs": configs}}, wait_for_metadata=True)
    worker = cluster.worker()
    cluster.produce([Post("1", 1.7e9, "good morning")], timestamp_ms=1000)
    with closing(KafkaProducer(bootstrap_servers=address, transactional_id=topic)) as producer:
        producer.init_transactions()
        for post, end in (("2", producer.abort_transaction), ("3", producer.commit_transaction)):
            producer.begin_transaction()
            producer.send(topic, encode(Post(post, 1.7e9 + (post == "2") * 1e6, "hello")), partition=0).get(60)
            end()
    worker.wait_until(lambda: [row["count"] for row in worker.get("/counts?signal=all") or ()] == [2])
    assert worker.ready()["partitions"] == [0, 1]
    assert cluster.outputs("rejected") == []
