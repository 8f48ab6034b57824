import asyncio
import csv
import json
import time

import pytest

from tests.engine.alerting.test_ends import trends
from tests.engine.alerting.test_silences import at
from tests.events import signal, tick
from tests.simulated_posts import label
from weekcast.connectors.kafka.notes import KafkaNotes
from weekcast.operations.deployment import KafkaDeployment
from weekcast.schemas.assessments import Mark
from weekcast.schemas.errors import BadValue
from weekcast.schemas.settings import Settings
from weekcast.streams.desk import AlertDesk
from weekcast.streams.embedded.pipeline import EmbeddedPipeline

EVENTS = "\n".join(map(json.dumps, [*trends(range(26), high=(10,)), signal(label(26), 900), tick(at(27))]))
PAST, PRESENT = (f"outbreak/all/trends%2Fflu/{label(number)}" for number in (10, 26))


@pytest.fixture
def alerts(weekcast, tmp_path):
    weekcast("run", "-", "--out", tmp_path, input=EVENTS)
    return lambda *arguments, **more: weekcast("alerts", *arguments, "--state", tmp_path, **more)


def listed(result, *fields):
    return [tuple(json.loads(line)[field] for field in fields) for line in result.stdout.splitlines()]


def check_marking(alerts):
    assert listed(alerts("--json"), "id", "state", "acknowledged") == [(PRESENT, "ongoing", False)]
    alerts("acknowledge", PRESENT, "--by", "Duty officer")
    alerts("mark", PAST, "FALSE", "--note", "A school project")
    alerts("note", PAST, "Asked the lab\x1b[2J")
    assert listed(alerts("--all", "--json"), "id", "state", "acknowledged", "verdict") == [
        (PRESENT, "ongoing", True, None),
        (PAST, "ended", True, "false"),
    ]
    shown = alerts("show", PAST).stdout
    assert "marked false: A school project" in shown and "observed: 90" in shown and "\x1b" not in shown


def test_an_analyst_lists_acknowledges_and_judges_alerts(alerts):
    check_marking(alerts)
    assert alerts("--unacknowledged").stdout == ""
    alerts("mark", PAST, "open")
    alerts("acknowledge", PRESENT, "--undo")
    assert listed(alerts("--all", "--json"), "acknowledged", "verdict") == [(False, None), (True, None)]
    assert "--all adds 1" in alerts().stderr
    assert alerts("--kind", "feed_outage").stdout == ""


def test_many_alerts_are_narrowed_judged_together_and_saved_as_a_table(alerts):
    assert listed(alerts("--all", "--json", "--since", label(20)), "id") == [(PRESENT,)]
    assert len(listed(alerts("--all", "--json", "--since", label(10), "--signal", "FLU"), "id")) == 2
    assert alerts("--all", "--signal", "ebola").stdout == ""
    alerts("mark", PAST.replace("%2F", "/"), PRESENT, "false", "--note", "A school project")
    rows = list(csv.DictReader(alerts("--all", "--csv").stdout.splitlines()))
    assert [(row["id"], row["verdict"]) for row in rows] == [(PRESENT, "false"), (PAST, "false")]
    assert rows[0]["notes"].endswith("marked false: A school project")


def test_a_mistake_saves_nothing(alerts):
    assert "no alert with the id 'typo'" in alerts("acknowledge", PRESENT, "typo", exit_code=1).stderr
    assert "2,000 characters" in alerts("note", PRESENT, "x" * 2_001, exit_code=1).stderr
    alerts("note", PRESENT, " ", exit_code=2)
    assert listed(alerts("--json"), "marks") == [([],)]


def test_a_running_pipeline_shares_its_marks_with_the_command(alerts, tmp_path):
    async def at_the_desk():
        async with EmbeddedPipeline(Settings(), tmp_path).running() as pipeline:
            assert (await pipeline.desk.assessments())[PAST].verdict == "true"
            await pipeline.desk.mark(PRESENT, Mark(1e9, note="From the dashboard"))
            assert (await pipeline.desk.assessments())[PRESENT].acknowledged
            with pytest.raises(BadValue):
                await pipeline.desk.mark("typo", Mark(1e9))

    alerts("mark", PAST, "true")
    asyncio.run(at_the_desk())
    assert "From the dashboard" in alerts("show", PRESENT).stdout


@pytest.mark.kafka
def test_alerts_end_and_are_marked_on_kafka(cluster, weekcast):
    def on_kafka(*arguments, **more):
        return weekcast(*arguments, "--broker", kafka.brokers, "--prefix", kafka.prefix, **more)

    kafka = cluster.settings.kafka
    on_kafka("send", "-", input=EVENTS)
    worker = cluster.worker()
    worker.wait_until(
        lambda: {(f"{PAST}/ended",), (PRESENT,)} <= set(listed(on_kafka("tail", "alerts", "--no-follow"), "id"))
    )
    check_marking(lambda *arguments: on_kafka("alerts", *arguments))
    worker.stop()

    async def at_a_workers_desk():
        desk = AlertDesk(KafkaNotes(cluster.settings), lambda: board.alerts)
        assert (await desk.assessments())[PAST].verdict == "false"
        await desk.mark(PAST, Mark(time.time(), verdict="true"))

    board = KafkaDeployment(cluster.settings).board()
    asyncio.run(at_a_workers_desk())
    assert listed(on_kafka("alerts", "show", PAST, "--json"), "verdict") == [("true",)]
