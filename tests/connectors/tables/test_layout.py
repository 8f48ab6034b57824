import pytest

from weekcast.connectors.tables import parse_table, read_names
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
    with pytest.raises(WeekcastError, match=r"over the limit of (10 lines|40 cells)"):
        parse_table(text, "table.csv", ("a",))


def test_a_list_of_names_has_the_same_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "TABLE_LINES", 10)
    (path := tmp_path / "pages.txt").write_text("Mal\xa0di gola\n" * 10)
    assert read_names(path) == ["Mal di gola"]
    path.write_text("Febbre\n" * 11)
    with pytest.raises(WeekcastError, match="over the limit of 10 lines"):
        read_names(path)
