from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.connectors.tables import OtherCalendar, official_in, parse_table
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

TABNET = " DENGUE - Sinan\nPeríodo:{}\n{}\n Fonte: Ministério da Saúde\n Notas:\n"
BOTH = """ISO_YEAR,ISO_WEEK,ISO_WEEKSTARTDATE,MMWR_YEAR,MMWR_WEEK,MMWR_WEEKSTARTDATE,n
2015,2,2015-01-05,2015,1,2015-01-04,1
"""


@pytest.mark.parametrize(
    "text, calendar, weeks",
    [
        ("date,year,week,n\n2024-12-23,2024,52,1\n2024-12-30,2024,1,2\n", "iso", "2024-W52 2025-W01"),
        ("date,year,week,n\n2021-01-02,2021,53,1\n2021-01-09,2021,1,2\n", "mmwr", "2020-W53 2021-W01"),
        (
            "data_iniSE,SE,n\n2024-03-03,202410,1\n2024-03-06,202411,2\n2024-03-17,202412,3\n",
            "mmwr",
            "2024-W10 2024-W11 2024-W12",
        ),
        ("date,n\n2024-03-03,1\n2024-03-13,2\n2024-03-17,3\n", "mmwr", "2024-W10 2024-W11 2024-W12"),
        (
            "Year,Week,From,To,n\n2016,53,25/12/2016,31/12/2016,1\n2017,1,01/01/2017,07/01/2017,2\n",
            "mmwr",
            "2016-W52 2017-W01",
        ),
        ("year,week,date,n\n2024,1,2024-01-07,1\n", "iso", "2024-W01"),
        ("week,date,n\n2024-W01,2024-01-11,1\n2024-W02,2024-01-18,2\n", "iso", "2024-W01 2024-W02"),
        (BOTH, "iso", "2015-W02"),
        (BOTH, "mmwr", "2015-W01"),
        ("År och vecka;n\n2024 v 01;1\nKW 2/2024;2\n2024年第3週;3\n", "iso", "2024-W01 2024-W02 2024-W03"),
        ("season,week,n\n2021-22,52,1\n2021-22,1,2\n2022-23,40,3\n", "iso", "2021-W52 2022-W01 2022-W40"),
        ("season,week,n\n2021/22,1,2\n2021/22,40,1\n", "iso", "2021-W40 2022-W01"),
        ("week,2020/21,r2021_2022\n52,1,4\n53,2,NA\n1,3,5\n", "iso", "2020-W52 2020-W53 2021-W01 2021-W52 2022-W01"),
        (
            '"2021/2022"\t"2022/2023"\n"51"\t1\tNA\n"52"\t2\tNA\n"1"\t3\t4\n',
            "iso",
            "2021-W51 2021-W52 2022-W01 2023-W01",
        ),
        ("week,2023,2024\n1,1,3\n2,2,\n", "iso", "2023-W01 2023-W02 2024-W01"),
        ("Season,W52,W01\n2022/23,1,2\n", "iso", "2022-W52 2023-W01"),
        ("year,1,2,3\n2022,1,2,3\n", "iso", "2022-W01 2022-W02 2022-W03"),
        ("note,2024-01-01,2024-01-08\nx,1,2\n", "iso", "2024-W01 2024-W02"),
        (
            '"Krankheit"\t"Meldewoche"\n""\t"2020-KW01"\t"2020-KW02"\t"2020-KW03"\n"Flu"\t1\t2\t3\n',
            "iso",
            "2020-W01 2020-W02 2020-W03",
        ),
        ("Year: 2023\nweek,n\n1,1\n2,2\n", "iso", "2023-W01 2023-W02"),
    ],
)
def test_each_value_lands_in_its_week(read, text, calendar, weeks):
    assert read(text, calendar) == {week: value for value, week in enumerate(weeks.split(), 1)}


