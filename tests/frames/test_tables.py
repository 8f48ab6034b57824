"""`weekcast.nowcast`, `backtest`, `outbreaks`, `export` and `score` against their commands."""

import asyncio
import io
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from river import linear_model

import weekcast as wc
from tests import hubs
from tests.events import official
from weekcast.frames.arguments import TableFlags
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
ROWS = hubs.simulated(ISO, {"IT": 300}, "2024-W10", "2023-W01")
OFFICIAL = pd.DataFrame([(ISO.label(week), value) for _, week, value in ROWS[:-2]], columns=["week", "value"])
SIGNALS = pd.DataFrame([(ISO.label(w), 3 * v + w % 5, w % 7) for _, w, v in ROWS], columns=["week", "fever", "noise"])
SIGNALS.loc[5, "noise"] = None
KINDS = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.Table}


def as_kind(frame, kind):
    return {"pandas": pd.DataFrame, "polars": pl.from_pandas, "pyarrow": pa.table}[kind](frame)


def assert_same(frame, text):
    """As CSV, where an empty text and a missing one are alike."""
    ours = (frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()).to_csv(index=False)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(ours)), pd.read_csv(io.StringIO(text)), check_dtype=False)


@pytest.fixture
def files(tmp_path):
    OFFICIAL.to_csv(tmp_path / "official.csv", index=False)
    SIGNALS.to_csv(tmp_path / "signals.csv", index=False)
    return tmp_path / "official.csv", tmp_path / "signals.csv"


@pytest.fixture(scope="module")
def plain():
    return wc.nowcast(OFFICIAL)


def test_nowcast_is_the_export_of_a_deployment_that_imported_the_tables(weekcast, files, tmp_path):
    events = weekcast("import", files[0], "--target", "flu", "--region", "IT").stdout
    events += weekcast("import", files[1], "--source", "table").stdout
    weekcast("run", "-", "--final", "-o", tmp_path / "state", input=events)
    expected = weekcast("export", "--state", tmp_path / "state").stdout
    for kind, frame_type in KINDS.items():
        found = wc.nowcast(as_kind(OFFICIAL, kind), as_kind(SIGNALS, kind), target="flu", region="IT")
        assert type(found) is frame_type
        assert_same(found, expected)
    assert_same(wc.nowcast(str(files[0]), files[1], delay=2, calendar="iso", target="flu", region="IT"), expected)
    then = weekcast("export", "--state", tmp_path / "state", "--as-of", "2024-01-10").stdout
    assert_same(wc.nowcast(OFFICIAL, SIGNALS, target="flu", region="IT", as_of=date(2024, 1, 10)), then)


def test_backtest_gives_the_commands_table_and_ends_with_the_nowcast(weekcast, files, tmp_path):
    flags = ("--delay", 1, "--horizons", "--score-from", "2023-W45", "-o", tmp_path / "out.csv")
    printed = weekcast("backtest", "--official", files[0], "--signals", files[1], *flags).stdout
    for kind in ("polars", "pandas"):
        result = wc.backtest(
            *(as_kind(f, kind) for f in (OFFICIAL, SIGNALS)), delay=1, horizons=True, score_from="2023-W45"
        )
        assert type(result.estimates) is type(result.scores) is KINDS[kind]
        assert_same(result.estimates, (tmp_path / "out.csv").read_text())
    assert repr(result).splitlines()[0] in printed and "<svg" in result._repr_html_()
    assert set(result.scores.estimates) == {"model", "without signals", "persistence"}
    newest = wc.nowcast(OFFICIAL, SIGNALS, delay=1).query("horizon >= 0")
    assert newest.estimate.tolist() == result.estimates.estimate.tolist()[-5:]


def test_without_signals_horizon_0_is_the_week_in_which_the_newest_figure_is_out(plain):
    last = wc.backtest(OFFICIAL).estimates.iloc[-1]
    assert plain.query("horizon == 0")[["week", "estimate"]].values.tolist() == [["2024-W10", last.estimate]]
    assert (plain.complete.dtype, plain.last_day.dtype.kind) == (bool, "M")


