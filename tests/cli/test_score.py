import gzip

import pandas as pd
import pytest

from tests.hubs import CHANGE, PEAK_HEIGHT, SHARE, forecasts_text, rows

LEVELS = (0.25, 0.5, 0.75)
ROUNDS = ("2025-01-11", "2025-01-18")
FINAL = "date,location,value\n" + "".join(
    f"2025-01-{day},{place},{value}\n" for day in (11, 18, 25) for place, value in (("US", 1000), ("01", 100))
)


def team_text(factor, day, places=("US", "01"), **more):
    """Intervals of a tenth either side of `factor` times the truth."""
    sizes = {"US": 1000 * factor, "01": 100 * factor}
    tasks = {(day, place, horizon): sizes[place] for place in places for horizon in (0, 1)}
    return forecasts_text({task: [0.9 * size, size, 1.1 * size] for task, size in tasks.items()}, LEVELS, **more)


@pytest.fixture
def hub(tmp_path):
    teams = {"a-good": (1, ("US", "01")), "hub-baseline": (2, ("US", "01")), "b-small": (0.5, ("01",))}
    for name, (factor, places) in teams.items():
        (folder := tmp_path / "model-output" / name).mkdir(parents=True)
        for day in ROUNDS:
            (folder / f"{day}-{name}.csv").write_text(team_text(factor, day, places))
    (tmp_path / "model-output/README.md").write_text("Not a forecast.")
    (tmp_path / "final.csv").write_text(FINAL)
    return tmp_path


@pytest.fixture
def score(weekcast, hub):
    def run(*flags, exit_code=0):
        result = weekcast("score", hub, "--official", hub / "final.csv", "-o", hub / "out", *flags, exit_code=exit_code)
        table = rows(hub / "out") if (hub / "out").exists() else []
        return result, {(row["by"], row["group"], row["model"]): row for row in table}

    return run


def first_file(hub):
    return hub / "model-output/a-good/2025-01-11-a-good.csv"


def test_models_are_ranked_overall_by_horizon_and_by_region(score, hub):
    result, table = score("--by", "region", "--each", hub / "each")
    assert [key[2] for key in table if key[0] == "all"] == ["a-good", "b-small", "hub-baseline"]
    assert {key[:2] for key in table} == {
        *(("all", "all"), ("horizon", "0"), ("horizon", "1"), ("region", "US"), ("region", "US-AL"))
    }
    good, high, low = (table["region", "US-AL", name] for name in ("a-good", "hub-baseline", "b-small"))
    assert [float(good[name]) for name in ("wis", "dispersion", "coverage_50")] == pytest.approx([10 / 3, 10 / 3, 1])
    assert (float(high["overprediction"]), high["underprediction"]) == (pytest.approx(260 / 3), "0.0")
    assert (float(low["underprediction"]), low["coverage_50"]) == (pytest.approx(140 / 3), "0.0")
    assert (float(good["relative_wis"]), high["relative_log_wis"]) == (pytest.approx(10 / 280), "1.0")
    assert "Relative WIS is 1 for hub-baseline" in result.stdout and "US-AL" in result.stdout
    assert len(rows(hub / "each")) == 20


def test_flags_choose_the_tasks_and_the_baseline(score):
    _, table = score("--horizon", 1, "--without", "United States", "--from", "2025-01-12", "--baseline", "B-small")
    assert {key[1] for key in table} == {"all", "1", "US-AL"}
    assert [table["all", "all", "b-small"][name] for name in ("forecasts", "relative_wis")] == ["1", "1.0"]
    assert {key[1] for key in score("--region", "Alabama")[1] if key[0] == "region"} == {"US-AL"}


def test_the_newest_issue_is_the_final_figure(score, hub):
    expected = score()[1]
    lines = [f"{line},2025-03-01\n{line}7,2025-02-01\n" for line in FINAL.splitlines()[1:]]
    (hub / "final.csv").write_text("date,location,value,as_of\n" + "".join(lines))
    assert score()[1] == expected


def _as_parquet(path, frame):
    frame.assign(reference_date=pd.to_datetime(frame.reference_date).dt.date).to_parquet(path.with_suffix(".parquet"))
    path.unlink()


