import pytest

from weekcast.connectors.tables import parse_table
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError


@pytest.mark.parametrize(
    "text",
    ["a,b\n" + "1,2\n" * 11, "a,b\r" + "1,2\r" * 11, "a" + ",b" * 41, "a" + ",b" * 9 + "\n" + "1,2\n" * 5],
    ids=["lines", "old Mac lines", "cells", "short rows under a wide header"],
)
def test_a_table_past_the_limits_is_refused(monkeypatch, text):
    monkeypatch.setattr(limits, "TABLE_LINES", 10)
    monkeypatch.setattr(limits, "CELLS", 40)
    with pytest.raises(WeekcastError, match="over the limit of 10 lines or 40 cells"):
        parse_table(text, "table.csv", ("a",))
