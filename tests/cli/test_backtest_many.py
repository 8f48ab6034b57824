import csv

import pytest

from tests.events import official, tick
from tests.histories import FIRST, ISO, regional_counts
from tests.pipeline import Pipeline
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.series import Series

WEEKS = 24
SERIES = [("ili", "FR", ""), ("ili", "IT", ""), ("ili", "IT", "0-4"), ("visits", "IT", "")]
ROWS = [
    (*series, ISO.label(FIRST + at), count, str(ISO.last_day(FIRST + at)))
    for series, counts in zip(SERIES, regional_counts(4, WEEKS).tolist(), strict=True)
    for at, count in enumerate(counts[: WEEKS - 6 * (series[1] == "FR")])
]


@pytest.fixture
def run(weekcast, tmp_path):
    (tmp_path / "official.csv").write_text(csv_text(["target", "region", "stratum", "week", "value", "issued"], ROWS))

    def run(*options, exit_code=0):
        files = (f"--{name}={tmp_path / name}.csv" for name in ("official", "out"))
        result = weekcast("backtest", *files, *options, exit_code=exit_code)
        return result, None if exit_code else list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))

    return run


def test_a_targets_series_run_together_to_the_last_issue_as_in_the_stream(run):
    result, (header, *rows) = run("--target", "ili", "--horizons", "--delay", 0, "--score-from", ISO.label(FIRST + 12))
    assert header[:5] == ["region", "stratum", "week", "horizon", "estimate"]
    assert "3 series, beside visits" in result.stdout
    pipeline, last = Pipeline(), FIRST + WEEKS - 1
    events = [
        official(week, value, issued, region) | {"target": target, "stratum": stratum or None}
        for target, region, stratum, week, value, issued in ROWS
    ]
    pipeline.send([*events, tick(ISO.end(last) + 3 * 86_400)])
    for series in SERIES[:3]:
        own = [row for row in rows if tuple(row[:2]) == series[1:] and ISO.parse(row[2]) - int(row[3]) == last]
        streamed = pipeline.board.nowcasts.current(Series(*series))
        assert len(own) >= 5
        assert [list(map(float, row[5:])) for row in own] == [list(one.quantiles.values()) for one in streamed]


def test_each_region_gets_its_own_signals_or_none(run, tmp_path):
    signals = [(week, region, value + 3) for _, region, _, week, value, _ in ROWS[-WEEKS:]]
    (tmp_path / "signals.csv").write_text(csv_text(["week", "region", "searches"], signals))
    (tmp_path / "official.csv").write_text(
        csv_text(["target", "region", "stratum", "week", "value"], (row[:5] for row in ROWS))
    )
    assert "of 2 series" in run("--target", "ili", "--signals", tmp_path / "signals.csv")[0].stdout


def test_a_region_and_a_stratum_choose_one_series(run):
    assert run("--target", "ili", "--region", "IT", "--where", "stratum=0-4")[1][0][0] == "week"


def test_several_targets_need_a_choice(run):
    assert "choose with --target: ili, visits" in run(exit_code=1)[0].stderr
