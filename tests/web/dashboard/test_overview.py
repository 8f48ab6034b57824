"""The overview and the regions' pages."""

import re

import pytest

from tests.events import official, post, signal, tick
from tests.seasons import MARKUP
from tests.web.visiting import ISO, after, page_of, shown, text_of, waves
from weekcast.schemas.errors import BadValue
from weekcast.schemas.settings import Settings, Target
from weekcast.web.dashboard import overview
from weekcast.web.dashboard.visit import NotFound
from weekcast.web.server import api

LAST = 2747
LEVELS = Settings(targets=(Target("ili", threshold=4, levels=(8, 20, 40)),))


@pytest.fixture(scope="module")
def states():
    """Texas is highest and rising, Ohio is past its peak, and Utah's figures stopped long ago."""
    events = [
        *waves("US-TX", LAST, 70, size=8),
        *waves("US-OH", LAST, 70, ahead=8, size=2),
        *waves("New York City", LAST, 70, size=0.1),
        *waves("US-UT", LAST - 30, 40),
        *waves("US", LAST, 70, size=3),
        *waves("US", LAST, 20, stratum="65+"),
        *waves("US-TX", LAST, 20, target="rsv"),
        tick(ISO.end(LAST + 1) + 2 * 86_400),
    ]
    return after(events, LEVELS)


def ranked(page):
    return re.findall(r'<th scope="row" class="name"><a [^>]*>([^<]*)', page.partition('<section id="regions"')[2])


def test_a_leap_and_an_unfinished_count_are_named_where_a_reader_looks():
    events = [*waves("US-TX", LAST - 1, 30), *waves("US-OH", LAST, 30), official(ISO.label(LAST), 950, region="US-TX")]
    pipeline = after([*events, official(ISO.label(LAST + 1), 2, region="US-OH") | {"unfinished": True}])
    assert "far from the one before, for: Texas ." in shown(pipeline)
    assert f"newest official figure: 950 in {ISO.label(LAST)}" in shown(pipeline, region="US-TX")
    ohio = shown(pipeline, region="US-OH")
    assert "Check the newest" not in ohio and f"had been counted for {ISO.label(LAST + 1)}" in ohio


def test_the_overview_maps_and_ranks_every_region(states):
    page = page_of(states)
    assert [name for name in ranked(page) if name != "Utah"] == ["Texas", "Ohio", "New York City"]
    assert re.search(r'<path class="level-very-high" d="[^"]+"><title>Texas: very high', page)
    assert re.search(r'<li class="level-baseline" title="New York City', page)
    assert "“Low” is already above it" in text_of(page, "map")
    assert "65+" in text_of(page, "groups")
    assert "RSV" in text_of(page) and "weeks overdue for Utah" in text_of(page)


def test_the_trend_is_mapped_and_a_regions_page_gives_its_growth(states):
    page = page_of(states, map="trend", sort="trend")
    assert re.search(r'<path class="trend-(likely-)?rising" d="[^"]+"><title>Texas', page)
    assert ranked(page).index("Texas") < ranked(page).index("Ohio")
    assert re.search(r"\+\d+% a week \(.*Chance that it is rising", shown(states, region="Texas"))


def test_the_table_is_sorted_and_paged(states, monkeypatch):
    assert ranked(page_of(states, sort="region")) == ["New York City", "Ohio", "Texas", "Utah"]
    monkeypatch.setattr(overview, "_ROWS", 3)
    assert ranked(page_of(states, sort="region", reverse="on", page="2")) == ["New York City"]
    assert ranked(page_of(states, sort="region", page="9" * 5000)) == ["Utah"]
    with pytest.raises(BadValue, match="sort cannot be 'size': use level"):
        page_of(states, sort="size")


@pytest.mark.parametrize("name", ["Texas", "us-tx", " TEXAS"])
def test_a_region_goes_by_its_name(states, name):
    page = page_of(states, target="ILI", region=name)
    assert "<h1>ILI, Texas</h1>" in page
    assert {one.region for one in api.table_json(states.board, "nowcasts", {"region": name})} == {"US-TX"}


def test_a_name_of_two_regions_is_refused():
    pipeline = after([official("2024-W01", 3, region=region) for region in ("GE", "US-GA")])
    with pytest.raises(BadValue, match="may be GE or US-GA"):
        api.table_json(pipeline.board, "nowcasts", {"region": "Georgia"})


def test_a_regions_page_has_its_groups_and_warns_of_old_figures(states):
    assert re.search(r"Everyone .* 65\+", shown(states, section="groups", region="US"))
    assert "<h1>ILI (65+), United States</h1>" in page_of(states, region="US", stratum="65+")
    assert "The official figures stopped 31 weeks ago" in shown(states, region="Utah")
    assert "official figures stopped" not in shown(states, region="Ohio")


def test_alerts_are_listed_by_target_and_an_unknown_kind_is_refused(states):
    def signals(**query):
        return {signal for alert in api.table_json(states.board, "alerts", query) for signal in alert.signals}

    assert signals(target="ILI") == {"ili"} and signals(target="rsv") <= {"rsv"}
    with pytest.raises(BadValue, match="unknown kind 'outbreaks': use outbreak,"):
        signals(kind="outbreaks")


@pytest.mark.parametrize(
    ("events", "query", "expected"),
    [
        ([], {}, "No events yet"),
        ([post(1, "I have a fever")], {}, "no official figures yet"),
        ([official("2024-W01", 3)], {}, "Week of 1 to 7 January 2024"),
        ([official("2024-W01", 3, "2024-01-03")], {}, "The first estimate comes when"),
        ([official("2024-W01", 3)], {"region": "fr", "weeks": "x"}, "no official figures of ILI for “France”"),
    ],
)
def test_empty_states_say_what_is_missing(events, query, expected):
    assert expected in shown(after(events), **query)


def test_an_unknown_target_is_not_found(states):
    with pytest.raises(NotFound, match="no official figures of “other”"):
        page_of(states, target="other")


def test_signals_and_drivers_have_plain_names_and_markup_stays_text():
    figures = waves(MARKUP)
    signals = [signal(one["week"], 10 * one["value"], f"a:{MARKUP}") | {"source": "google-trends"} for one in figures]
    page = page_of(after(signals + figures[:-3]))
    assert f"a:{MARKUP} (Google Trends)" in text_of(page, "trust")
    assert MARKUP in text_of(page, "alerts")
    assert "<img" not in page and "signal/" not in text_of(page)


def test_a_week_without_data_is_a_dash():
    events = [signal(f"2024-W0{n}", 10 + n) for n in range(1, 5)] + [official("2024-W01", 3), tick("2024-02-14")]
    assert "flu 12.5 – –" in shown(after(events), section="signals")
