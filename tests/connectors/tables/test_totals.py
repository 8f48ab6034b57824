"""Line lists and reporting triangles."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.connectors.tables import official_in, parse_table
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
PEOPLE = """name,date of birth,county,sex,Date Reported,Date of onset
Ann Private,1980-01-01,Dublin,F,2024-01-16,2024-01-02
Bob Private,1981-01-01,Cork,M,,2024-01-16
Cy Private,1982-01-01,Kerry,M,2024-01-17,
Di Private,1983-01-01,Cork,F,2024-01-23,2024-01-17
"""


def reading(text, **options):
    return official_in(parse_table(text, "table"), ISO, TableOptions(**options))


def issues(text, **options):
    [series] = reading(text, **options).series
    return [
        (ISO.label(week)[5:], format_time(issued)[5:10], value)
        for week, issued, value in series.figures + series.unfinished
    ]


def test_a_line_list_gives_what_was_known_at_the_end_of_each_week():
    assert issues(PEOPLE, cases=True, region="IE") == [
        *[("W01", "01-07", 0), ("W01", "01-21", 1), ("W02", "01-14", 0), ("W03", "01-21", 0), ("W03", "01-23", 2)]
    ]


def test_a_line_list_is_split_only_by_known_places_and_on_request(read):
    people = PEOPLE.replace("2024-01-23", "2024-01-28")
    by_place = read(people, cases=True, country="IE")
    assert [by_place[f"{region} 2024-W03"] for region in ("IE", "IE-CO", "IE-D")] == [2, 2, 0]
    by_sex = read(people, cases=True, region="IE", map={"stratum": "sex"})
    assert [by_sex[f"{series} 2024-W03"] for series in ("IE", "IE F", "IE M")] == [2, 1, 1]
    assert read(people, cases=True, region="IE", where={"county": "Dublin"})["IE 2024-W03"] == 0
    cases = "onset,country\n2024-01-01,Ireland\n2024-01-02,Spain\n2024-01-07,Spain\n"
    assert read(cases, cases=True, region="IE") == {"IE 2024-W01": 1}


def cases_until(last_day, weekdays=range(7), columns=("onset",)):
    days = [day for day in (date(2024, 1, number) for number in range(1, last_day + 1)) if day.weekday() in weekdays]
    return ",".join(columns) + "\n" + "".join(",".join([str(day)] * len(columns)) + "\n" for day in days)


@pytest.mark.parametrize(
    "text, made, whole, unfinished",
    [
        (cases_until(24), None, [7, 7, 7], [3]),
        (cases_until(24, columns=("onset", "reported")), None, [7, 7, 7], [3]),
        (cases_until(24), "2024-01-25", [7, 7, 7], [3]),
        (cases_until(24), "2024-01-29", [7, 7, 7, 3], []),
        (cases_until(28), None, [7, 7, 7, 7], []),
        (cases_until(26, range(5)), None, [5, 5, 5, 5], []),
        (cases_until(25, range(5)), None, [5, 5, 5], [4]),
        (cases_until(28, [6]), None, [1, 1, 1], [1]),
        ("week\n2024-W01\n2024-W02\n2024-W02\n", None, [1], [2]),
    ],
)
def test_a_week_in_which_a_line_list_stops_is_unfinished(text, made, whole, unfinished):
    made = made and datetime.fromisoformat(made).replace(tzinfo=UTC).timestamp()
    read = official_in(parse_table(text, "table"), ISO, TableOptions(cases=True), made=made)
    [series] = read.series
    assert [one.value for one in series.figures] == whole and [one.value for one in series.unfinished] == unfinished
    assert any("unfinished" in note for note in read.plan.notes) == bool(unfinished)


def test_late_reports_of_an_unfinished_week_are_unfinished_too():
    [series] = reading("date,d0,d2\n2024-01-06,1,1\n2024-01-07,1,1\n2024-01-08,1,0\n", increments=True).series
    assert [one.value for one in series.figures] == [2] and [one.value for one in series.unfinished] == [4, 1]


@pytest.mark.parametrize(
    "text, options",
    [
        (PEOPLE, {}),
        (PEOPLE.replace("2024-01-02", "Private note"), {}),
        (PEOPLE.replace("2024-01-23", "Private note"), {}),
        (PEOPLE.partition("\n")[2], {}),
        ("Cy Private,,x\nAnn Private,2024-01-02,x\nDi Private,2024-01-03,x\n", {}),
        (PEOPLE, {"where": {"name": "Eve"}}),
        (PEOPLE, {"column": "name"}),
        (PEOPLE.replace("name", "disease"), {"target": "flu"}),
    ],
)
def test_no_message_quotes_a_case(text, options):
    try:
        said = "\n".join(reading(text, cases=True, region="IE", **options).plan.lines())
    except WeekcastError as error:
        said = str(error)
    assert "table" in said and "Private" not in said and "1980" not in said


@pytest.mark.parametrize(
    "text, message",
    [
        ("admitted,left\n2024-01-01,2024-01-20\n", "--map date=COLUMN"),
        ("date,n\n2024-01-01,1\n2024-01-02,3\n2024-01-03,1\n", '--column "n"'),
    ],
)
def test_an_unclear_line_list_is_refused(text, message):
    with pytest.raises(WeekcastError, match=message):
        reading(text, cases=True)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 30)), min_size=8, max_size=40, unique_by=lambda c: c[0]))
def test_no_issue_counts_a_case_before_its_report(cases):
    start = date(2024, 1, 2)
    days = [(start + timedelta(onset), start + timedelta(onset + delay)) for onset, delay in cases]
    [series] = reading("onset,report\n" + "".join(f"{a},{b}\n" for a, b in days), cases=True).series
    every = series.figures + series.unfinished
    for week, issued, value in every:
        assert value == sum(ISO.week_of_day(a) == week and str(b) <= format_time(issued)[:10] for a, b in days)
    counts = Counter(ISO.week_of_day(onset) for onset, _ in days)
    assert {week: value for week, _, value in every} == {
        week: counts[week] for week in range(min(counts), max(counts) + 1)
    }


@pytest.mark.parametrize(
    "text",
    [
        "year,week,date,value_0w,value_1w,value_>1w\n2024,1,2024-01-07,5,NA,-1\n2024,2,2024-01-14,4,2,0\n",
        "onset_week,0,1,2+\n2024-01-01,5,0,-1\n2024-01-08,4,2,\n",
        "week,delay,n\n2024-W01,2,-1\n2024-W01,0,5\n2024-W02,0,4\n2024-W02,1,2\n",
        "reference_date,report_date,n\n2024-01-01,2024-01-07,5\n2024-01-01,2024-01-21,-1\n"
        "2024-01-08,2024-01-14,4\n2024-01-08,2024-01-21,2\n",
        "week,2024-01-07,2024-01-14,2024-01-21\n2024-W01,5,0,-1\n2024-W02,,4,2\n",
        "date,d0,d7,d14\n2024-01-05,1,0,0\n2024-01-06,1,0,0\n2024-01-07,3,0,-1\n2024-01-14,4,2,0\n",
    ],
)
def test_a_triangle_in_any_layout_gives_running_totals(text):
    assert issues(text, increments=True) == [
        *[("W01", "01-07", 5), ("W01", "01-21", 4), ("W02", "01-14", 4), ("W02", "01-21", 6)]
    ]


def test_a_triangle_with_a_split_that_nobody_named_is_not_added_up():
    with pytest.raises(WeekcastError, match="differ in `ward`"):
        reading("week,ward,d0,d1\n2024-W01,all,5,1\n2024-W01,ICU,5,1\n", increments=True)