@pytest.mark.parametrize(
    "text, message",
    [
        (
            "week,date,n\n2024-W01,2024-01-01,1\n2024-W02,2024-01-08,1\n2024-W03,2023-01-16,1\n",
            "line 4: .*different weeks",
        ),
        ("yearweek,week,n\n2024-W01,2,1\n", "give different weeks"),
        ("date,n\n2024-01-01,1\n2024-01-08,1\n2024-01-20,1\n", "line 4: .*is no Monday"),
        ("month,n\n2024-01,1\n2024-02,2\n", "looks like a month"),
        ("period,n\n202401,1\n202402,2\n", "looks like a month"),
        ("year,month,n\n2024,1,1\n", "holds months"),
        ("year," + ",".join(map(str, range(1, 13))) + "\n2024" + ",1" * 12 + "\n", "look like months"),
        ("date,n\n2024-01-15,1\n2024-02-15,1\n2024-03-15,1\n", "a month or more apart"),
        ("start,end,n\n2024-01-01,2024-01-31,1\n", "more than a week"),
        ("week,2021/22\n" + "".join(f"{week},1\n" for week in range(1, 53)), "at which week a season starts"),
        ("week,2021,2022\n51,1,1\n52,1,1\n1,1,1\n", "names one year"),
        ("week,2021/22\n52,1\n53,1\n1,1\n", "line 3: 2021 has no week 53"),
        ("week,n\n1,1\n", "--map year=2024"),
    ],
)
def test_unclear_weeks_are_refused(read, text, message):
    with pytest.raises(WeekcastError, match=message):
        read(text)


def test_the_user_can_say_when(read):
    assert read("week,n\n1,1\n", map={"year": 2023}) == {"2023-W01": 1}
    assert read("date,n\n2024-01-07,1\n", map={"end": "date"}) == {"2024-W01": 1}
    assert read("date,n\n2024-01-07,1\n", map={"start": "date"}) == {"2024-W02": 1}
    assert read("week,date,n\n2024-W30,2024-01-01,1\n", map={"week": "week"}) == {"2024-W30": 1}


@pytest.mark.parametrize("text", ["date,n\n2024-01-06,1\n", "SE,date,n\n202402,2024-01-07,1\n"])
def test_dates_show_mmwr_weeks_if_nobody_chose_a_calendar(text):
    with pytest.raises(OtherCalendar):
        official_in(parse_table(text, "table"), Calendar.ISO, may_be_mmwr=True)
    assert "start on Sunday" in official_in(parse_table(text, "table"), Calendar.ISO).plan.notes[0]


def test_in_tabnet_a_dash_is_zero_but_for_weeks_that_have_not_been(read):
    across = '"UF de notificação";"Semana 01";"Semana 02";"Total"\n"35 São Paulo";-;3;3\n"Total";-;3;3'
    assert read(TABNET.format(2023, across).encode("cp1252"), "mmwr", country="BR") == {
        "BR 2023-W01": 0,
        "BR 2023-W02": 3,
        "BR-SP 2023-W01": 0,
        "BR-SP 2023-W02": 3,
    }
    years = '"Semana epidem.";"2021";"2022"\n"Em Branco/ign";1;-\n"Semana 01";-;4\n"Semana 02";5;-\n"Semana 53";-;-'
    assert read(TABNET.format("2021-2022", years), "mmwr") == {"2021-W01": 0, "2021-W02": 5, "2022-W01": 4}
    assert read("week;n\n2023-W01;-\n2023-W02;3\n") == {"2023-W02": 3}


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(Calendar), st.sampled_from([0, 6]), st.booleans())
def test_dates_beside_week_numbers_give_their_weeks(read, day, calendar, edge, year_of_date):
    weeks = range(calendar.week_of_day(day), calendar.week_of_day(day) + 60)
    rows = []
    for week in weeks:
        (year, number), shown = calendar.year_and_number(week), calendar.first_day(week) + timedelta(edge)
        rows.append(f"{shown.year if year_of_date else year},{number},{shown},{week}\n")
    assert read("year,week,date,n\n" + "".join(rows), calendar) == {calendar.label(week): week for week in weeks}
