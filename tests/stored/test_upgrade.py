"""A deployment that a released version wrote opens whole and goes on. `write_samples.py` says what a sample holds.

Nothing here depends on the numbers that the model gives, and a table may gain columns.
"""

import asyncio
import csv
import json
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pytest
from aiokafka import AIOKafkaProducer

from tests.servers.receivers import Webhook
from tests.stored import simulated
from tests.stored.simulated import FLU, MEASLES, RUNNING
from tests.stored.topic_dump import load_topics
from weekcast.connectors.storage.folder import read_board
from weekcast.streams.kafka.migration import migrate

_AFTER_FIRST = "0.[!1]*"
_NEW_POSTS = simulated.running_posts("new")


def samples(kind, versions="*"):
    archives = sorted(Path(__file__).parent.glob(f"{versions}-{kind}.tar.xz"))
    assert archives
    return pytest.mark.parametrize("archive", archives, ids=lambda path: path.name)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Stored:
    """A sample unpacked in a folder, and the current commands on it."""

    def __init__(self, archive, folder, weekcast):
        with tarfile.open(archive) as stored:
            stored.extractall(folder, filter="data")
        self.folder, self._weekcast = folder, weekcast
        self.config = ["--config", folder / "weekcast.toml"]
        self.place = ["--state", folder / "state"] if (folder / "state").is_dir() else []

    def text(self, name):
        return (self.folder / name).read_text()

    def run(self, *arguments, events=()):
        return self._weekcast(*arguments, *self.config, *self.place, input="\n".join(map(json.dumps, events))).stdout

    def outputs(self, name):
        return json_lines(self.text(f"state/{name}.jsonl") if self.place else self.run("tail", name, "--no-follow"))

    def expected(self, name):
        return self.rows(self.text(f"expected/{name}.csv"), like=name)

    def exported(self, table):
        return self.rows(self.run("export", table), like=table)

    def rows(self, text, like):
        """The rows of a table, in the columns that the sample's version printed."""
        columns = next(csv.reader(self.text(f"expected/{like}.csv").splitlines()))
        return Counter(tuple(row[column] for column in columns) for row in csv.DictReader(text.splitlines()))

    def repeats(self):
        """A third of the old posts and articles: all of them would rebuild counts that had been lost."""
        return [event for event in json_lines(self.text("history.jsonl")) if event["type"] in ("post", "news")][::3]


@pytest.fixture
def webhook(monkeypatch):
    with (hook := Webhook()).serve() as url:
        monkeypatch.setenv("SAMPLE_WEBHOOK", url)
        yield hook


@pytest.fixture
def stored(archive, tmp_path, weekcast, webhook):
    return Stored(archive, tmp_path, weekcast)


def next_events():
    """New posts, the delete of an old one, and a figure that has to raise an alert."""
    delete = {"type": "delete", "id": "p6-20", "author": "by-p6-20"}
    return [*_NEW_POSTS, delete, simulated.official(FLU, RUNNING - 1, 500)]


def check_opens_whole(stored):
    for table in ("counts", "official", "alerts"):
        assert stored.exported(table) == stored.expected(table), table
    if (stored.folder / "expected/marks.csv").exists():
        marks = stored.run("alerts", "list", "--all", "--csv")
        assert "A simulated note" in marks
        assert stored.rows(marks, like="marks") == stored.expected("marks")


def check_report(stored):
    day = simulated.time(RUNNING, 1)[:10]
    stored.run("report", "--target", FLU, "--as-of", day, "-o", stored.folder / "again.html")
    assert stored.rows(stored.text("again.csv"), like="report") == stored.expected("report")


def check_counts(stored, unread_posts=0):
    """Only the running week and that of the deleted post have changed, though old posts were sent again."""
    running, with_delete = simulated.label(RUNNING), simulated.label(6)
    before, after = (
        {row[:4]: float(row[4]) for row in rows} for rows in (stored.expected("counts"), stored.exported("counts"))
    )
    changes = {
        key: after.get(key, 0) - before.get(key, 0) for key in before | after if after.get(key) != before.get(key)
    }
    assert {(week, source) for week, _, source, _ in changes} == {(running, "post"), (with_delete, "post")}
    assert changes[running, "all", "post", "all"] == len(_NEW_POSTS) + unread_posts
    assert changes[with_delete, "all", "post", "all"] == -1


def check_nowcasts(before, after):
    assert after[: len(before)] == before
    assert len(after) > len(before)
    by_id = {}
    for nowcast in after:
        assert by_id.setdefault(nowcast["id"], nowcast) == nowcast


def check_alerts(stored, before, webhook):
    """No old alert is lost, withdrawn without cause, or raised again under any id. Only new ones are delivered."""
    after = stored.outputs("alerts")
    assert after[: len(before)] == before
    assert stored.expected("alerts") <= stored.exported("alerts")
    new = after[len(before) :]

    def episodes(alerts):
        return {
            (one["kind"], one["region"], one["week"], *one["signals"]) for one in alerts if one["kind"] == "outbreak"
        }

    assert not episodes(new) & episodes(before)
    assert ("outbreak", "GB", simulated.label(RUNNING - 1), FLU) in episodes(new)

    stored.run("deliver", "--once")
    delivered = set(json.loads(stored.text("expected/delivered.json")))
    assert delivered == {alert["id"] for alert in before}
    assert not delivered & {*webhook.ids, *(alert["id"] for alert in new)}
    assert episodes(webhook.taken) == episodes(new)


def check_undo(stored, *flags):
    imported = stored.expected("official") - stored.expected("official-before-import")
    figures = stored.exported("official")
    assert imported.total() == 3
    assert stored.expected("official") <= figures
    assert "import.csv" in stored.run("import", "--journal", *flags)
    stored.run("import", "--undo", *flags)
    assert stored.exported("official") == figures - imported


