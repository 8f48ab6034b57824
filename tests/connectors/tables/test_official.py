from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.connectors.tables import official_in, parse_table, read_official, read_official_series, read_weeks
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import parse_time
from weekcast.schemas.weeks import Calendar

ISO, MMWR = Calendar.ISO, Calendar.MMWR


def labelled(path, calendar=ISO, **choices):
    return [(calendar.label(week), value) for week, _, value in read_official(path, calendar, **choices)]


@pytest.mark.parametrize(
    "text",
    [
        "week,value\n2020-W53,1234.5\n2021-W01,2\n",
        "\ufeffWEEK;Value\r\n2020-w53;1.234,5\r\n\r\n;\r\n2021-w1;2",
        'Flu, weekly\n\nweek,cases,,\n202101,2,,\n202053,"1,234.5",,\nTotal,1236.5,,\nSource: the ministry\n',
        "sep=|\nYear|Week|Rate\n||per 100k\n2020|53|1 234,5\n2021|01|2 %\n2021|02|NA\n",
        "Jahr\tKW\tFälle\n2020\tKW 53\t1'234.5\n2021\tKW 1\t2\n",
        "Ano;Semana Epidemiológica;Casos\n2020;53;1.234,5\n2021;1;2\n",
        "Annee;Semaine;Région;Cas\n2020;53;Corse;1234,5\n2021;1;Corse;2\n",
        "week value\n53/2020   1234.5\n01/2021   2\n",
        "Datum;Wert\r28.12.2020;1234,5\r04.01.2021;2\r",
        "date,value\n12/28/20,1234.5\n1/4/21,2\n",
        'week ending,value\n"Jan 3, 2021",1234.5\n10 janvier 2021,2\n',
        "when,value\n2020-12-28T00:00:00+01:00,1234.5\n2021-01-04T00:00:00+01:00,2\n",
        "date,value\n44193,1234.5\n44200,2\n",
        ",week,value\n0,2020-W53,1234.5\n,week,value\n1,2021-W01,2\n2,2021-W01,2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    assert labelled(saved(text)) == [("2020-W53", 1234.5), ("2021-W01", 2)]


@pytest.mark.parametrize(
    "text, message",
    [
        ("week,value\n2021-W01,1\n\n2021-W01,2\n", "line 4: two values for 2021-W01: 2 here and 1 on line 2"),
        ("week,value\n2021-W52,1\n2021-W53,2\n", "line 3: .*2021 has no week 53"),
        ("year,week,value\n2021,52,1\n2021,53,2\n", "line 3: 2021 has no week 53"),
        ("date,value\n01/02/2024,1\n", "line 2: .*day first or month first"),
        ("date,value\n2024-01-07,1\n2024-01-14,2\n", "Sundays"),
        ("date,value\n2024-01-01,1\n2024-02-01,2\n2024-03-01,2\n", "a month or more apart"),
        ("week,value\n2023-11,1\n2023-12,2\n2024-01,2\n", "looks like a month"),
        ("date,value\n2024-01-01,1\n2024-01-02,1\n", "--days sum"),
        ("week;value\n2024-W01;1.234\n2024-W02;987\n", "may be 1234 or 1.234"),
        ("week;value\n2024-W01;1.5\n2024-W02;2,5\n", "line 3: .*'2,5' is not a number"),
        ("week,value\n2024-W01,1,5\n2024-W02,2\n", "line 2: 3 cells under 2 headings"),
        ("week,value\n2024-W01,<5\n", "line 2: in column `value`, '<5' is not a number"),
        ("week,value\n2024-W01,-1\n", "line 2: -1 is not between"),
        ("week,value,note\n2024-W01,1,a\n2024-W02,2", "line 3: the file is cut short"),
        ('week,value\n2024-W01,"1\n2024-W02,2\n', "line 2: a quote is never closed"),
        ("week,cases,deaths\n2024-W01,1,0\n", "--column: `cases`, `deaths`"),
        ("week,region,value\n2024-W01,IT,1\n2024-W01,FR,1\n", "--region: `FR`, `IT`"),
        ("week,region,value\n2024-W01,Georgia,1\n", "may be GE or US-GA"),
        ("week,value,issued\n2024-W02,1,2024-01-01\n", "line 2: issued on 2024-01-01, before 2024-W02 began"),
        ("MMWR year,MMWR week,value\n2024,2,1\n", "--calendar mmwr"),
        ("2024-W01,1\n2024-W02,2\n", "no header"),
        ("week,value\n", "no rows"),
        (" \n", "empty"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(saved, text, message):
    with pytest.raises(WeekcastError, match=message):
        read_official(saved(text), ISO)


def test_dates_a_week_apart_settle_their_own_order(saved):
    assert labelled(saved("date,value\n02/05/2024,1\n02/12/2024,2\n")) == [("2024-W06", 1), ("2024-W07", 2)]


def test_new_year_2026_in_both_calendars(saved, caplog):
    path = saved("week start,value\n2025-12-28,1\n")
    assert labelled(path, MMWR) == [("2025-W53", 1)]
    assert not caplog.text
    assert labelled(path, ISO) == [("2026-W01", 1)]
    assert "start on Sunday" in caplog.text


def test_revisions_are_ordered_by_issue(saved):
    path = saved("week,value,issued\n2024-W01,3,19.01.2024\n2024-W01,2.833,12.01.2024\n")
    assert [figure[1:] for figure in read_official(path, ISO)] == [
        (parse_time("2024-01-12"), 2.833),
        (parse_time("2024-01-19"), 3),
    ]


@pytest.mark.parametrize(
    "heading, names, codes",
    [
        ("region", ["Georgia", "TEXAS", "New York City"], {"US-GA", "US-TX", "New York City"}),
        ("location", ["06", "72", "US"], {"US-CA", "US-PR", "US"}),
        ("state", ["CA", "DE"], {"US-CA", "US-DE"}),
        ("region", ["CA", "DE", "Italy"], {"CA", "DE", "IT"}),
        ("region", ["Sao Paulo", "Bahia", "Ceará"], {"BR-SP", "BR-BA", "BR-CE"}),
        ("region", ["North", "South", "East", "1"], {"North", "South", "East", "1"}),
    ],
)
def test_regions_become_iso_codes_where_the_column_shows_whose_they_are(saved, heading, names, codes):
    path = saved(f"week,{heading},value\n" + "".join(f"2024-W01,{name},1\n" for name in names))
    assert {series.region for series in read_official_series(path, ISO)} == codes


def test_a_column_for_each_region(saved):
    assert labelled(saved("week,Ohio,Georgia\n2024-W01,1,2\n"), region="georgia") == [("2024-W01", 2)]


@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y"]),
)
def test_weekly_dates_in_any_spelling_give_their_weeks(day, spelling):
    weeks = [ISO.week_of_day(day) + later for later in range(5)]
    text = "date;value\n" + "".join(f"{ISO.first_day(week):{spelling}};1\n" for week in weeks)
    assert read_weeks(parse_table(text, "table", ["date"]), ISO).weeks.tolist() == weeks


def test_a_plan_does_not_call_the_columns_of_a_publisher_ignored():
    text = "REGION TYPE,REGION,YEAR,WEEK,% WEIGHTED ILI,%UNWEIGHTED ILI,TOTAL PATIENTS\nStates,Texas,2015,1,X,2.5,90\n"
    assert official_in(parse_table(text, "table"), Calendar.MMWR).plan.ignored == []
