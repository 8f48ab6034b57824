"""Write a sample of what a version of weekcast stores, by driving its command line on simulated events.

    python -m tests.stored.write_samples PATH/TO/weekcast folder
    python -m tests.stored.write_samples PATH/TO/weekcast kafka --broker 127.0.0.1:9092    # after `make kafka`

Each writes `VERSION-KIND.tar.xz` beside this file. Add both for each release that changes a format, and keep the old.

| In the archive | Is |
|---|---|
| `state/`, or `kafka.msgpack` | The folder, or the topics as `topic_dump` writes them |
| `weekcast.toml`, `signals.txt`, `topics.json` | The settings, and the files that they name by relative path |
| `history.jsonl`, `import.csv` | What was counted, and what was imported after it |
| `unread.jsonl` | On Kafka: the new events that no worker has read |
| `to-label.jsonl` | Posts for the topic model to label |
| `sample.backup`, `sample.key` | After 0.1.0: a backup of the folder, and its hashing key |
| `expected/` | What that version printed about it all |
"""

import csv
import json
import os
import sqlite3
import subprocess
import tarfile
import tempfile
import time
import uuid
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import click
import msgspec
from kafka import KafkaProducer

from tests.servers.receivers import Webhook
from tests.stored import simulated
from tests.stored.simulated import FLU, RUNNING
from tests.stored.topic_dump import dump_topics
from tools.kafka import free_port
from tools.processes import DEADLINE_SECONDS, wait_for

_PARTITIONS = 3
_SETTLE_SECONDS = 15
"""Time for a worker to close weeks and revise its nowcasts, once it has counted everything."""


class Sample:
    """Commands run inside its folder and name files by relative path, so that no path of this machine is stored."""

    def __init__(self, program, folder, webhook):
        self.program, self.folder, self.place = program, folder, []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("WEEKCAST_")}
        self.environment |= {"SAMPLE_WEBHOOK": webhook}
        self.version = self.run("--version").split()[-1]
        self.has_marks_and_backups = self.version != "0.1.0"

    def run(self, *arguments):
        options = {"cwd": self.folder, "env": self.environment, "stdout": subprocess.PIPE, "text": True}
        return subprocess.run([self.program, *arguments], check=True, **options).stdout

    def on_deployment(self, *arguments):
        return self.run(*arguments, "--config", "weekcast.toml", *self.place)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def write_events(self, name, events):
        self.write(name, "".join(f"{json.dumps(event)}\n" for event in events))

    def prepare(self):
        self.write("weekcast.toml", simulated.SETTINGS)
        self.write("signals.txt", simulated.SIGNALS)
        self.write("import.csv", simulated.table_to_import())
        self.write_events("history.jsonl", simulated.history())
        self.run("topics", "train", "history.jsonl", "-k", "4", "--language", "en", "--out", "topics.json")
        self.run("topics", "name", "topics.json", "1=first", "2=second", "3=third", "4=fourth")
        self.write("expected/topics.csv", self.run("topics", "show", "topics.json", "--csv"))
        texts = [simulated.EVERYDAY[0], simulated.EVERYDAY[1], simulated.FEVER]
        self.write_events("to-label.jsonl", [simulated.post(f"l{i}", i, text) for i, text in enumerate(texts)])
        self.write("expected/labels.csv", self.run("counts", "to-label.jsonl", "--config", "weekcast.toml"))

    def import_table(self):
        self.write("expected/official-before-import.csv", self.on_deployment("export", "official"))
        self.on_deployment("import", "import.csv", "--target", FLU, "--region", "GB")

    def issue_report(self):
        day = simulated.time(RUNNING, 1)[:10]
        self.on_deployment("report", "--target", FLU, "--as-of", day, "-o", "expected/report.html")
        (self.folder / "expected/report.html").unlink()

    def mark_alerts(self):
        first, second, *_ = (json.loads(line)["id"] for line in self.list_alerts("--json").splitlines())
        self.on_deployment("alerts", "acknowledge", first, "--by", "sample")
        self.on_deployment("alerts", "mark", second, "false", "--note", "A simulated note", "--by", "sample")
        self.write("expected/marks.csv", self.list_alerts("--csv"))

    def list_alerts(self, form):
        return self.on_deployment("alerts", "list", "--all", form)

    def deliver_and_export(self):
        if self.has_marks_and_backups:
            self.mark_alerts()
        self.on_deployment("deliver", "--once")
        for table in ("counts", "official", "alerts"):
            self.write(f"expected/{table}.csv", self.on_deployment("export", table))


def write_folder(sample):
    sample.place = ["--state", "state"]
    sample.on_deployment("run", "history.jsonl")
    sample.import_table()
    sample.issue_report()
    sample.deliver_and_export()
    if sample.has_marks_and_backups:
        _keep_one_model(sample.folder / "state" / "state.sqlite")
        sample.on_deployment("backup", "sample.backup", "--key", "sample.key")


