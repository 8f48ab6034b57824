"""The views as operators meet them: scraped by a real Prometheus, and served by two Kafka workers."""

import signal
import subprocess
import threading
from pathlib import Path
from urllib.parse import quote

import orjson
import pytest

from tests.events import post, tick
from tests.programs import program
from tests.web.visiting import ISO, fetch, text_of, waves
from tools.kafka import free_port
from tools.processes import wait_for
from weekcast.engine.counting.intake import Batch
from weekcast.schemas.codec import encode
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.session import run_events
from weekcast.web.server.access import TOKEN_VARIABLE

RULES = Path(__file__).parents[2] / "deploy" / "prometheus-rules.yml"
TOKEN = "a-token-for-these-tests"
EVENTS = [*waves("US-TX", 2746, 30, size=3), *waves("US-OH", 2746, 30), tick(ISO.end(2748) - 1, final=True)]


def test_a_load_shows_as_one_until_it_is_done(serving, tmp_path):
    with serving(tmp_path) as site:
        site.session.pipeline.hold(True)
        site.session.count([Batch.numbered(list(map(encode, EVENTS)), "events", 1.7e9)])
        page = text_of(site.get("/").text)
        assert "Loading. 61 records are not shown yet" in page and "No events yet" not in page
        assert (site.get("/ready").status, site.get("/ready").json()["lag"]) == (503, {"0": 61})
        site.session.finish()
        site.session.pipeline.hold(False)
        assert site.get("/ready").status == 200 and "Loading" not in text_of(site.get("/").text)


def test_prometheus_scrapes_the_metrics_with_a_token_and_evaluates_the_rules(serving, tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    board, port = run_events(Settings(), tmp_path / "state", [EVENTS]), free_port()

    def api(path):
        try:
            reply = fetch(port, f"/api/v1/{path}")
        except OSError:
            return None
        return reply.json()["data"] if reply.status == 200 else None

    with serving(tmp_path / "state") as site:
        job = {"job_name": "weekcast", "authorization": {"credentials": TOKEN}}
        job["static_configs"] = [{"targets": [f"127.0.0.1:{site.port}"]}]
        config = {"global": {"scrape_interval": "1s", "evaluation_interval": "1s"}, "rule_files": [str(RULES)]}
        (tmp_path / "prometheus.yml").write_bytes(orjson.dumps(config | {"scrape_configs": [job]}))
        command = [program("prometheus"), f"--web.listen-address=127.0.0.1:{port}", "--config.file=prometheus.yml"]
        with subprocess.Popen(
            [*command, "--storage.tsdb.path=data"], cwd=tmp_path, stderr=subprocess.DEVNULL
        ) as server:
            try:
                samples = wait_for(lambda: (api("query?query=weekcast_nowcast") or {}).get("result"))
                wait_for(lambda: {rule["health"] for rule in api("rules")["groups"][0]["rules"]} == {"ok"})
                assert api("alerts") == {"alerts": []}
                site.session.pipeline.hold(True)
                alerts = wait_for(lambda: api("alerts")["alerts"])
            finally:
                server.terminate()
    estimates = {one.region: one.estimate for one in board.nowcasts.current() if one.horizon == 0}
    assert {one["metric"]["region"]: float(one["value"][1]) for one in samples} == estimates
    assert [one["labels"]["alertname"] for one in alerts] == ["WeekcastNotReady"]


@pytest.mark.kafka
def test_two_workers_show_one_deployment_and_say_when_they_are_behind(cluster, weekcast, tmp_path):
    def ready(worker):
        try:
            return fetch(worker.port, "/ready")
        except OSError:
            return None

    def table(worker):
        return text_of(fetch(worker.port, "/").text, "regions")

    cluster.configure('[[targets]]\nname = "ili"\nthreshold = 4\n')
    first, second = cluster.worker(), cluster.worker()
    cluster.send(EVENTS)
    first.wait_until(lambda: all((one.get("/ready") or {}).get("partitions") for one in (first, second)))
    run_events(cluster.settings, tmp_path / "state", [EVENTS])
    expected = weekcast("export", *cluster.flags, "--state", tmp_path / "state").stdout
    first.wait_until(lambda: all(fetch(one.port, "/nowcasts.csv").text == expected for one in (first, second)))
    first.wait_until(lambda: first.get("/alerts") and table(first) == table(second))
    assert table(first).index("Texas") < table(first).index("Ohio")

    for where, flags in {"kafka": (), "folder": ("--state", tmp_path / "state")}.items():
        weekcast("report", *cluster.flags, *flags, "--national", "-o", tmp_path / where / "all.html")
    assert (tmp_path / "kafka/all.html").read_text() == (tmp_path / "folder/all.html").read_text()

    # An alert that is acknowledged on one worker shows so on the other.
    path = f"/alert.html?id={quote(first.get('/alerts')[0]['id'])}"
    key = fetch(first.port, path).text.partition('name="key" value="')[2].partition('"')[0]
    assert fetch(first.port, path, "POST", {"key": key, "act": "acknowledge"}).status == 303
    second.wait_until(lambda: "Acknowledged" in fetch(second.port, path).text)

    # While one worker is frozen a backlog builds up. The other is not ready during the rebalance, and then has lag.
    second.process.send_signal(signal.SIGSTOP)
    seen, done = [], threading.Event()

    def watch():
        while not done.wait(0.02):
            seen.append(ready(first))

    (watcher := threading.Thread(target=watch)).start()
    try:
        cluster.produce([post(n, time=ISO.end(2748) + n) for n in range(20_000)])
        first.wait_until(lambda: first.get("/health")["records"] > 20_000)
    finally:
        done.set()
        watcher.join()
    assert 503 in {reply.status for reply in seen if reply}
    assert any(sum(reply.json()["lag"].values()) for reply in seen if reply)
    assert first.ready()["partitions"] == [0, 1, 2]
