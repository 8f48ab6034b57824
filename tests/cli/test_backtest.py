import csv
import re

import numpy as np
import pytest
from river import linear_model, preprocessing

from tests.histories import FIRST, ISO, epidemics, history_of, views
from tests.pipeline import Pipeline
from weekcast.engine.backtest import MODEL, backtest
from weekcast.schemas.series import Series
from weekcast.schemas.times import format_time

CURVE = epidemics(130).round(2)
VIEWS = views(CURVE, 10)
NAMES = [f"Page_{at}" for at in range(9)] + ["<b>Flu</b>"]
LABELS = [ISO.label(FIRST + at) for at in range(130)]


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def run(weekcast, tmp_path):
    """Backtest the simulated tables, and give the result with the rows it wrote."""
    write(tmp_path / "signals.csv", ["week", *NAMES[::-1]], ([w, *row] for w, row in zip(LABELS, VIEWS, strict=True)))
    write(tmp_path / "official.csv", ["week", "value"], zip(LABELS, CURVE, strict=True))

    def run(*options, exit_code=0):
        files = (f"--{name}={tmp_path / name}.csv" for name in ("signals", "official", "out"))
        result = weekcast("backtest", *files, *options, exit_code=exit_code)
        return result, None if exit_code else list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))

    return run


def test_it_writes_quantiles_and_scores_beside_the_baselines(run):
    result, rows = run()
    assert list(rows[0])[:5] == ["week", "horizon", "estimate", "q0.01", "q0.025"]
    assert [row["week"] for row in rows] == LABELS[2:]
    table = {line[8:23].strip(): line[23:].split() for line in result.stdout.splitlines() if line.startswith("all")}
    errors = np.array([float(row["estimate"]) for row in rows]) - CURVE[2:]
    assert float(table["model"][1]) == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)
    assert float(table["persistence"][2]) == pytest.approx(np.abs(CURVE[2:] - CURVE[:-2]).mean(), rel=1e-3)
    assert "without signals" in table
    assert "The signals help" in result.stdout
    assert "2013/14" in result.stdout


@pytest.mark.parametrize("source", ["pageview", "signal"])
@pytest.mark.parametrize("dated", [False, True])
def test_the_stream_gives_the_same_numbers(run, tmp_path, source, dated):
    issues = [(LABELS[at], value, None) for at, value in enumerate(CURVE.tolist())]
    if dated:  # On a Monday at midnight, which is after the week's end, and revised ten days later.
        issues = [
            (LABELS[at], round(share * value, 2), format_time(ISO.start(FIRST + at) + 86_400 * days)[:10])
            for at, value in enumerate(CURVE.tolist())
            for share, days in ((0.8, 14), (1, 24))
        ]
        write(tmp_path / "official.csv", ["week", "value", "issued"], issues)
    events = [
        {"type": "official", "target": "ili", "region": "IT", "week": week, "value": value, "issued": issued}
        for week, value, issued in issues
    ]
    for at, row in enumerate(VIEWS.tolist()):
        events += [
            {"type": "signal", "week": LABELS[at], "source": "search", "name": name, "value": value}
            if source == "signal"
            else {"type": "pageview", "time": ISO.start(FIRST + at), "period": "week", "project": "it.wikipedia"}
            | {"page": name, "views": int(value)}
            for name, value in zip(NAMES[::-1], row, strict=True)
        ]
    pipeline = Pipeline(partitions=2)
    pipeline.send([*events, {"type": "tick", "time": ISO.end(FIRST + 129) + 2 * 86_400}])
    streamed = {one.week: list(one.quantiles.values()) for one in pipeline.board.nowcasts.track(Series("ili", "IT"))}
    tested = {row["week"]: [float(value) for value in list(row.values())[3:]] for row in run()[1]}
    assert len(tested) == 128
    assert tested == {week: streamed[week] for week in tested}


def test_horizons_are_written_and_scored(run):
    result, rows = run("--horizons", "--score-from", LABELS[100], "--score-until", LABELS[110])
    assert [(row["week"], row["horizon"]) for row in rows[-6:]] == [(LABELS[110 + h], str(h)) for h in range(-1, 5)]
    assert min(row["week"] for row in rows) == LABELS[100]
    assert "\n4        persistence" in result.stdout


def test_fixed_training_learns_nothing_later(run, tmp_path):
    options = "--train-from", LABELS[10], "--train-until", LABELS[70]
    _, before = run(*options)
    write(tmp_path / "official.csv", ["week", "value"], zip(LABELS, CURVE * (1 + (np.arange(130) == 80)), strict=True))
    _, after = run(*options)
    assert before[0]["week"] == LABELS[72]
    assert before[-1]["estimate"] == after[-1]["estimate"]


def test_leaving_a_season_out_trains_on_later_ones(run):
    causal, (result, held_out) = run()[1], run("--protocol", "leave-season-out")
    errors = [np.abs([float(row["estimate"]) for row in rows[:45]] - CURVE[2:47]).mean() for rows in (causal, held_out)]
    assert errors[1] < 0.8 * errors[0]
    assert "no real nowcast" in result.stdout