def write_kafka(sample, address):
    """One worker stops cleanly. A second is killed before its first checkpoint, which leaves forwards under way."""
    prefix = f"sample-{uuid.uuid4().hex[:8]}"
    sample.place = ["--broker", address, "--prefix", prefix]

    def send(events, unkeyed):
        sample.write_events("sent.jsonl", events)
        sample.on_deployment("send", "sent.jsonl")
        (sample.folder / "sent.jsonl").unlink()
        with closing(KafkaProducer(bootstrap_servers=address)) as producer:
            for i, event in enumerate(unkeyed):
                producer.send(f"{prefix}.events", json.dumps(event).encode(), partition=i % _PARTITIONS)
            producer.flush()

    def total():
        rows = csv.reader(sample.on_deployment("export", "counts").splitlines())
        return sum(int(row[-1]) for row in rows if row[1:4] == ["all", "post", "all"])

    history = list(simulated.history())
    posts = sum({"post": 1, "delete": -1}.get(event["type"], 0) for event in history)
    in_flight, waiting = simulated.running_posts("in-flight"), simulated.running_posts("waiting")
    waiting.append(simulated.official(FLU, 10, 1.5, issued=simulated.time(RUNNING, 1)))

    _configure(sample, checkpoint_seconds=1)
    send(history[::2], unkeyed=[*history[1::2], {"type": "post", "id": "has no time"}])
    with _worker(sample) as worker:
        _settle(lambda: total() == posts)
        sample.import_table()
        worker.terminate()
        assert worker.wait(DEADLINE_SECONDS) == 0
    _configure(sample, checkpoint_seconds=300)
    send(in_flight[:3], unkeyed=in_flight[3:])
    with _worker(sample):
        _settle(lambda: total() == posts + len(in_flight))
    if sample.has_marks_and_backups:  # 0.1.0 keeps no bulletin on Kafka.
        sample.issue_report()
    sample.deliver_and_export()
    send(waiting[::2], unkeyed=[*waiting[1::2], history[0]])

    sample.write("weekcast.toml", simulated.SETTINGS)
    sample.write_events("unread.jsonl", waiting)
    (sample.folder / "kafka.msgpack").write_bytes(_without_models(dump_topics(address, prefix)))


def _keep_one_model(path):
    """Models' snapshots would be most of a sample's size, and a deployment does without any of them."""
    models = "FROM chunks WHERE name LIKE 'models/%'"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"DELETE {models} AND name != (SELECT min(name) {models}); VACUUM")


def _without_models(dump):
    topics = msgspec.msgpack.decode(dump)
    (records,) = topics["board-state"]["partitions"]
    records[:] = [record for record in records if b":models/" not in record[2]]
    return msgspec.msgpack.encode(topics)


def _configure(sample, checkpoint_seconds):
    kafka = f"[kafka]\npartitions = {_PARTITIONS}\nsession_seconds = 6\ncheckpoint_seconds = {checkpoint_seconds}\n"
    sample.write("weekcast.toml", simulated.SETTINGS + kafka)


@contextmanager
def _worker(sample):
    command = [sample.program, "worker", "--config", "weekcast.toml", *sample.place, "--port", str(free_port())]
    with subprocess.Popen(command, cwd=sample.folder, env=sample.environment) as process:
        try:
            yield process
        finally:
            process.kill()


def _settle(is_counted):
    def check():
        with suppress(subprocess.CalledProcessError):  # There is nothing to export before the first checkpoint.
            return is_counted()

    wait_for(check)
    time.sleep(_SETTLE_SECONDS)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


@click.command(help=__doc__.splitlines()[0])
@click.argument("program", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("kind", type=click.Choice(["folder", "kafka"]))
@click.option("--broker", help="For kafka: the address of a broker for tests.")
def main(program, kind, broker):
    if kind == "kafka" and not broker:
        raise click.UsageError("kafka needs --broker")
    webhook = Webhook()
    with tempfile.TemporaryDirectory() as folder, webhook.serve() as url:
        sample = Sample(program.absolute(), Path(folder), url)
        archive = Path(__file__).with_name(f"{sample.version}-{kind}.tar.xz")
        if archive.exists():
            raise click.ClickException(f"{archive.name} exists, and a released version's sample must stay as it is")
        sample.prepare()
        if kind == "kafka":
            write_kafka(sample, broker)
        else:
            write_folder(sample)
        sample.write("expected/delivered.json", json.dumps(webhook.ids))
        with tarfile.open(archive, "w:xz") as stored:
            for path in sorted(sample.folder.iterdir()):
                stored.add(path, path.name, filter=_anonymous)


if __name__ == "__main__":
    main()