def test_many_series_and_a_river_model():
    table = pd.concat([OFFICIAL.assign(country=name, age=age) for name in ("Italy", "Spain") for age in ("all", "0-4")])
    result = wc.backtest(table, score_from="2024-W05")
    assert list(result.estimates.columns[:3]) == ["region", "stratum", "week"]
    assert result._repr_html_().count("<figure") == 4
    assert set(wc.nowcast(table, where={"age": "0-4"}, region="Spain").stratum) == {"0-4"}
    own, default = (wc.backtest(OFFICIAL, SIGNALS, model=m).estimates for m in (linear_model.LinearRegression(), None))
    assert own.estimate.tolist() != default.estimate.tolist()


MONDAYS = pd.to_datetime([ISO.first_day(week) for _, week, _ in ROWS[:-2]])
EMPTY_ROW = pd.DataFrame({"week": ["2022-W52"], "value": [None]})


@pytest.mark.parametrize(
    ("frame", "flags"),
    [
        (OFFICIAL.set_index("week"), {}),
        (OFFICIAL.set_index("week").value.rename_axis(None), {}),
        (OFFICIAL.sample(frac=1, random_state=0), {}),
        (pd.Series(OFFICIAL.value.to_numpy(), MONDAYS), {}),
        (pd.Series(OFFICIAL.value.to_numpy(), MONDAYS.to_period("W")), {}),
        (pd.DataFrame({"date": MONDAYS.tz_localize("Europe/Rome"), "cases": OFFICIAL.value}), {}),
        (pd.concat([EMPTY_ROW, OFFICIAL]).astype({"week": "category", "value": "Int64"}), {}),
        (pd.concat([EMPTY_ROW, OFFICIAL]).convert_dtypes(dtype_backend="pyarrow"), {}),
        (OFFICIAL.rename(columns={"week": "a", "value": 7}).assign(b=1), {"map": {"week": "a"}, "column": "7"}),
        (pl.LazyFrame({"date": list(MONDAYS.date), "value": OFFICIAL.value}).cast({"value": pl.Float32}), {}),
    ],
)
def test_frames_as_people_hold_them(plain, frame, flags):
    assert list(wc.nowcast(frame, **flags)["estimate"]) == plain.estimate.tolist()


def test_errors_are_the_commands(weekcast, files, tmp_path):
    bad = OFFICIAL.astype({"value": object})
    bad.loc[3, "value"] = "12 or so"
    bad.to_csv(files[0], index=False)
    said = weekcast("backtest", "--official", files[0], exit_code=1).stderr.removeprefix("Error: ").strip()
    for function in (wc.nowcast, wc.backtest, wc.outbreaks):
        for source, message in ((files[0], said), (bad, said.replace(f"{files[0]}, line 5", "official, row 4"))):
            with pytest.raises(wc.WeekcastError, match=re.escape(message)):
                function(source)


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("absent.csv", {}, "absent.csv: No such file"),
        ([1, 2], {}, "expected a pandas or Polars DataFrame, or a path, and got list"),
        (OFFICIAL.iloc[:0], {}, "official: "),
        (OFFICIAL[["week", "value", "value"]], {}, "'value' 2 times"),
        (OFFICIAL, {"delay": -1}, "delay: Expected `int` >= 0"),
        (OFFICIAL, {"calendar": "lunar"}, "not one of 'iso', 'mmwr'"),
        (OFFICIAL, {"map": {"colour": "week"}}, "no role `colour`"),
        (OFFICIAL, {"library": "spark"}, "not an installed one"),
    ],
)
def test_mistakes_are_named(source, flags, cause):
    for function in (wc.nowcast, wc.backtest):
        with pytest.raises(wc.WeekcastError, match=cause):
            function(source, **flags)


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_a_result_draws_its_chart_and_is_otherwise_a_plain_frame(kind, tmp_path):
    found = wc.nowcast(as_kind(OFFICIAL, kind), target="<b>flu")
    html = found._repr_html_()
    assert "<svg" in html and "Track record over" in html and "<table" in html and "<b>" not in html
    assert "<svg" not in found.head()._repr_html_()
    assert pickle.loads(pickle.dumps(found)).equals(found)
    wc.chart(found).save(tmp_path / "chart.html")
    assert "<svg" in (tmp_path / "chart.html").read_text()
    with pytest.raises(wc.WeekcastError, match="has no chart"):
        wc.chart(found.head())


