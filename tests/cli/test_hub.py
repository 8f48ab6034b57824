import json
from collections import defaultdict
from datetime import date, timedelta

import pytest
import yaml

from tests import hubs
from tests.hubs import ADMISSIONS, CHANGE, CHANGES, PEAK_HEIGHT, PEAK_WEEK, SHARE, rows
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.weeks import Calendar

MMWR, ISO = Calendar.MMWR, Calendar.ISO
SIZES = {"US": 5000, "US-AL": 200, "US-PR": 30}
ROUND, ID = "2025-01-11", "team-weekcast"


def figures_text(calendar, sizes, days_later, change=lambda week, value: value):
    """Each figure is issued so many days after its week's last day."""
    lines = (
        (region, calendar.label(week), change(week, value), calendar.last_day(week) + timedelta(days_later))
        for region, week, value in hubs.simulated(calendar, sizes)
    )
    return csv_text(["region", "week", "value", "issued"], lines)


@pytest.fixture
def hub(tmp_path):
    (tmp_path / "figures.csv").write_text(figures_text(MMWR, SIZES, 4))
    (tmp_path / "team.yml").write_text(hubs.TEAM)
    return hubs.flusight(tmp_path / "hub")


@pytest.fixture
def submit(weekcast, hub, tmp_path):
    def run(*flags, exit_code=0, to=hub, target=ADMISSIONS):
        usual = ("--model-id", ID, "--official", tmp_path / "figures.csv", "--metadata", tmp_path / "team.yml")
        return weekcast("hub", to, *usual, *["--hub-target", target] * bool(target), *flags, exit_code=exit_code)

    return run


def tasks(hub, day=ROUND):
    found = defaultdict(dict)
    for row in rows(hub / f"model-output/{ID}/{day}-{ID}.csv"):
        found[row["target"], row["location"], row["horizon"]][row["output_type_id"]] = float(row["value"])
    return found


def test_a_round_has_every_target_and_its_metadata(submit, hub):
    result, found = submit("--round", ROUND), tasks(hub)
    horizons = {ADMISSIONS: "-1 0 1 2 3", CHANGE: "0 1 2 3", PEAK_HEIGHT: "NA", PEAK_WEEK: "NA"}
    assert set(found) == {(t, place, h) for t in horizons for place in hubs.POPULATIONS for h in horizons[t].split()}
    for (target, _, _), values in found.items():
        numbers = list(values.values())
        if target in (CHANGE, PEAK_WEEK):
            assert list(values) == (CHANGES if target == CHANGE else hubs.days("2024-11-23", 27))
            assert sum(numbers) == pytest.approx(1, abs=1e-9) and min(numbers) > 0
        else:
            assert list(values) == list(map(str, PROBABILITIES)) and numbers == sorted(map(round, numbers))
    newest = {region: value for region, _, value in hubs.simulated(MMWR, SIZES, "2025-W01")}
    assert found[ADMISSIONS, "US", "-1"]["0.5"] == newest["US"] <= found[PEAK_HEIGHT, "US", "NA"]["0.01"]
    assert found[PEAK_WEEK, "US", "NA"]["2024-11-23"] < 0.001
    metadata = yaml.safe_load((hub / f"model-metadata/{ID}.yml").read_text())
    assert [metadata[name] for name in ("team_name", "team_abbr", "model_abbr")] == ["A test team", "team", "weekcast"]
    assert len(result.stdout.splitlines()) == 2


def test_a_range_gives_each_rounds_own_file_and_later_figures_change_nothing(submit, hub, tmp_path):
    result = submit("--from", "2025-01-01", "--until", "2025-01-18", "-o", tmp_path / "range")
    assert [line[-28:-18] for line in result.stdout.splitlines()[1:]] == hubs.days("2025-01-04", 3)
    later = figures_text(MMWR, SIZES, 4, lambda week, value: value * (9 if week > MMWR.parse("2025-W01") else 1))
    (tmp_path / "figures.csv").write_text(later + "US,2025-W01,1,2025-01-09\n")
    submit("--round", ROUND)
    assert tasks(hub) == tasks(tmp_path / "range")


def test_a_figure_issued_after_the_deadline_is_left_out_with_a_remark(submit, hub, tmp_path):
    (tmp_path / "figures.csv").write_text(figures_text(MMWR, SIZES, 5))
    remarks = submit("--round", ROUND).stderr
    assert (
        "the round 2025-01-11 leaves out the figures of 2025-W01: it was due on 2025-01-08" in remarks
        and "2025-01-09" in remarks
    )
    assert len(set(tasks(hub)[ADMISSIONS, "US", "-1"].values())) > 1