@samples("folder")
def test_a_folder_opens_whole_and_goes_on(stored, webhook):
    check_folder(stored, webhook)


@samples("folder", versions=_AFTER_FIRST)
def test_a_backup_restores_whole_and_goes_on(stored, webhook):
    shutil.rmtree(stored.folder / "state")
    stored.run("restore", stored.folder / "sample.backup", "--key", stored.folder / "sample.key")
    check_report(stored)
    check_folder(stored, webhook)


@samples("folder", versions=_AFTER_FIRST)
def test_stored_models_go_on_or_are_learned_again(stored):
    """Snapshots of another version of the model are dropped, so only the nowcasts' presence is checked."""
    assert any(name.startswith("models/") for name in read_board(stored.folder / "state"))
    stored.run("run", "-", "--final", events=next_events())
    newest = [one for one in stored.outputs("nowcasts") if one["week"] == simulated.label(RUNNING)]
    assert {one["target"] for one in newest if one["horizon"] == 0 and one["estimate"] > 0} == {FLU, MEASLES}


def check_folder(stored, webhook):
    check_opens_whole(stored)
    nowcasts, alerts = stored.outputs("nowcasts"), stored.outputs("alerts")

    stored.run("run", "-", "--final", events=[*stored.repeats(), *next_events()])

    check_counts(stored)
    check_alerts(stored, alerts, webhook)
    check_undo(stored)
    check_nowcasts(nowcasts, stored.outputs("nowcasts"))


def die_in_the_migration(settings, monkeypatch):
    """All is written, and the transaction is left open, as by `kill -9` just before its end."""
    commit = AIOKafkaProducer.commit_transaction

    async def commit_unless_partials(producer):
        if any(place.topic.endswith("partials") for place in producer._txn_manager._txn_partitions):
            raise asyncio.CancelledError
        await commit(producer)

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(AIOKafkaProducer, "commit_transaction", commit_unless_partials)
        asyncio.run(migrate(settings, settings.kafka.partitions, {}))


@pytest.mark.kafka
@samples("kafka")
def test_a_kafka_deployment_opens_whole_and_goes_on(cluster, archive, stored, webhook, monkeypatch):
    cluster.configure(top=stored.text("weekcast.toml"))
    kafka = cluster.settings.kafka
    load_topics(kafka.brokers, kafka.prefix, (stored.folder / "kafka.msgpack").read_bytes())
    if is_of_format_1 := archive.name.startswith("0.1.0"):
        die_in_the_migration(cluster.settings, monkeypatch)
    check_opens_whole(stored)
    nowcasts, alerts, rejected = map(stored.outputs, ("nowcasts", "alerts", "rejected"))

    # Each repeat comes both without a key and with one, however it came at first.
    repeats = stored.repeats()
    cluster.produce(repeats)
    stored.run("send", "-", "--final", events=[*repeats, *next_events()])
    worker = cluster.worker()
    closed = (simulated.label(RUNNING), 0)
    worker.wait_until(lambda: closed in {(one["week"], one["horizon"]) for one in stored.outputs("nowcasts")})
    worker.wait_until(lambda: any(FLU in alert["signals"] for alert in stored.outputs("alerts")[len(alerts) :]))

    unread = json_lines(stored.text("unread.jsonl"))
    check_counts(stored, unread_posts=sum(event["type"] == "post" for event in unread))
    assert (FLU, "GB", simulated.label(10), "1.5") in {row[:4] for row in stored.exported("official")}
    check_alerts(stored, alerts, webhook)
    if not is_of_format_1:
        check_report(stored)
    check_undo(stored, "--kafka")
    worker.stop()
    check_nowcasts(nowcasts, stored.outputs("nowcasts"))
    assert len(rejected) == 1
    assert stored.outputs("rejected") == rejected


@samples("folder")
def test_a_correction_withdraws_an_old_alert(stored, webhook):
    (mistaken,) = (alert["id"] for alert in stored.outputs("alerts") if MEASLES in alert["signals"])
    stored.run("run", "-", events=[simulated.measles_figure(22)])
    assert mistaken in [alert.get("supersedes") for alert in webhook.taken]


@samples("folder", versions="0.1.0")
def test_old_alerts_that_are_over_end_quietly(stored, webhook):
    before = stored.outputs("alerts")
    stored.run("run", "-", events=_NEW_POSTS)
    states = {alert["id"]: alert["state"] for alert in json_lines(stored.run("alerts", "--all", "--json"))}
    assert states.keys() == {alert["id"] for alert in before}
    assert "ended" in states.values()
    assert (stored.outputs("alerts"), webhook.taken) == (before, [])


@samples("folder")
def test_an_archived_report_keeps_its_numbers(stored):
    stored.run("run", "-", events=[simulated.official(FLU, RUNNING - 2, 30, issued=simulated.time(RUNNING))])
    check_report(stored)


@samples("folder", versions="0.1.0")
def test_a_topic_model_keeps_its_words_and_labels_posts_alike(stored, weekcast):
    shown = weekcast("topics", "show", stored.folder / "topics.json", "--csv").stdout
    assert stored.rows(shown, like="topics") == stored.expected("topics")

    counted = stored.rows(weekcast("counts", stored.folder / "to-label.jsonl", *stored.config).stdout, like="labels")
    labels, expected = (
        {row for row in rows if row[3].startswith("topic:")} for rows in (counted, stored.expected("labels"))
    )
    assert labels == expected
    assert len({row[3] for row in labels}) > 1
