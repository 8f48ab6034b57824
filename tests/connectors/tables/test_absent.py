"""Tables that leave out their zeros."""

import numpy as np
import pytest

from weekcast.connectors.tables import official_in, parse_table
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

AGES = ("0-14", "15-59", "60+")
CASES = np.random.default_rng(1).poisson(0.8, (2, 3, 40))
CASES[0, 0] += 1  # So that the file has every week.


def table(cases=CASES, without=lambda region, age, week: False):
    rows = ["week,region,age,cases,rate"]
    for region, by_age in zip(("DE-BY", "DE-SL"), cases, strict=True):
        for age, counts in zip(("total", *AGES), (by_age.sum(axis=0), *by_age), strict=True):
            weeks = [week for week in np.flatnonzero(counts) if not without(region, age, week)]
            rows += [f"2024-W{week + 1:02},{region},{age},{counts[week]},{counts[week] / 4}" for week in weeks]
    return "\n".join(rows) + "\n"


def read(text, **options):
    reading = official_in(parse_table(text, "table"), Calendar.ISO, TableOptions(target="flu", **options))
    found = {(one.region, one.stratum): [figure.value for figure in one.figures] for one in reading.series}
    return found, " ".join(reading.plan.notes)


@pytest.mark.parametrize(("column", "scale"), [("cases", 1), ("rate", 0.25)])
@pytest.mark.parametrize("region", [None, "DE-SL"])
def test_strata_that_add_up_prove_the_zeros(column, scale, region):
    found, notes = read(table(), column=column, region=region)
    assert [found["DE-SL", age] for age in AGES] == (CASES[1] * scale).tolist()
    assert found["DE-SL", None] == (CASES[1].sum(axis=0) * scale).tolist()
    assert "the strata of `cases` add up" in notes


def test_the_user_can_keep_them_missing():
    found, notes = read(table(), column="cases", absent="missing")
    assert 0 not in found["DE-SL", "60+"] and not notes


def test_rows_that_are_withheld_stay_missing():
    found, notes = read(table(without=lambda region, age, week: age == "60+" and week < 20), column="cases")
    assert not any(0 in figures for figures in found.values())
    assert "give --absent zero" in notes


def test_a_region_that_misses_a_report_amid_many_cases_has_no_figure():
    cases = CASES.copy()
    cases[1, :, 10:20] = 50
    found, _ = read(table(cases, lambda region, age, week: (region, week) == ("DE-SL", 15)), column="cases")
    assert found["DE-SL", "60+"] == np.delete(cases[1, 2], 15).tolist()


def test_weeks_that_the_whole_file_lacks_stay_missing():
    found, _ = read(table(without=lambda region, age, week: 20 <= week < 30), column="cases")
    assert {len(figures) for figures in found.values()} == {30}


def test_the_user_can_say_that_they_are_zero():
    text = "week,value\n2024-W01,3\n2024-W03,NA\n2024-W04,\n2024-W06,2\n"
    assert read(text)[0] == {(None, None): [3, 2]}
    assert read(text, absent="zero") == ({(None, None): [3, 0, 0, 2]}, "weeks with no row, read as zero: 2")
