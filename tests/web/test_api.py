import csv
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.programs import program
from tests.seasons import MARKUP
from weekcast.web.server import api

RULES = Path(__file__).parents[2] / "deploy" / "prometheus-rules.yml"


def rows(reply):
    return list(csv.DictReader(reply.text.splitlines()))


def test_nowcasts_as_json_and_csv_agree(site):
    nowcasts, download = site.get("/nowcasts?region=gb").json(), site.get("/nowcasts.csv?region=gb")
    assert {one["region"] for one in nowcasts} == {"GB"}
    assert [(one["week"], one["complete"]) for one in nowcasts if one["horizon"] in (0, 1)] == [
        ("2025-W02", True),
        ("2025-W03", False),
    ]
    assert [(row["week"], float(row["q0.95"])) for row in rows(download)] == [
        (one["week"], one["quantiles"]["0.95"]) for one in nowcasts
    ]
    assert download.headers["Content-Disposition"] == 'attachment; filename="nowcasts.csv"'


def test_tables_are_narrowed_by_the_query(site):
    def weeks(path):
        return [row["week"] for row in site.get(path).json()]

    assert weeks("/track?region=GB&from=2024-W51&to=2025-W01") == ["2024-W51", "2024-W52", "2025-W01"]
    assert weeks("/official?region=GB&week=2024-W10") == ["2024-W10"]
    assert weeks("/nowcasts?target=other") == []
    assert {alert["kind"] for alert in site.get("/alerts?kind=epidemic_threshold").json()} == {"epidemic_threshold"}
    assert site.get("/counts?source=post&signal=all&week=2023-W01").json() == [
        {"week": "2023-W01", "region": "all", "source": "post", "signal": "all", "count": 12}
    ]
    assert {(one["region"], one["unit"]) for one in site.get("/series").json()} == {
        ("GB", "cases per 1,000"),
        (MARKUP, "cases per 1,000"),
    }


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/track?from=2024-W53", "no week 53"),
        ("/alerts.csv?regoin=GB", "'regoin'"),
        ("/alerts?kind=outbreaks", "unknown kind"),
        ("/counts", "over 100 rows"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(site, monkeypatch, path, cause):
    monkeypatch.setitem(api.MOST_ROWS, "counts", 100)
    reply = site.get(path)
    assert reply.status == 400
    assert cause in reply.json()["error"]


@pytest.mark.parametrize("table", ["nowcasts", "track", "official", "counts"])
def test_a_region_is_no_formula_in_a_download(site, table):
    assert {row["region"] for row in rows(site.get(f"/{table}.csv?region={quote(MARKUP)}"))} == {f"'{MARKUP}"}


def test_health_and_readiness(site, monkeypatch):
    health = site.get("/health").json()
    assert (health["closed_week"], health["live"], health["rejected"]["broken JSON"]) == ("2025-W02", False, 1)
    assert [feed["state"] for feed in health["feeds"]] == ["current"] * 3
    assert site.get("/ready").status == site.get("/ready", method="HEAD").status == 200

    behind = site.session.pipeline.status()
    behind.ready, behind.lag = False, {"2": 12_345}
    monkeypatch.setattr(site.session.pipeline, "status", lambda: behind)
    assert (site.get("/ready").status, site.get("/health").status) == (503, 200)
    assert 'weekcast_lag_records{partition="2"} 12345.0' in site.get("/metrics").text
    assert "Partition 2 is 12,345 behind" in site.get("/data.html").text
    assert "12,345 records are not shown yet" in site.get("/").text


def test_metrics_hold_the_nowcasts_and_all_that_the_rules_use(site):
    families = list(text_string_to_metric_families(site.get("/metrics").text))
    samples = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    newest = site.get(f"/nowcasts?week=2025-W02&region={quote(MARKUP)}").json()[0]
    assert samples["weekcast_nowcast", MARKUP, "simulated-flu"] == newest["estimate"]
    assert samples["weekcast_rejected_total", "broken JSON"] == samples["weekcast_source_current", "post"] == 1
    assert set(re.findall(r"weekcast_\w+", RULES.read_text().replace("_total", ""))) <= {one.name for one in families}


def test_promtool_accepts_the_metrics_and_the_rules_fire(site):
    promtool = program("promtool")
    subprocess.run([promtool, "check", "metrics"], input=site.get("/metrics").text.encode(), check=True)
    subprocess.run([promtool, "test", "rules", Path(__file__).with_name("rules-test.yml")], check=True)
