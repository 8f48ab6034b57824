import csv
import json
import math
from collections import defaultdict
from datetime import date, timedelta

import pytest

from tests.events import official
from tests.hubs import flusight
from tests.seasons import MARKUP
from weekcast.schemas.settings import Settings
from weekcast.schemas.weeks import Calendar
from weekcast.streams.embedded.session import run_events

MMWR = Calendar.MMWR
HOSPITAL = "wk inc flu hosp"


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def admissions(last="2025-W10"):
    return [
        official(MMWR.label(week), round(size * (2 + math.cos(week / 8.3) + math.sin(week**2) / 9)), region=region)
        for week in range(MMWR.parse("2023-W20"), MMWR.parse(last) + 1)
        for region, size in {"US": 5000, "US-AL": 90, "US-PR": 4, "New York City": 70}.items()
    ]


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    folder = tmp_path_factory.mktemp("states")
    run_events(Settings(calendar=MMWR), folder, [admissions()])
    return folder


@pytest.fixture
def export(weekcast, season_folder):
    flags = ("--state", season_folder, "--config", season_folder / "weekcast.toml")
    return lambda *arguments: rows(weekcast("export", *arguments, *flags).stdout)


def test_nowcasts_are_the_newest_revisions_that_were_sent(export, season_folder):
    sent = map(json.loads, (season_folder / "nowcasts.jsonl").read_text().splitlines())
    newest = {(one["week"], one["horizon"]): one for one in sent if one["region"] == "GB"}
    table = export("--region", "gb", "--target", "Simulated-Flu")
    assert [row["complete"] for row in table[-5:]] == ["true"] + ["false"] * 4
    for row in table:
        nowcast = newest[row["week"], int(row["horizon"])]
        assert (float(row["estimate"]), row["unit"]) == (nowcast["estimate"], "cases per 1,000")
    assert {row["region"] for row in export()} == {"GB", f"'{MARKUP}"}


def test_as_of_the_end_of_a_week_gives_its_closing_nowcast(export):
    (then,) = [row for row in export("--as-of", "2024-W05", "--region", "GB") if row["horizon"] == "0"]
    assert then == export("track", "--as-of", "2024-02-04", "--region", "GB")[-1]


@pytest.mark.parametrize(("table", "last"), [("official", "2024-W03"), ("counts", "2024-W05"), ("alerts", "2024-W01")])
def test_as_of_leaves_out_what_came_later(export, table, last):
    assert max(row["week"] for row in export(table, "--as-of", "2024-02-07")) <= last < export(table)[-1]["week"]


def test_hubverse_output_has_the_hubs_dates_and_codes(weekcast, states, tmp_path):
    flags = ("--as-of", "2025-01-08", "--hub-target", HOSPITAL, "--model-id", "team-weekcast", "-o", tmp_path)
    weekcast("export", "hubverse", "--state", states, *flags)
    tasks = defaultdict(list)
    for row in rows((tmp_path / "model-output/team-weekcast/2025-01-11-team-weekcast.csv").read_text()):
        assert row["reference_date"] == "2025-01-11"
        assert row["target_end_date"] == str(date(2025, 1, 11) + timedelta(weeks=int(row["horizon"])))
        tasks[row["location"], int(row["horizon"])].append(int(row["value"]))
    assert set(tasks) == {(location, horizon) for location in ("US", "01", "72") for horizon in range(-1, 4)}
    assert all(len(values) == 23 and values == sorted(values) and values[0] >= 0 for values in tasks.values())


def test_hubverse_output_obeys_flusights_own_files(weekcast, states, shared_data):
    hub = shared_data / "formats" / "hubverse"
    table = rows(weekcast("export", "hubverse", "--state", states, "--hub-target", HOSPITAL).stdout)
    assert list(table[0]) == list(rows((hub / "model-output.csv").read_text())[0])
    tasks = json.loads((hub / "tasks.json").read_text())["rounds"][0]["model_tasks"]
    task = next(task for task in tasks if task["task_ids"]["target"]["optional"] == [HOSPITAL])
    for column, allowed in task["task_ids"].items():
        assert {row[column] for row in table} <= set(map(str, allowed["optional"]))
    levels = task["output_type"]["quantile"]["output_type_id"]["required"]
    assert [row["output_type_id"] for row in table[:23]] == list(map(str, levels))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--model-id", "../team-x"), "TEAM-MODEL"),
        (("--hub-target", "wk inc flu prop ed visits"), "a share from 0 to 1"),
        (("--hub-target", HOSPITAL, "--region", "new york city"), "no location for New York City"),
        (("--hub-target", "wk flu hosp rate change"), "`weekcast hub` writes it"),
        (("--hub-target", "peak inc flu hosp"), "`weekcast hub` writes it"),
        (("--as-of", "2015-02-11"), "no figure had been issued"),
        (("--target", "flu"), "ili in US, ili in US-AL"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(weekcast, states, tmp_path, flags, cause):
    assert cause in weekcast("export", "hubverse", "--state", states, "-o", tmp_path / "x", *flags, exit_code=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_region_may_be_given_by_name(weekcast, states, tmp_path):
    for name, region in {"alabama": "US-AL", "United States": "US", "new york city": "New York City"}.items():
        assert {row["region"] for row in rows(weekcast("export", "--state", states, "--region", name).stdout)} == {
            region
        }
    flags = ("--state", states, "--region", "Puerto Rico", "--out", tmp_path, "--archive", tmp_path)
    assert "US-PR" in weekcast("report", *flags).stdout


def test_a_date_says_which_figures_it_leaves_out_and_why(weekcast, states, tmp_path):
    newest = max(event["value"] for event in admissions("2025-W01")[-4:])
    for table in ("hubverse", "nowcasts", "official"):
        said = weekcast("export", table, "--state", states, "--as-of", "2025-01-08").stderr
        assert f"leaves out 8 figures of 2024-W52 to 2025-W01, such as {newest:,} for ili in US in 2025-W01" in said
        assert "no date of issue, so it counts as published on 2025-01-18" in said
    issues = [("2024-W52", 5, "2025-01-01"), ("2024-W52", 6, "2025-01-15"), ("2025-W01", 7, "2025-01-09")]
    issues += [("2025-W02", 1, "2025-01-07"), ("2025-W03", 9, "2025-01-22")]
    run_events(Settings(calendar=MMWR), tmp_path, [[official(week, value, issued=day) for week, value, day in issues]])
    later, running, revised = weekcast("export", "--state", tmp_path, "--as-of", "2025-01-08").stderr.splitlines()
    assert "1 figure of 2025-W01, such as 7 " in later and "issued later, on 2025-01-09" in later
    assert "of 2025-W02" in running and "had not ended" in running
    assert "1 revision of 2024-W52, such as 6 " in revised


def test_a_copy_of_a_hub_checks_the_file(weekcast, states, tmp_path):
    flags = ("export", "hubverse", "--state", states, "--model-id", "a-b", "-o", flusight(tmp_path))
    assert "does not take target `ili`" in weekcast(*flags, "--region", "US", exit_code=1).stderr
    assert not (tmp_path / "model-output").exists()
    weekcast(*flags, "--hub-target", HOSPITAL)