def test_outbreaks_are_a_deployments(weekcast, tmp_path):
    table = OFFICIAL.assign(
        value=[60 if at == 50 else 9 + at % 3 for at in OFFICIAL.index], region="DE", target="typhoid"
    )
    table.to_csv(tmp_path / "cases.csv", index=False)
    weekcast("run", "-", "--final", "-o", tmp_path / "state", input=weekcast("import", tmp_path / "cases.csv").stdout)
    found = wc.outbreaks(table)
    assert found.week.tolist() == ["2023-W51"] and "Start of an outbreak" in found._repr_html_()
    assert_same(found, weekcast("export", "alerts", "--state", tmp_path / "state").stdout)
    as_signals = wc.outbreaks(signals=table[["week", "value"]], method="ears-c1")
    assert as_signals.week.tolist() == ["2023-W51"] and "<circle" in as_signals._repr_html_()
    assert wc.outbreaks(table.iloc[:40]).empty


@pytest.mark.parametrize("table", ["nowcasts", "track", "alerts", "counts", "official"])
def test_export_reads_a_deployment_inside_an_event_loop(weekcast, season_folder, table):
    config = season_folder / "weekcast.toml"

    async def cell():
        return wc.export(table, state=season_folder, config=config, region="GB", library="polars")

    found = asyncio.run(cell())
    expected = weekcast("export", table, "--state", season_folder, "--config", config, "--region", "GB").stdout
    assert ("<svg" in found._repr_html_()) == (table in ("nowcasts", "track", "counts"))
    if table == "official":
        found = found.with_columns(pl.col("issued").dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    assert_same(found, expected)


@pytest.mark.kafka
def test_export_reads_kafka_inside_an_event_loop(cluster):
    worker = cluster.worker()
    cluster.send([official("2024-W03", 7)])

    async def cell():
        with suppress(wc.WeekcastError):  # Until the worker has stored the figure.
            return wc.export("official", config=cluster.config).value.tolist()

    worker.wait_until(lambda: asyncio.run(cell()) == [7])


def test_settings_name_the_series_and_give_the_delay_unless_an_argument_does(tmp_path):
    (config := tmp_path / "weekcast.toml").write_text(
        '[[targets]]\nname = "ili"\nregion = "it"\ndelay = 1\nunit = "cases"'
    )
    for delay, week in ((None, "2024-W09"), (3, "2024-W11")):
        now = wc.nowcast(OFFICIAL, config=config, delay=delay).query("horizon == 0")
        assert now[["target", "region", "week", "unit"]].values.tolist() == [["ili", "IT", week, "cases"]]


def test_every_flag_for_a_table_is_an_argument():
    assert set(TableFlags.__annotations__) == set(TableOptions.__struct_fields__) - {"source"}


def test_score_gives_the_commands_tables(weekcast, tmp_path):
    (tmp_path / "final.csv").write_text("date,location,value\n2025-01-11,US,10\n2025-01-18,US,30\n")
    frames = {}
    for name, size in (("a-one", 1), ("b-two", 2)):
        text = hubs.forecasts_text({("2025-01-11", "US", h): range(0, 23 * size, size) for h in (0, 1)})
        (tmp_path / f"2025-01-11-{name}.csv").write_text(text)
        frames[name] = pl.read_csv(io.StringIO(text), try_parse_dates=True)
    paths, outputs = sorted(tmp_path.glob("2025*")), ("-o", tmp_path / "out", "--each", tmp_path / "each")
    weekcast("score", *paths, "--official", tmp_path / "final.csv", *outputs)
    for forecasts in (frames, paths, pl.concat(one.with_columns(model_id=pl.lit(n)) for n, one in frames.items())):
        scores = wc.score(forecasts, tmp_path / "final.csv")
        assert_same(scores.ranking, (tmp_path / "out").read_text())
        assert_same(scores.each, (tmp_path / "each").read_text())
    assert type(scores.each) is pl.DataFrame and "<svg" in scores._repr_html_()


def test_the_guides_code_runs_inside_an_event_loop(files, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/python.md").read_text()
    code = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    *statements, last = code.splitlines()
    monkeypatch.chdir(files[0].parent)

    async def cell():
        exec("\n".join(statements), names := {})
        return eval(last, names)

    shown = asyncio.run(cell())._repr_html_()
    assert len(statements) < 9 and "<svg" in shown and "Track record over" in shown


def test_importing_loads_nothing_and_neither_library_is_needed(files):
    code = f"""
import sys, weekcast
assert not any(name.startswith(("weekcast.", "numpy", "narwhals")) for name in sys.modules)
assert "nowcast" in dir(weekcast)
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("pandas", "polars") else find(name, *rest)
print(type(weekcast.nowcast({str(files[0])!r})).__module__)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "pyarrow.lib\n"
