import gzip
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, TopicPartition

from tests.events import official, post
from tests.kafka_broker import Cluster
from tests.streams.seasons import assert_converges, flat, result, season
from tools.processes import wait_for
from weekcast.connectors.kafka.topics import ensure_topics
from weekcast.connectors.storage.folder import read_folder
from weekcast.engine.counting.hashing_key import HashingKey
from weekcast.operations.deployment import FolderDeployment
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.session import embedded, run_events

WEEKS = season(weeks=12)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return result(run_events(Settings(), tmp_path_factory.mktemp("whole"), WEEKS))


@pytest.fixture
def first_half(tmp_path):
    run_events(Settings(), tmp_path / "old", WEEKS[:6])
    return tmp_path / "old"


def test_a_running_folder_is_copied_with_its_notes_and_bulletins(first_half, whole, tmp_path, weekcast):
    file, new = tmp_path / "flu.backup", tmp_path / "new"
    FolderDeployment(Settings(), first_half).notes().write({"delivered": b"yes"})
    weekcast("report", "--state", first_half, "--region", "GB-ENG", "--out", tmp_path)
    with embedded(Settings(), first_half):
        weekcast("backup", file, "--state", first_half)
    assert not file.stat().st_mode & 0o077

    weekcast("restore", file, "--state", new)
    assert FolderDeployment(Settings(), new).notes().read("") == {"delivered": b"yes"}
    (old_bulletin,), (new_bulletin,) = (folder.glob("reports/*/*.json") for folder in (first_half, new))
    assert new_bulletin.read_bytes() == old_bulletin.read_bytes()
    assert result(run_events(Settings(), new, WEEKS)) == whole  # The first six weeks are known as read.
    assert "already holds a deployment" in weekcast("restore", file, "--state", new, exit_code=1).stderr


def test_a_bad_backup_or_key_is_refused_and_leaves_no_deployment(first_half, tmp_path, weekcast, monkeypatch):
    file, new = tmp_path / "flu.backup", tmp_path / "new"
    assert "state" in weekcast("backup", first_half / "state.sqlite", "--state", first_half, exit_code=1).stderr
    weekcast("backup", file, "--state", first_half)
    good = file.read_bytes()
    for content, cause in (
        (good[:-100], "damaged"),
        (b"week,value\n", "not a file of"),
        (gzip.compress(b"weekcast backup, format 2\n"), "upgrade weekcast"),
    ):
        file.write_bytes(content)
        assert cause in weekcast("restore", file, "--state", new, exit_code=1).stderr
    file.write_bytes(good)
    monkeypatch.setenv("WEEKCAST_HASH_KEY", "another")
    assert "another key" in weekcast("restore", file, "--state", new, exit_code=1).stderr
    assert not (new / "state.sqlite").exists()


def test_the_key_is_saved_apart_and_a_restore_elsewhere_asks_for_it(first_half, whole, tmp_path, weekcast, monkeypatch):
    file, key, new = tmp_path / "flu.backup", tmp_path / "flu.key", tmp_path / "new"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another machine"))
    assert str(key) in weekcast("backup", file, "--state", first_half, "--key", key).stderr
    secret, content = read_folder(first_half)[1], gzip.decompress(file.read_bytes())
    assert not [part for part in (secret, secret.hex().encode(), HashingKey.of(secret).for_texts) if part in content]
    assert not key.stat().st_mode & 0o077

    assert "needs its hashing key" in weekcast("restore", file, "--state", new, exit_code=1).stderr
    assert "is not a key" in weekcast("restore", file, "--state", new, "--key", file, exit_code=1).stderr
    weekcast("restore", file, "--state", new, "--key", key)
    assert result(run_events(Settings(), new, [WEEKS[5][:20], *WEEKS[6:]])) == whole

    run_events(Settings(), tmp_path / "other", [[post(1)]])
    assert (
        "another deployment's"
        in weekcast("backup", file, "--state", tmp_path / "other", "--key", key, exit_code=1).stderr
    )