def test_undated_figures_are_known_as_soon_as_the_hubs_own(submit, hub, tmp_path):
    submit("--round", ROUND, "-o", tmp_path / "dated")
    undated = [line.rpartition(",")[0] for line in figures_text(MMWR, SIZES, 4).splitlines()]
    (tmp_path / "figures.csv").write_text("\n".join(undated) + "\n")
    assert "leaves out" not in submit("--round", ROUND).stderr
    assert tasks(hub) == tasks(tmp_path / "dated")
    assert "leaves out the figures of 2025-W01" in submit("--round", ROUND, "--delay", 1, "--force").stderr


def test_a_deployment_gives_the_same_file_as_its_table(submit, weekcast, hub, tmp_path):
    submit("--round", ROUND, "-o", tmp_path / "table")
    weekcast(
        "import", tmp_path / "figures.csv", "--target", "hosp", "--calendar", "mmwr", "--state", tmp_path / "state"
    )
    weekcast("hub", hub, "--model-id", ID, "--round", ROUND, "--no-metadata", "--state", tmp_path / "state")
    assert tasks(hub) == tasks(tmp_path / "table")


def test_scoring_the_files_gives_the_backtests_wis(submit, weekcast, hub, tmp_path):
    figures = tmp_path / "figures.csv"
    figures.write_text(figures_text(MMWR, SIZES, 0))
    submit("--from", "2024-12-14", "--until", "2025-01-18", "--without", PEAK_WEEK, "--without", PEAK_HEIGHT)
    weekcast("score", hub, "--official", figures, "--horizon", 2, "--region", "US-AL", "-o", tmp_path / "scores")
    span = ("--score-from", "2024-W49", "--score-until", "2025-W02", "--horizons", "--calendar", "mmwr")
    weekcast("backtest", "--official", figures, *span, "-o", tmp_path / "backtest")
    final = {row["week"]: float(row["value"]) for row in rows(figures) if row["region"] == "US-AL"}
    misses = [
        (level, final[row["week"]] - float(row[f"q{level}"]))
        for row in rows(tmp_path / "backtest")
        for level in PROBABILITIES
        if (row["region"], row["horizon"]) == ("US-AL", "3")
    ]
    wis = sum(2 * miss * (level - (miss < 0)) for level, miss in misses) / len(misses)
    assert float(rows(tmp_path / "scores")[0]["wis"]) == pytest.approx(wis)


@pytest.mark.parametrize("days_later", [0, 5])
def test_respicast_counts_from_the_week_before_its_figures_and_never_sees_horizon_1(submit, tmp_path, days_later):
    hub, sizes = hubs.respicast(tmp_path / "respicast"), {"BE": 300, "GB-SCT": 20, "FR": 100}
    found = []
    for factor in (1, 9):
        text = figures_text(ISO, sizes, days_later, lambda w, v: v * (factor if w > ISO.parse("2025-W01") else 1))  # noqa: B023
        (tmp_path / "figures.csv").write_text(text)
        result = submit("--round", "2025-01-15", "--target", "ili", "--force", to=hub, target=None)
        found.append(rows(hub / f"model-output/{ID}/2025-01-15-{ID}.csv"))
    assert found[0] == found[1] and "Left out ili in FR" in result.stderr
    assert {(row["target"], row["horizon"], row["target_end_date"]) for row in found[0]} >= {
        ("ILI incidence", str(horizon), day) for horizon, day in enumerate(hubs.days("2025-01-12", 4), 1)
    }


def test_two_targets_go_into_one_file(submit, hub, tmp_path):
    lines = [
        (target, region, MMWR.label(week), value / share)
        for target, share in (("beds", 1), ("visits", 10**6))
        for region, week, value in hubs.simulated(MMWR, SIZES)
    ]
    (tmp_path / "figures.csv").write_text(csv_text(["target", "region", "week", "value"], lines))
    assert "say which is" in submit("--round", ROUND, exit_code=1).stderr
    submit("--round", ROUND, "--hub-target", f"visits={SHARE}", "--without", CHANGE, target=f"beds={ADMISSIONS}")
    assert {key[0] for key in tasks(hub)} == {ADMISSIONS, SHARE, PEAK_HEIGHT, PEAK_WEEK}
    assert 0 < tasks(hub)[SHARE, "US", "3"]["0.5"] < 0.1


