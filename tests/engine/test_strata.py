"""Age groups, from events to nowcasts, alerts, tables and stored state."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.events import official, signal
from tests.pipeline import Pipeline
from weekcast.engine.queries.tables import LISTINGS, Selection
from weekcast.schemas.series import Series
from weekcast.schemas.settings import parse_settings
from weekcast.schemas.strata import normal_stratum, split_stratum, with_stratum
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
FIRST = ISO.parse("2024-W01")
SIZES = {"Tous âges": 1000, "15-64": 600, "5-14": 100}


def figures(weeks=40, high=()):
    """The strata in `high` have ten times their usual figure from the week given there on."""
    high = dict(high)
    return [
        official(
            ISO.label(FIRST + n), (size + n % 5) * (10 if n >= high.get(label, weeks) else 1), ISO.end(FIRST + n) + 60
        )
        | {"stratum": label}
        for n in range(weeks)
        for label, size in SIZES.items()
    ]


def table(pipeline, name, **selection):
    listing = LISTINGS[name](pipeline.board, Selection(**selection))
    return [dict(zip(listing.columns, row, strict=True)) for row in listing.rows]


def test_each_stratum_is_a_series_and_the_whole_population_keeps_its_ids():
    pipeline = Pipeline(partitions=2)
    pipeline.send(figures(20))
    pipeline.restart()

    assert pipeline.board.figures.series() == [Series("ili", "IT", name) for name in ("", "5-14", "15-64")]
    newest = {one.stratum: one for one in pipeline.board.nowcasts.current() if one.horizon == 0}
    assert newest[None].id.startswith("ili/IT/2024-W20/0/")
    assert newest["5-14"].id.startswith("ili/IT/5-14/2024-W20/0/")
    assert [newest[name].estimate for name in (None, "15-64", "5-14")] == pytest.approx([1004, 604, 104], rel=0.1)
    assert {row["stratum"] for row in table(pipeline, "track", stratum="5-14")} == {"5-14"}
    assert {row["value"] // 100 for row in table(pipeline, "official", stratum="all")} == {10}
    assert not pipeline.send(figures(20))


def test_a_deployment_without_strata_has_no_column_for_them():
    pipeline = Pipeline()
    pipeline.send([*(one for one in figures(5) if one["stratum"] == "Tous âges"), signal("2024-W01", 3)])
    assert not any("stratum" in table(pipeline, name)[0] for name in ("nowcasts", "track", "official", "counts"))


@pytest.mark.parametrize(
    ("high", "ids"),
    [
        ({"5-14": 39}, ["outbreak/IT/5-14/ili/2024-W40"]),
        (dict.fromkeys(SIZES, 39), ["outbreak/IT/ili/2024-W40"]),
        ({"Tous âges": 38, "5-14": 39}, ["outbreak/IT/ili/2024-W39"]),
        ({"5-14": 38, "Tous âges": 39}, ["outbreak/IT/5-14/ili/2024-W39", "outbreak/IT/ili/2024-W40"]),
    ],
)
def test_a_wave_in_several_strata_is_one_outbreak(high, ids):
    pipeline = Pipeline()
    pipeline.send(figures(high=high))
    assert [alert.id for alert in pipeline.alerts] == ids


def test_a_stratums_alert_names_it_and_is_withdrawn_by_its_correction():
    pipeline = Pipeline()
    pipeline.send(figures(high={"5-14": 39}))
    pipeline.send(figures())
    raised, withdrawn = pipeline.alerts
    assert (raised.stratum, raised.signals, withdrawn.supersedes) == ("5-14", ["ili"], raised.id)
    assert "ili (5-14) in Italy (IT)" in raised.message
    assert "ili (5-14) in Italy (IT)" in withdrawn.message


def test_a_stratum_gets_its_own_signals_and_they_are_not_added_to_the_whole():
    pipeline = Pipeline()
    signals = [signal("2024-W01", size, "calls", stratum=label) for label, size in SIZES.items()]
    pipeline.send([*figures(3), *signals])

    def names(stratum):
        history = pipeline.board.inputs.history(pipeline.settings.target("ili", "IT", stratum), FIRST + 2)
        return [column.name for column in history.columns]

    assert names("5-14") == ["calls", "calls (5-14)"]
    assert names("") == ["calls", "calls (15-64)", "calls (5-14)"]
    counts = {(row["signal"], row["stratum"]): row["count"] for row in table(pipeline, "counts")}
    assert counts == {("all", ""): 1000, ("calls", ""): 1000, ("calls", "15-64"): 600, ("calls", "5-14"): 100}


def test_a_stratum_inherits_all_but_thresholds():
    text = """targets = [
        {name = "ili", unit = "cases", threshold = 900},
        {name = "ili", region = "IT", delay = 1},
        {name = "ili", stratum = "5-14", threshold = 90},
        {name = "ili", region = "FR", stratum = "5-14", delay = 3},
    ]"""
    settings = parse_settings(text, Path("weekcast.toml"))
    found = [settings.target("ili", *key) for key in (("IT", ""), ("IT", "5-14"), ("IT", "65+"), ("FR", "5-14"))]
    assert [(one.threshold, one.delay) for one in found] == [(900, 1), (90, 1), (None, 1), (90, 3)]
    assert {one.unit for one in found} == {"cases"}


@given(st.text(max_size=20))
def test_a_label_is_normalised_once_and_survives_in_a_signals_key(label):
    stratum = normal_stratum(label)
    assert normal_stratum(stratum) == stratum
    assert split_stratum(with_stratum("calls", stratum)) == ("calls", stratum or "")
