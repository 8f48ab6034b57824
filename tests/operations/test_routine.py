"""The whole routine: in one process, and on Kafka."""

import time
import urllib.request

import pytest

from tests.programs import background
from tests.servers.jetstream import Jetstream, commit
from tests.servers.receivers import Webhook
from tests.servers.threaded import serve
from tests.team import SETTINGS, THIS_WEEK, figures, init_flags, label, wikimedia
from tools.processes import Process, wait_for
from weekcast.connectors.kafka.notes import KafkaNotes
from weekcast.operations.deployment import KafkaDeployment
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Official, Signal, Tick
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

NEWEST = THIS_WEEK - 3
WRONG = figures(2) | {NEWEST + 1: 40 * figures(2)[NEWEST + 1]}


def fever_outbreak():
    """Simulated posts: ten steady weeks, then five times the fever last week, and a post from now."""
    commits = []
    for week in range(THIS_WEEK - 11, THIS_WEEK):
        ill = 50 if week == THIS_WEEK - 1 else 10
        for i in range(150):
            text = "I woke up with a fever and I feel awful" if i < ill else "The match last night was the best"
            commits.append(commit(len(commits), Calendar.ISO.start(week) + 4_000 * i, f"{text} ({week}.{i})"))
    return [*commits, commit(len(commits), time.time(), "The train is late again")]


def dashboard(process):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{process.port}/", timeout=10) as reply:
        return reply.read().decode()


def fever_alerts(hook):
    return [alert for alert in hook.taken if alert["kind"] == "outbreak" and "fever:ill" in alert["signals"]]


def test_one_process_runs_feeds_inbox_delivery_and_dashboard_and_takes_imports(team):
    hook = Webhook()
    with Jetstream(fever_outbreak()).serve() as urls, hook.serve() as url:
        team.config.write_text(f'{SETTINGS}[feeds.bluesky]\nurls = ["{urls.v2}"]\n[[delivery.webhook]]\nurl = "{url}"')
        team.save(figures(), "inbox/official.csv")
        team.save("week,value\n2024-W01,1\n2024-W0", "inbox/cut.csv")
        run = Process(team.folder, "run", "--config", team.config, "--serve")
        try:
            run.wait_until(lambda: fever_alerts(hook) and (team.folder / "inbox/official.csv.imported.txt").exists())
            run.wait_until(lambda: "cut.csv" in run.log)
            assert "50 people said they have it" in dashboard(run) and team.held() == figures()
            before = team.outcome()
            team.take(WRONG, "--force")
            assert team.held() == WRONG
            run.wait_until(lambda: any(alert["signals"] == ["flu"] for alert in hook.taken))
            team.run("import", "--undo")
            assert team.outcome() == before
            run.wait_until(lambda: any(alert["supersedes"] for alert in hook.taken))
            assert team.run("report", "--out", team.folder).stdout
            run.stop()
        finally:
            run.kill()
        delivered = hook.ids
        team.run("deliver", "--once")
    assert hook.ids == delivered and len(set(delivered)) == len(delivered)


def test_a_run_that_ends_by_itself_reads_its_sources_once_and_then_delivers(team, monkeypatch):
    monkeypatch.setattr("weekcast.operations.imports.inbox.SETTLE_SECONDS", 0)
    hook = Webhook()
    with hook.serve() as url, serve(lambda *request: (404, {}, b"")) as gone:
        team.config.write_text(f'{SETTINGS}[[feeds.rss]]\nurl = "{gone}"\n[[delivery.webhook]]\nurl = "{url}"')
        team.take(figures())
        team.save(figures(2) | {NEWEST + 1: 4 * figures(2)[NEWEST + 1]}, "inbox/official.csv")
        assert "HTTP 404" in team.run("run", exit_code=1).stderr
    assert team.deployment.board().closing.closed == THIS_WEEK - 1
    assert label(NEWEST + 1) in {alert["week"] for alert in hook.taken}


