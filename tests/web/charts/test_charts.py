import math
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.weeks import Calendar
from weekcast.web.charts import chart
from weekcast.web.charts.axes import number_axis, week_axis
from weekcast.web.charts.layers import Band, Level, Line, Points, Threshold
from weekcast.web.pages import render


def parse(layers, **options):
    return ElementTree.fromstring(chart("Title", layers, y_label="Cases", **options))


def strokes(figure):
    return figure.find("svg/path[@stroke-width='2']").get("d").count("M")


@pytest.mark.parametrize("missing", [None, math.nan, math.inf])
def test_a_missing_value_is_a_gap(missing):
    assert strokes(parse([Line("", range(5), [1, 2, missing, 4, 5])])) == 2


def test_a_skipped_week_is_a_gap_and_a_lone_value_is_a_dot():
    figure = parse([Line("", [2804, 2800, 2801], [1, 2, 3])], calendar=Calendar.ISO)
    assert strokes(figure) == 2
    assert len(figure.findall("svg/circle")) == 1


def test_text_stays_text():
    text = '"><script>{0}&'
    layers = [Line(text, [1, 2], [1, 2]), Points(text, [1], [1], notes=[text]), Threshold(text, 1)]
    figure = ElementTree.fromstring(chart(text, layers, y_label=text, x_label=text, description=text))
    assert figure.find(".//script") is None
    assert figure.find("svg").get("aria-label") == figure.find("svg/title").text == text
    assert "<script>" not in render("base.html", title=text)


def test_the_legend_lists_only_what_is_drawn():
    layers = [Band("Interval", [1, 2], [1, 1], [3, 4]), Level("High", 3), Level("Very high", 90), Line("Gone", [], [])]
    assert ["".join(item.itertext()) for item in parse(layers).iter("li")] == ["Interval", "High"]


def test_labelled_points_that_lie_together_have_labels_apart():
    names = ["Peru", "Chile", "Cuba", "Spain"]
    figure = parse([Points("", [1, 1.01, 1.02, 9], [5, 5, 5.01, 9], notes=names, labelled=True)])
    labels = figure.findall("svg/text[@class='label']")
    assert [label.text for label in labels] == names
    for one, other in combinations([(float(label.get("x")), float(label.get("y"))) for label in labels], 2):
        assert abs(one[0] - other[0]) > 28 or abs(one[1] - other[1]) >= 10


def test_a_very_wide_interval_does_not_flatten_the_line():
    figure = parse([Line("", [1, 2], [10, 20]), Band("", [1, 2], [5, 5], [15, 9_000])])
    assert "40" in [text.text for text in figure.iter("text")]
    assert "-" not in figure.find("svg/path[@fill-opacity]").get("d")


def test_no_data_is_said():
    assert parse([Line("", [1], [None]), Threshold("", 3)]).find("p").text == "No data."


@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=4), st.integers(3, 8))
def test_ticks_cover_the_values_and_differ(values, most):
    axis = number_axis(values, most)
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= most
    assert all(-1e-6 <= axis.fraction(value) <= 1 + 1e-6 for value in values)


@given(st.integers(2000, 3000), st.integers(0, 1500), st.sampled_from(Calendar))
def test_week_ticks_are_few_and_in_range(first, length, calendar):
    ticks = week_axis([first, first + length], calendar, 5).ticks
    assert 1 <= len(ticks) <= 6
    assert all(first - 0.5 <= week <= first + length + 0.5 for week in ticks)
