from datetime import date

import epiweeks
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.errors import BadValue
from weekcast.schemas.times import parse_time
from weekcast.schemas.weeks import Calendar


@given(st.dates(date(1901, 1, 1), date(2200, 1, 1)), st.sampled_from(Calendar))
def test_weeks_agree_with_epiweeks_and_labels_read_back(day, calendar):
    expected = epiweeks.Week.fromdate(day, "iso" if calendar is Calendar.ISO else "cdc")
    week = calendar.week_of_day(day)
    assert calendar.year_and_number(week) == expected.weektuple()
    assert calendar.first_day(week) == expected.startdate()
    assert calendar.parse(calendar.label(week)) == week
    assert calendar.week_of(calendar.start(week)) == week == calendar.week_of(calendar.end(week) - 0.001)


@pytest.mark.parametrize(
    ("time", "iso", "mmwr"),
    [
        ("2021-01-02T12:00:00Z", "2020-W53", "2020-W53"),
        ("2021-01-03", "2020-W53", "2021-W01"),
        ("2021-01-03T22:00:00-05:00", "2021-W01", "2021-W01"),
        ("2025-12-31", "2026-W01", "2025-W53"),
        ("2027-01-02", "2026-W53", "2026-W52"),
        ("2027-01-03", "2026-W53", "2027-W01"),
    ],
)
def test_new_year(time, iso, mmwr):
    assert [calendar.label(calendar.week_of(parse_time(time))) for calendar in Calendar] == [iso, mmwr]


@pytest.mark.parametrize(("calendar", "label"), [("iso", "2025-W53"), ("mmwr", "2026-W53"), ("iso", "2024-W00")])
def test_a_week_the_calendar_lacks_is_refused(calendar, label):
    with pytest.raises(BadValue, match=f"has no week .* {calendar} calendar"):
        Calendar(calendar).parse(label)