def test_the_targets_and_groups_of_the_settings_file_reach_nowcasts_and_alerts(team):
    first = min(figures())
    spike, redefined = first + 70, first + 95
    values = {
        week: rate * (8 if week == spike else 1) * (3 if week >= redefined else 1) for week, rate in figures().items()
    }
    events = [Official("flu", "North", label(week), value) for week, value in values.items()]
    events += [Signal("calls", "flu", rate, week=label(w), region=r) for w, rate in figures().items() for r in "AB"]
    path = team.save("\n".join(encode(one).decode() for one in [*events, Tick(time.time())]), "events.jsonl")

    def run(name, *lines):
        team.config.write_text("\n".join([f'state = "{name}"', *lines]))
        team.run("run", path)
        board = team.deployment.board()
        return board, {alert.week for alert in board.alerts.standing() if alert.evidence["source"] == "official"}

    plain, plain_alerts = run("plain")
    described, alerts = run(
        "described",
        '[groups]\nNorth = ["A", "B"]\n[[targets]]\nname = "flu"\nunit = "per 1,000"\ndelay = 1\nseason_start = 20',
        f'exclude = [["{label(spike - 1)}", "{label(spike + 1)}"]]\ndefinition_changes = ["{label(redefined)}"]',
    )
    assert {label(spike), label(redefined)} <= plain_alerts
    assert not {label(spike), label(redefined)} & alerts
    assert {one.unit for one in described.nowcasts.current()} == {"per 1,000"}
    series = Series("flu", "North")
    assert [one.nowcasts.track(series)[0].week for one in (plain, described)] == [label(first + 2), label(first + 1)]
    assert described.counts.week("signal/calls", first)["North"]["flu"] == 2 * figures()[first]
    inputs = [one.inputs.history(one.settings.target(*series), NEWEST).columns for one in (plain, described)]
    assert not inputs[0] and {column.region for column in inputs[1]} == {"North"}


@pytest.mark.kafka
def test_posts_go_from_jetstream_through_kafka_and_the_worker_to_a_webhook_and_the_dashboard(cluster, weekcast):
    hook, jetstream, worker = Webhook(), Jetstream(fever_outbreak(), faults=[("close", 700)]), cluster.worker()
    worker.ready()
    with jetstream.serve() as urls, hook.serve() as url:
        feed = ("feed", "bluesky", "--kafka", "--url", urls.v2, *cluster.flags)
        deliver = ("deliver", "--webhook", url, *cluster.flags)
        with background(*feed), background(*deliver), background(*deliver):
            [alert] = worker.wait_until(lambda: fever_alerts(hook))
            wait_for(lambda: len(KafkaNotes(cluster.settings).read("delivered/")) == len(hook.taken))
        delivered = hook.ids
        weekcast("deliver", "--webhook", url, "--once", *cluster.flags)
    assert hook.ids == delivered == list(dict.fromkeys(delivered))
    assert (alert["week"], alert["evidence"]["observed"]) == (label(THIS_WEEK - 1), 50)
    assert len(jetstream.queries) == 2
    with KafkaDeployment(cluster.settings).cursors() as cursors:
        assert len(list(cursors.names())) == 1
    worker.wait_until(lambda: "50 people said they have it" in dashboard(worker))


@pytest.mark.kafka
def test_init_import_undo_and_doctor_work_against_kafka(cluster, team):
    assert "missing" in team.run("doctor", exit_code=1).stdout
    cluster.worker().ready()
    with init_flags(wikimedia()) as flags:
        assert "2 signals" in team.run("init", team.save(figures()), *flags, "--top", 2).stdout
        assert "every partition has been read" in team.run("doctor").stdout
    before = team.outcome()
    assert "1 new, 0 revised" in team.take(WRONG, "--kafka", "--force").stderr
    assert team.outcome() != before
    team.run("import", "--kafka", "--undo")
    assert team.outcome() == before
    assert team.run("import", "--kafka", "--journal").stdout.endswith("undone\n")
