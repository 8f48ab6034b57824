"""Exact forecasts, counts and alerts on seeded, simulated data: a change that should alter no number alters none.

After changing the numbers on purpose, run this file with RENEW_SNAPSHOTS=1, and read the difference in git.
"""

import csv
import io
import os
from pathlib import Path

import pytest

from tests.events import official, post, signal
from tests.histories import FIRST, ISO, epidemics, filling_up, views
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.events import Pageview
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import format_time
from weekcast.streams.embedded.session import run_events
from weekcast.studies.simulation import simulate

SNAPSHOTS = Path(__file__).with_name("snapshots")
KEPT_QUANTILES = ("q0.05", "q0.5", "q0.95")


def eventful_seasons():
    """Two regions, with a collapse of the pageviews, an outbreak in posts, a signal and a mistyped figure."""
    weeks, first = list(simulate(weeks=130, posts_per_week=30, regions=("GB", "US-CA"))), ISO.week(2021, 32)
    for view in (event for event in weeks[100] if isinstance(event, Pageview)):
        view.views //= 50
    endings = ("since Monday", "and cannot work", "and so has my son", "after the trip", "all week", "again")
    weeks[110] += [
        post(f"o{i}", f"I have had diarrhoea {endings[i % 6]}, day {i}", ISO.start(first + 110) + i, region="GB")
        for i in range(30)
    ]
    for number, rate in enumerate(epidemics(130).round(1).tolist()):
        week, issued = ISO.label(first + number), ISO.end(first + number) + 3600
        weeks[number].append(signal(week, rate))
        weeks[min(number + 1, 129)].append(official(week, 200 if number == 120 else 20 + number % 5, issued))
    return weeks


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("snapshot")
    run_events(Settings(), path, eventful_seasons())
    return path


def cell(text):
    try:
        return pytest.approx(float(text), rel=1e-4)  # The last digits depend on the processor.
    except ValueError:
        return text


def check(name, table, keep=lambda row: True):
    rows = list(filter(keep, csv.DictReader(io.StringIO(table))))
    header = [key for key in rows[0] if key in KEPT_QUANTILES or not key.startswith(("q0.", "evidence"))]
    path = SNAPSHOTS / f"{name}.csv"
    if os.environ.get("RENEW_SNAPSHOTS"):
        path.write_text(csv_text(header, ([row[key] for key in header] for row in rows)))
    stored = [{key: cell(text) for key, text in row.items()} for row in csv.DictReader(io.StringIO(path.read_text()))]
    assert [{key: getattr(cell(row[key]), "expected", row[key]) for key in stored[0]} for row in rows] == stored


def test_nowcasts(folder, weekcast):
    check("nowcasts", weekcast("export", "nowcasts", "--state", folder).stdout)
    check("track", weekcast("export", "track", "--state", folder).stdout, lambda row: row["week"].endswith("0"))
    check("as-of", weekcast("export", "nowcasts", "--state", folder, "--as-of", "2023-07-20").stdout)


def test_counts(folder, weekcast):
    table = weekcast("export", "counts", "--state", folder).stdout
    check("counts", table, lambda row: row["week"] in ("2022-W03", "2023-W37"))


def test_alerts(folder, weekcast):
    check("alerts", weekcast("export", "alerts", "--state", folder).stdout)


@pytest.mark.parametrize("model", ["default", "lasso", "river.linear_model.LinearRegression"])
def test_backtest_of_figures_that_fill_up(model, tmp_path, weekcast):
    curve = epidemics(140)
    figures = filling_up(curve).figures
    rows = zip(map(ISO.label, figures.week.tolist()), map(format_time, figures.issued - 60), figures.value, strict=True)
    (tmp_path / "official.csv").write_text(csv_text(["week", "issued", "value"], rows))
    rows = ([ISO.label(FIRST + at), *row] for at, row in enumerate(views(curve, 5).tolist()))
    (tmp_path / "signals.csv").write_text(csv_text(["week", *"abcde"], rows))

    files = (f"--{name}={tmp_path / name}.csv" for name in ("official", "signals", "out"))
    weekcast("backtest", *files, "--model", model, "--horizons", "--score-from", ISO.label(FIRST + 137))
    check(f"backtest-{model.partition('.')[0]}", (tmp_path / "out.csv").read_text())