@pytest.mark.parametrize(
    "save",
    [
        _as_parquet,
        lambda path, frame: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
        lambda path, frame: frame.iloc[::-1, ::-1].to_csv(path, index=False, quoting=1, encoding="utf-8-sig"),
        lambda path, frame: frame.rename(columns=str.upper).to_csv(path, index=False, sep=";", decimal=","),
        lambda path, frame: path.write_text("Our forecasts\n\n" + frame.to_csv(index=False).replace(",01,", ",1,")),
        lambda path, frame: frame.drop(columns="target_end_date").to_csv(path, index=False),
        lambda path, frame: frame.drop(columns="horizon").to_csv(path, index=False),
        lambda path, frame: frame.to_csv(path),
        lambda path, frame: path.write_text(path.read_text().replace("wk inc", "WK\xa0Inc", 4).replace("US", "us", 1)),
    ],
)
def test_a_file_gives_the_same_scores_however_it_was_saved(score, hub, save):
    expected = score()[1]
    save(first_file(hub), pd.read_csv(first_file(hub), dtype={"location": str}))
    found = score()[1]
    assert list(found) == list(expected)
    assert [float(row["wis"]) for row in found.values()] == pytest.approx([float(r["wis"]) for r in expected.values()])


def test_other_output_types_and_peaks_are_passed_over_and_other_targets_need_a_choice(score, hub):
    expected, path = score()[1], first_file(hub)
    others = f"2025-01-11,US,0,{CHANGE},2025-01-11,pmf,stable,1\n2025-01-11,US,NA,{PEAK_HEIGHT},NA,quantile,0.5,9\n"
    path.write_text(path.read_text() + others)
    assert score()[1] == expected
    path.write_text(path.read_text() + team_text(0.001, ROUNDS[0], target=SHARE).partition("\n")[2])
    assert "choose with --hub-target" in score(exit_code=1)[0].stderr
    assert score("--hub-target", "wk inc flu hosp")[1] == score("--target", "hosp")[1] == expected
    assert "say which is" in score("--target", "hosp", "--hub-target", SHARE, exit_code=1)[0].stderr


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("2025-01-11,quantile,0.75,1100.0", "2025-01-11,quantile,0.75,1", "quantiles fall"),
        ("2025-01-11,quantile,0.75,1100.0", "2025-01-11,quantile,0.75,NA", "without all 3 quantiles"),
        ("11,US,0", "11,02,0", "whose week has no figure, of US-AK"),
    ],
)
def test_a_forecast_that_cannot_be_scored_is_left_out_with_a_remark(score, hub, old, new, remark):
    first_file(hub).write_text(first_file(hub).read_text().replace(old, new))
    result, table = score()
    assert "Left out 1 forecast " in result.stderr and remark in result.stderr
    assert table["all", "all", "a-good"]["forecasts"] == "7"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("900.0", "many", "line 2: in column `value`"),
        ("0.25", "25%", "no quantile level"),
        ("0.25", "0.5", "has this row twice"),
        ("US,0", "US,soon", "no number of weeks"),
        ("2025-01-11,US", "2025-13-41,US", "2025-13-41"),
        ("output_type_id", "level", "no column is headed `output_type_id`"),
        ("reference_date", "made", "it needs `reference_date`"),
        ("2025-01-18,quantile", "2025-01-17,quantile", "Friday 2025-01-17"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_scored(score, hub, old, new, cause):
    first_file(hub).write_text(first_file(hub).read_text().replace(old, new))
    result, table = score(exit_code=1)
    assert cause in result.stderr and first_file(hub).name in result.stderr
    assert table["all", "all", "a-good"]["forecasts"] == "4"


def test_mistakes_are_named(score, weekcast, hub):
    assert "there is `a-good`" in score("--baseline", "flat", exit_code=1)[0].stderr
    assert "no region `Texas`" in score("--without", "Texas", exit_code=1)[0].stderr
    assert "is left to score" in score("--horizon", 3, exit_code=1)[0].stderr
    assert "would be overwritten" in score("--each", first_file(hub), exit_code=1)[0].stderr
    (hub / "model-output/a-good.csv").write_text(first_file(hub).read_text())
    assert "a-good has several forecasts of" in score(exit_code=1)[0].stderr


def test_the_page_keeps_names_as_text(score, hub):
    (hub / "model-output/2025-01-11-<b>x-y.csv").write_text(team_text(3, ROUNDS[0]))
    score("--report", hub / "page.html")
    page = (hub / "page.html").read_text()
    assert "&lt;b&gt;x-y" in page and "<b>" not in page
    assert "Alabama" in page and "Horizon 1" in page and page.count('class="chart"') == 2