def test_only_and_parameters_reach_the_model(run, tmp_path):
    (tmp_path / "only.txt").write_text("page 8\nPage_7\n")
    assert "2 signals" in run("--only", tmp_path / "only.txt")[0].stdout
    assert run("--set", "pools=[2, 5]")[1] != run()[1]


def test_settings_give_the_target(run, tmp_path):
    config = tmp_path / "weekcast.toml"
    config.write_text(
        f'[[targets]]\nname = "ili"\nregion = "IT"\ndelay = 4\nexclude = [["{LABELS[0]}", "{LABELS[49]}"]]'
    )
    result, rows = run("--config", config)
    assert rows[0]["week"] == LABELS[4]
    assert f"scored from {LABELS[50]}" in result.stdout


def test_a_river_regressor_by_name_equals_the_object(run):
    _, rows = run("--model", "river.linear_model.BayesianLinearRegression", "--set", "alpha=0.5")
    result = backtest(history_of(CURVE, VIEWS), linear_model.BayesianLinearRegression(alpha=0.5))
    assert [float(row["estimate"]) for row in rows] == pytest.approx([e.estimate for e in result.nowcasts[MODEL]])


def test_a_river_pipeline_is_a_model_too():
    pipeline = preprocessing.StandardScaler() | linear_model.BayesianLinearRegression()
    assert backtest(history_of(CURVE, VIEWS), pipeline).signal_gain > 0


def test_without_signals_it_uses_the_figures_alone(run, weekcast, tmp_path):
    output = weekcast("backtest", "--official", tmp_path / "official.csv").stdout
    assert "0 signals" in output
    assert "without signals" not in output


def test_the_report_is_one_file_with_charts_and_escaped_names(run, tmp_path):
    seasons = re.findall(r"^\d{4}\S* +model", run("--report", tmp_path / "report.html")[0].stdout, re.MULTILINE)
    page = (tmp_path / "report.html").read_text()
    assert page.count("<figure") == len(seasons) + 2
    assert "&lt;b&gt;Flu" in page
    assert "<b>Flu" not in page
    assert "<script" not in page


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ([("2013-W01", 1), ("2013-W01", 2)], "line 3: two values for 2013-W01"),
        ([("2013-W52", 1), ("2013-W53", 2)], "2013 has no week 53"),
        ([("2001-W01", 1), ("2001-W02", 2)], "no week in common"),
        ([("2013-W01", 1)], "has an estimate and a figure"),
    ],
)
def test_bad_figures_are_named(run, tmp_path, rows, problem):
    write(tmp_path / "official.csv", ["week", "value"], rows)
    assert problem in run(exit_code=1)[0].stderr


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--train-until", "soon"], "--train-until: 'soon' is not a week"),
        (["--score-from", "2030-W01"], "no official figure is in the weeks to score"),
        (["--set", "penalty"], "NAME=VALUE"),
        (["--model", "magic"], "unknown model"),
        (
            ["--protocol", "leave-season-out", "--train-from", LABELS[10], "--train-until", LABELS[30]],
            "two seasons or more",
        ),
        (["--report", "/no/such/folder/report.html"], "there is no folder"),
    ],
)
def test_bad_options_are_named(run, options, problem):
    assert problem in run(*options, exit_code=1)[0].stderr


def test_a_mistyped_year_is_refused_at_once(weekcast):
    result = weekcast("backtest", "--official", "-", input="week,value\n2013-W01,1\n3013-W02,2\n", exit_code=1)
    assert "3013" in result.stderr


def test_it_will_not_write_over_its_input(run, tmp_path):
    assert "would be overwritten" in run("--report", tmp_path / "official.csv", exit_code=1)[0].stderr


def test_real_italian_data(weekcast, shared_data):
    files = (f"--{name}={shared_data}/series/wiki-italy/{name}.csv" for name in ("signals", "official"))
    lines = weekcast("backtest", *files, "--score-from", "2015-W42").stdout.splitlines()
    rmse = {line[8:23].strip(): float(line[23:].split()[1]) for line in lines if line.startswith("all")}
    assert rmse["model"] < rmse["without signals"] < rmse["persistence"] == 2.131


def test_a_publishers_file_brings_its_calendar_and_a_named_region_its_settings(weekcast, tmp_path):
    header = [
        "REGION TYPE",
        "REGION",
        "YEAR",
        "WEEK",
        "% WEIGHTED ILI",
        "%UNWEIGHTED ILI",
        "ILITOTAL",
        "TOTAL PATIENTS",
    ]
    figures = (["States", "Texas", 2014, week, "X", CURVE[week], 9, 900] for week in range(1, 54))
    command = "backtest", "--official", write(tmp_path / "ILINet.csv", header, figures), "--region", "Texas"
    assert "MMWR weeks" in weekcast(*command).stderr
    (config := tmp_path / "s.toml").write_text(
        'calendar = "mmwr"\n[[targets]]\nname = "ili"\nregion = "US-TX"\ndelay = 5'
    )
    assert weekcast(*command, "--config", config).stdout == weekcast(*command, "--config", config, "--delay", 5).stdout