def test_a_file_that_would_change_is_kept_unless_forced(submit, hub):
    submit("--round", ROUND)
    submit("--round", ROUND)
    (path := hub / f"model-output/{ID}/{ROUND}-{ID}.csv").write_text("as submitted")
    assert "pass --force" in submit("--from", "2025-01-04", "--until", ROUND, exit_code=1).stderr
    assert [one.read_text() for one in path.parent.iterdir()] == ["as submitted"]


def test_the_next_round_that_is_due_is_the_default(submit, hub, monkeypatch):
    monkeypatch.setattr("weekcast.operations.hubs.submitting._today", lambda: date(2025, 1, 8))
    assert submit().stdout.endswith(f"{ROUND}-{ID}.csv\n")
    monkeypatch.setattr("weekcast.operations.hubs.submitting._today", lambda: date(2025, 8, 1))
    assert "no round is due" in submit(exit_code=1).stderr


@pytest.mark.parametrize(
    ("flags", "target", "cause"),
    [
        (("--round", "2025-01-08"), ADMISSIONS, "the nearest is 2025-01-11"),
        (("--round", ROUND), None, "say which of the hub's targets"),
        (("--round", ROUND), "deaths", "is not one of the targets"),
        (("--round", ROUND), SHARE, "a share from 0 to 1"),
        (("--round", ROUND, "--calendar", "iso"), ADMISSIONS, "counts MMWR weeks"),
        (("--round", ROUND, "--model-id", "../a-b"), ADMISSIONS, "TEAM-MODEL"),
        (("--round", ROUND, "--model-id", "a-very_long_name_of_a_model"), ADMISSIONS, "`model_abbr`"),
        (("--from", "2025-04-01"), ADMISSIONS, "the figures were issued from"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(submit, hub, flags, target, cause):
    assert cause in submit(*flags, target=target, exit_code=1).stderr
    assert not list(hub.glob("model-*"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("team_name: Ours", "`license` is missing: one of CC0-1.0, CC-BY-4.0"),
        (hubs.TEAM.replace("tester@", ""), "`model_contributors[0].email`"),
        (hubs.TEAM + "colour: red", "'colour' was unexpected"),
        (hubs.TEAM + "team_abbr: other", "`team_abbr` must be team"),
        ("team_name: [", "it is not YAML"),
        ("- a list", "it must hold fields"),
    ],
)
def test_metadata_that_the_hub_would_refuse(submit, hub, tmp_path, text, cause):
    (tmp_path / "team.yml").write_text(text)
    assert cause in submit("--round", ROUND, exit_code=1).stderr
    assert not list(hub.glob("model-*"))


@pytest.mark.parametrize(
    ("name", "calendar", "sizes", "day", "target"),
    [
        ("flusight", MMWR, SIZES, "2025-12-20", ADMISSIONS),
        ("covid", MMWR, SIZES, "2025-12-20", "wk inc covid hosp"),
        ("rsv", MMWR, SIZES, "2025-12-20", "wk inc rsv hosp"),
        ("respicast", ISO, {"BE": 300, "GB-SCT": 20}, "2025-12-17", "ARI incidence"),
    ],
)
def test_the_real_hubs_own_rules(submit, shared_data, tmp_path, name, calendar, sizes, day, target):
    real = shared_data / "formats/hubverse" / name
    lines = [
        (region, calendar.label(week), value) for region, week, value in hubs.simulated(calendar, sizes, "2025-W52")
    ]
    (tmp_path / "figures.csv").write_text(csv_text(["region", "week", "value"], lines))
    more = "designated_model: false\nwebsite_url: https://example.org"
    team = hubs.TEAM.replace("tester,", "tester, affiliation: None,")
    (tmp_path / "team.yml").write_text(team + ("team_model_designation: other" if name == "respicast" else more))
    submit("--round", day, "-o", tmp_path / "out", to=real, target=target)
    table = rows(tmp_path / f"out/model-output/{ID}/{day}-{ID}.csv")
    rules = json.loads((real / "hub-config/tasks.json").read_text())["rounds"][0]["model_tasks"]

    def allowed(column):
        return set(map(str, (column["required"] or []) + (column["optional"] or []) or ["NA"]))

    assert len({row["target"] for row in table}) == (4 if name == "flusight" else 1)
    for row in table:
        (task,) = [task for task in rules if row["target"] in allowed(task["task_ids"]["target"])]
        assert set(row) == {*task["task_ids"], "output_type", "output_type_id", "value"}
        assert all(row[column] in allowed(values) for column, values in task["task_ids"].items())
        assert row["output_type_id"] in map(str, task["output_type"][row["output_type"]]["output_type_id"]["required"])
