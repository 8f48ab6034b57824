import csv
import io
from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.csv_text import csv_text, unguarded


def cells(*row):
    return list(csv.reader(io.StringIO(csv_text(["h"] * len(row), [row]), newline="")))[1]


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_formula_becomes_text(text):
    assert cells(text) == [f"'{text}"]


def test_numbers_are_left_alone_and_missing_is_empty():
    assert cells(-1.5, -2, "-0.25", "1e-05", None, nan) == ["-1.5", "-2", "-0.25", "1e-05", "", ""]


@given(st.lists(st.text("='-+@ a1,\"\r\n\t"), min_size=2, max_size=4))
def test_any_text_reads_back(row):
    assert [unguarded(cell) for cell in cells(*row)] == row
