"""Which column is what. The tables are laid out as their publishers' are, with made-up figures."""

import pytest

from weekcast.connectors.tables import official_in, parse_table, signals_in
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

ERVISS = """survtype,countryname,yearweek,indicator,age,value
primary care,Austria,2024-W01,ILI rate,total,300
primary care,Austria,2024-W01,ILI rate,0-4,900
primary care,Austria,2024-W01,ARI rate,total,oops
primary care,Belgium,2024-W02,ILI rate,total,70
"""


@pytest.mark.parametrize(
    "text, options, expected",
    [
        (
            ERVISS,
            {"where": {"Indicator": "ili RATE"}},
            {"AT 2024-W01": 300, "AT 0-4 2024-W01": 900, "BE 2024-W02": 70},
        ),
        (ERVISS, {"target": "ILI rate", "region": "Belgium"}, {"BE 2024-W02": 70}),
        (ERVISS, {"where": {"indicator": "ILI rate", "age": ("0-4",)}}, {"AT 0-4 2024-W01": 900}),
        (
            "Semaine;Classe d'âge;Sexe;Taux\n2024-S01;Tous âges;Tous;1,5\n2024-S01;65 ans ou plus;F;2\n",
            {},
            {"2024-W01": 1.5, "65 ans ou plus, F 2024-W01": 2},
        ),
        ("week,grp,n\n2024-W01,00+,3\n2024-W01,5 to 14,1\n", {}, {"2024-W01": 3, "5 to 14 2024-W01": 1}),
        (
            "week,ward,n\n2024-W01,all,3\n2024-W01,ICU,1\n",
            {"map": {"stratum": "ward"}},
            {"2024-W01": 3, "ICU 2024-W01": 1},
        ),
        ("week,age,n\n2024-W01,15-64,3\n", {"map": {"stratum": ""}}, {"2024-W01": 3}),
        ("week,0-4,65+,Total\n2024-W01,1,2,9\n", {}, {"2024-W01": 9, "0-4 2024-W01": 1, "65+ 2024-W01": 2}),
        ("week,population,cases\n2024-W01,1000,3\n", {}, {"2024-W01": 3}),
        ("date,flu,rsv\n2024-01-01,1,2\n", {"target": "RSV"}, {"2024-W01": 2}),
        ("date,cases this week\n2024-01-01,7\n", {}, {"2024-W01": 7}),
        ("week,positive,% positive\n2024-W01,9,3\n", {"column": "% positive"}, {"2024-W01": 3}),
        ("week,value\n2024-W01,<5\n2024-W02,6\n", {"missing": ("<5",)}, {"2024-W02": 6}),
        ("week,country,value\n2024-W01,Italy,5\nsoon,Belize,-2\n", {"region": "IT"}, {"IT 2024-W01": 5}),
        ("Onset Week,Case Count\n2024-W01,5\n2024-W02,6\n", {}, {"2024-W01": 5, "2024-W02": 6}),
        ("geo_value,time_value,issue,value\nIT,2024-01-01,202403,6\nIT,2024-01-01,202402,5\n", {}, {"IT 2024-W01": 6}),
        ("Woche,Datenstand,Wert\n2024-W01,19.01.2024,6\n2024-W01,12.01.2024,5\n", {}, {"2024-W01": 6}),
        ("week,seen,n\n2024-W01,2024-03-01,6\n2024-W01,2024-02-01,5\n", {}, {"2024-W01": 6}),
        ("date,n,AsOf\n2024-01-01,5,Figures as of 3 Mar 2024 at 2 PM\n", {}, {"2024-W01": 5}),
    ],
)
def test_columns_get_their_roles(read, text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    "text, options, message",
    [
        (ERVISS, {"target": "ili"}, 'no target `ili`, only .* --where "indicator=ARI rate"'),
        (ERVISS, {"where": {"indicator": "SARI"}}, "no row has indicator=SARI, only `ARI rate`, `ILI rate`"),
        (ERVISS, {"where": {"kind": "x"}}, "no column is headed `kind`; it has `survtype`"),
        (ERVISS, {"target": "ILI rate", "region": "FR"}, "no region `FR`, only `AT`, `BE`"),
        ("week,origin,value\n2024-W01,GP,1\n2024-W01,lab,2\n", {}, 'differ in `origin`: .* --where "origin=lab"'),
        ("week,seen,value\n2024-W01,2023-02-01,1\n2024-W01,2024-03-01,2\n", {}, '--map "issued=seen"'),
        (
            "week,virus,metric,value\n2024-W01,A,tests,1\n2024-W02,A,share,2\n2024-W01,B,tests,3\n",
            {"target": "A"},
            "`metric` has",
        ),
        ("week,report_date,n\n2024-W01,2024-01-10,9\n2024-W01,2024-01-17,1\n", {}, "give --increments if"),
        ("week,value_0w,value_1w,value_2w\n2024-W01,9,1,0\n", {}, "give --increments"),
    ],
)
def test_a_refusal_gives_the_flag_to_paste(read, text, options, message):
    with pytest.raises(WeekcastError, match=message):
        read(text, **options)


def test_the_plan_names_every_column():
    options = TableOptions(target="ili", where={"indicator": "ILI rate"})
    assert official_in(parse_table(ERVISS, "erviss.csv"), Calendar.ISO, options).plan.lines() == [
        "erviss.csv: official figures, ISO weeks 2024-W01 to 2024-W02",
        "  Columns: week `yearweek`; value `value`; region `countryname`; stratum `age`",
        "  Rows with: indicator=ILI rate",
        "  Ignored: `survtype`",
        "  Targets: ili",
        "  Regions: AT, BE",
        "  Strata: the whole population, 0-4",
    ]


def test_signals_have_strata_too():
    table = parse_table("week,age group,calls\n2024-W01,all,9\n2024-W01,0-4,2\n", "calls.csv")
    found = signals_in(table, Calendar.ISO).series
    assert [(part.stratum, part.names, part.values.tolist()) for part in found] == [
        (None, ["calls"], [[9]]),
        ("0-4", ["calls"], [[2]]),
    ]
