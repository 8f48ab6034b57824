import json
from math import nan

import numpy as np
import pytest

from weekcast.connectors.tables import read_names, read_official, read_rows, read_signals
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO


@pytest.mark.parametrize(
    "text",
    [
        "week,1918,region\n2020-W53,1.5,\n2021-W02,0,4\n",
        "Views\nYear;Week;1918;region;Notes\n2021;2;0;4;holiday\n2020;53;1,5;NA;\n",
        "week,name,value\n2021-W02,region,4\n2020-W53,1918,1.5\n2021-W02,1918,0\n",
    ],
)
def test_wide_and_long_tables_give_one_matrix_in_which_missing_is_not_zero(saved, text):
    signals = read_signals(saved(text), ISO)
    assert (ISO.label(signals.first_week), signals.names) == ("2020-W53", ["1918", "region"])
    np.testing.assert_array_equal(signals.values, [[1.5, nan], [nan, nan], [0, 4]])


def test_a_region_gets_its_own_signals_and_its_countrys(saved):
    path = saved("week,region,flu\n2024-W01,US,1\n2024-W01,US-CA,2\n2024-W01,US-TX,3\n")
    signals = read_signals(path, ISO, "US-CA")
    assert dict(zip(signals.names, signals.values[0], strict=True)) == {"US-CA:flu": 2, "US:flu": 1}
    with pytest.raises(WeekcastError, match="--region"):
        read_signals(path, ISO)


@pytest.mark.parametrize(
    "text, message",
    [
        ("week,a,b\n2024-W01,1,2\n2024-W01,1,3\n", "line 3: two rows for 2024-W01"),
        ("week,a,a\n2024-W01,1,2\n", "two columns are headed `a`"),
        ("week,a,b\n2024-W01,1,2\n2024-W02,1,#DIV/0!\n", "line 3: in column `b`"),
        (f"week,{','.join(map(str, range(200)))}\n1900-W01{',1' * 200}\n8999-W01{',1' * 200}\n", "over the limit"),
    ],
    ids=["week twice", "name twice", "error cell", "too large"],
)
def test_refusals(saved, text, message):
    with pytest.raises(WeekcastError, match=message):
        read_signals(saved(text), ISO)


NAMES = ["Influenza", "Washington,_D.C.", "-itis", '"Heroes"']


@pytest.mark.parametrize(
    "text",
    [
        '# chosen\nInfluenza\r\n\r\nWashington,_D.C.\n-itis\n"Heroes"\nInfluenza',
        'Page\nInfluenza\n"Washington,_D.C."\n-itis\n"""Heroes"""\n',
        csv_text(["page", "score"], [(name, 0.5) for name in NAMES]),
    ],
)
def test_lists_of_names(saved, text):
    assert read_names(saved(text)) == NAMES


def test_rows_without_a_header(saved):
    assert list(read_rows(saved("# links\na,b\tc\n\nd\te\n"))) == [(2, ["a,b", "c"]), (4, ["d", "e"])]


def test_every_real_series_loads(shared_data):
    for case in (shared_data / "series").iterdir():
        calendar = Calendar(json.loads((case / "case.json").read_text())["calendar"])
        lines = {name: len((case / f"{name}.csv").read_text().splitlines()) - 1 for name in ("signals", "official")}
        assert len(read_signals(case / "signals.csv", calendar).values) >= lines["signals"]
        assert len(read_official(case / "official.csv", calendar)) == lines["official"]