def test_without_its_key_a_backup_keeps_its_counts_and_counts_nothing_twice(tmp_path, weekcast, monkeypatch):
    def events(day):
        hit = {"type": "pageview", "id": day, "time": day, "project": "it.wikipedia", "page": "Febbre"}
        return [post(day, time=day), hit]

    run_events(Settings(), tmp_path / "old", [events("2024-01-02")])
    weekcast("backup", tmp_path / "file", "--state", tmp_path / "old")
    monkeypatch.setenv("WEEKCAST_HASH_KEY", "a key of its own")
    weekcast("restore", tmp_path / "file", "--state", tmp_path / "new", "--new-key")
    weekcast("repair", "--state", tmp_path / "new")
    board = run_events(Settings(), tmp_path / "new", [events("2024-01-03") * 2 + events("2024-01-02")])
    assert [row[2:] for row in board.counts.rows() if row[3] == "all"] == [("pageview", "all", 2), ("post", "all", 2)]
    assert (tmp_path / "new" / "rejected.jsonl").read_text().count("ids are lost") == 2


def test_a_backup_without_ids_needs_no_key(tmp_path, weekcast, monkeypatch):
    run_events(Settings(), tmp_path / "old", [[official("2024-W01", 5, "2024-01-10", "IT")]])
    weekcast("backup", tmp_path / "file", "--state", tmp_path / "old")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another machine"))
    weekcast("restore", tmp_path / "file", "--state", tmp_path / "new")
    board = run_events(Settings(), tmp_path / "new", [[post(1)]])
    assert len(board.figures.series()) == 1 and board.counts.activity["post"]


@pytest.mark.kafka
def test_a_folder_moves_to_kafka_and_from_running_workers_back(
    first_half, whole, cluster, tmp_path, weekcast, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    cluster.configure(checkpoint_seconds=600)  # So the second backup has to work out what the worker has not stored.
    weekcast("backup", "first", "--state", first_half)
    weekcast("restore", "first", *cluster.flags)
    assert cluster.outputs("nowcasts")
    assert "has been used before" in weekcast("restore", "first", *cluster.flags, exit_code=1).stderr

    cluster.worker()
    cluster.produce([*flat(WEEKS[6:]), *WEEKS[0][:20]])
    wait_for(lambda: result(cluster.board()) == whole)
    assert "stop them first" in weekcast("repair", *cluster.flags, exit_code=1).stderr
    weekcast("backup", "second", *cluster.flags)
    weekcast("restore", "second", "--state", "back")
    assert result(run_events(Settings(), tmp_path / "back", [WEEKS[7][:20]])) == whole


@pytest.mark.kafka
def test_counts_come_back_after_partial_counts_expired_and_a_source_can_be_dropped(broker, tmp_path, weekcast):
    weeks = season(hits=False, weeks=6)
    expected = result(run_events(Settings(), tmp_path / "expected", weeks))
    with closing(Cluster(broker.address, tmp_path)) as cluster:
        ensure_topics(cluster.settings)
        cluster.send(flat(weeks))
        worker = cluster.worker()
        assert_converges(cluster, expected)
        worker.stop()
        # As if the board had read nothing before the partial counts expired.
        with closing(KafkaAdminClient(bootstrap_servers=broker.address)) as admin:
            admin.delete_records({TopicPartition(cluster.topic("partials"), 0): -1})
            admin.delete_topics([cluster.topic("board-state")])
            wait_for(lambda: cluster.topic("board-state") not in admin.list_topics())
        ensure_topics(cluster.settings)

        worker = cluster.worker("--accept-loss")
        cluster.send(flat(weeks))
        wait_for(lambda: list(cluster.board().counts.rows()) == expected[0])

        worker.stop()
        weekcast("repair", *cluster.flags, "--drop-source", "news", "--yes")
        cluster.worker()
        wait_for(lambda: list(cluster.board().counts.rows()) == [row for row in expected[0] if row[2] != "news"])
