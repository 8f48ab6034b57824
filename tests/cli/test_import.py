import bz2
import gzip
import json

import pytest

from weekcast.schemas.codec import decode
from weekcast.schemas.errors import BadValue
from weekcast.schemas.times import format_time
from weekcast.schemas.weeks import Calendar

ILINET = """PERCENTAGE OF VISITS FOR INFLUENZA-LIKE-ILLNESS REPORTED BY SENTINEL PROVIDERS
REGION TYPE,REGION,YEAR,WEEK,% WEIGHTED ILI,%UNWEIGHTED ILI,ILITOTAL,TOTAL PATIENTS
National,X,2014,53,5.5,5.1,51,1000
States,Georgia,2014,53,X,6.5,65,1000
States,Georgia,2015,1,X,0,0,900
States,Georgia,2015,2,0,0,0,0
States,Florida,2014,53,X,X,X,X
States,New York City,2014,53,X,3,30,1000
"""
NNDSS = """Reporting Area,MMWR Year,MMWR Week,"Lyme disease, Current week","Lyme disease, Current week, flag",\
"Lyme disease, Cum 2015","Malaria, Current week","Malaria, Current week, flag"
DIST. OF COL.,2015,5,,-,9,2,
HAWAII,2015,5,,N,,,-
NEW YORK CITY,2015,5,4,,9,,U
"""
SENTINELLES = (
    '# {"time":"week"}\n"week","geo_insee","indicator","inc","inc100"\n202053,"FR",3,41726,63\n202101,"11",3,-,-\n'
)
TRENDS = "Category: All categories\n\nWeek,flu: (United States)\n2014-12-28,100\n2015-01-04,<1\n2015-01-11,7\n"


@pytest.fixture
def imported(weekcast, tmp_path):
    """The events of a file with this content, or the message if it is refused."""

    def run(content, *flags, name="file.csv", exit_code=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = weekcast("import", tmp_path / name, *flags, exit_code=exit_code)
        assert not (exit_code and result.stdout)
        return result.stderr if exit_code else [json.loads(line) for line in result.stdout.splitlines()]

    return run


def figures(events):
    return {(event["target"], event["region"], event["week"]): event["value"] for event in events}


def views(events):
    return {(e["project"], e["page"], format_time(e["time"])[:13], e["period"]): e["views"] for e in events}


def test_ilinet_tells_missing_from_zero(imported):
    assert figures(imported(ILINET)) == {
        ("ili", "US", "2014-W53"): 5.5,
        ("ili", "US-GA", "2014-W53"): 6.5,
        ("ili", "US-GA", "2015-W01"): 0,
        ("ili", "New York City", "2014-W53"): 3,
    }


def test_nndss_flags(imported):
    assert figures(imported(NNDSS, "--target", "Lyme")) == {
        ("lyme", "US-DC", "2015-W05"): 0,
        ("lyme", "New York City", "2015-W05"): 4,
    }
    assert figures(imported(NNDSS, "--region", "hawaii")) == {("malaria", "US-HI", "2015-W05"): 0}
    assert "no target `flu`, only `lyme`, `malaria`" in imported(NNDSS, "--target", "flu", exit_code=1)


def test_sentinelles(imported):
    assert figures(imported(SENTINELLES, "--target", "flu")) == {("flu", "FR", "2020-W53"): 63}


def test_a_publishers_weeks_are_never_read_in_the_other_calendar(imported):
    assert "--calendar mmwr" in imported(ILINET, "--calendar", "iso", exit_code=1)
    assert "--calendar iso" in imported(SENTINELLES, "--calendar", "mmwr", exit_code=1)
    with pytest.raises(BadValue, match="--calendar mmwr"):
        decode(json.dumps(imported(NNDSS)[0]).encode(), Calendar.ISO, 2e9)


@pytest.mark.parametrize("calendar, first", [(Calendar.MMWR, "2014-W53"), (Calendar.ISO, "2015-W01")])
@pytest.mark.parametrize("flag", ["iso", "mmwr"])
def test_trends_weeks_start_on_sunday_and_below_one_is_not_zero(imported, calendar, first, flag):
    events = [decode(json.dumps(event).encode(), calendar, 2e9)[0] for event in imported(TRENDS, "--calendar", flag)]
    assert [event.value for event in events] == [100, 0.5, 7]
    assert (events[0].week, events[0].region, events[0].name, events[0].source) == (first, "US", "flu", "google-trends")


def test_a_figure_dated_the_next_day_was_not_known_the_day_before(imported):
    cases = "week,value,issued\n2024-W02,1,2024-01-25\n2024-W03,2,2024-01-26\n"
    events = imported(cases, "--target", "flu", "--region", "IT", "--as-of", "2024-01-25")
    assert [event["type"] for event in events] == ["official", "tick"]


def test_until_keeps_what_was_known_then_in_the_order_it_came(imported, tmp_path):
    (tmp_path / "trends.csv").write_text(TRENDS)
    events = imported(ILINET, tmp_path / "trends.csv", "--until", "2015-01-17")
    assert [event["type"] for event in events] == ["signal"] * 2 + ["official"] * 3 + ["signal", "tick"]
    assert format_time(events[-1]["time"]) == "2015-01-18T00:00:00Z"
    assert imported(ILINET, tmp_path / "trends.csv", "--as-of", "2015-W02") == events
    assert "nothing in the files was known" in imported(ILINET, "--until", "2001-01-01", exit_code=1)


def test_a_plain_table_is_what_the_flags_say(imported):
    table = "week,cases\n2024-W01,3\n"
    assert "--target NAME" in imported(table, exit_code=1)
    assert "give --region" in imported(table, "--target", "dengue", exit_code=1)
    (official,) = imported(table, "--target", "dengue", "--region", "Brazil", "--issued", "15.01.2024")
    assert figures([official]) == {("dengue", "BR", "2024-W01"): 3} and official["issued"] == 1705276800
    assert imported(table, "--source", "calls") == [
        {"type": "signal", "source": "calls", "name": "cases", "value": 3, "week": "2024-W01"}
    ]


def test_daily_rows_make_only_whole_weeks(imported):
    table = "date,cases\n" + "".join(f"2024-01-{day:02},{day}\n" for day in range(1, 11))
    assert figures(imported(table, "--target", "flu", "--region", "IT", "--days", "sum")) == {
        ("flu", "IT", "2024-W01"): 28
    }
    assert [event["value"] for event in imported(table, "--source", "calls", "--days", "mean")] == [4]


def test_an_hourly_dump_adds_devices_and_spellings_and_is_named_after_its_end(imported):
    dump = gzip.compress(b"de Grippe 5 0\nde.b Grippe 9 0\nde.m Grippe 7 0\nit Febbre%20alta 2 0\nit Febbre_alta 1 0\n")
    assert views(
        imported(dump, "--project", "de.wikipedia", "--project", "it.wikipedia", name="pageviews-20240101-000000.gz")
    ) == {
        ("de.wikipedia", "Grippe", "2023-12-31T23", "hour"): 12,
        ("it.wikipedia", "Febbre_alta", "2023-12-31T23", "hour"): 3,
    }
    assert "name gives its time" in imported(dump, name="renamed.gz", exit_code=1)


def test_a_daily_dump(imported, tmp_path):
    dump = bz2.compress(
        b"de.wikipedia Grippe 1 desktop 4 A3C1\nde.wikipedia Grippe null mobile-web 2 B2\n"
        b"de.wikipedia X 2 desktop 1 A1\n"
    )
    (tmp_path / "pages.txt").write_text("Grippe\n")
    events = imported(dump, "--pages", tmp_path / "pages.txt", name="pageviews-20240101-user.bz2")
    assert views(events) == {("de.wikipedia", "Grippe", "2024-01-01T00", "day"): 6}
    assert "automated traffic" in imported(dump, name="pageviews-20240101-automated.bz2", exit_code=1)


def reply(count, access="all-access", granularity="daily"):
    item = {"project": "en.wikipedia", "article": "Flu", "timestamp": "2024010100", "agent": "user"}
    return {"items": [item | {"views": count, "access": access, "granularity": granularity}]}


def test_api_replies(imported):
    lines = [{"status": 200, "body": reply(3, "desktop")}, reply(4, "mobile-web"), {"status": 404, "body": {}}]
    expected = {("en.wikipedia", "Flu", "2024-01-01T00", "day"): 7}
    assert views(imported("\n".join(map(json.dumps, lines)))) == expected
    assert views(imported(json.dumps(reply(7), indent=2))) == expected
    assert "only `daily`" in imported(json.dumps(reply(7, granularity="monthly")), exit_code=1)


@pytest.mark.parametrize(
    "content, name",
    [
        (ILINET[:-10], "file.csv"),
        (gzip.compress(ILINET.encode())[:-10], "file.csv.gz"),
        ("de Grippe 5 0\nde Gri", "pageviews-20240101-000000"),
        (bz2.compress(b"de.wikipedia Grippe 1 desktop 4 A3C1\n")[:-10], "pageviews-20240101-user.bz2"),
        (json.dumps(reply(7))[:-10], "reply.json"),
    ],
    ids=["table", "gzip", "dump", "bzip2", "reply"],
)
def test_a_file_cut_short_is_named_as_such(imported, content, name):
    assert "cut short" in imported(content, name=name, exit_code=1)


def test_every_real_file_gives_events_that_the_pipeline_accepts(weekcast, shared_data):
    for kind in ("official", "signals", "wikimedia", "news"):
        for path in (shared_data / "formats" / kind).iterdir():
            calendar = Calendar.ISO if "sentinelles" in path.name else Calendar.MMWR
            lines = weekcast("import", path).stdout_bytes.splitlines()
            assert lines and all(decode(line, calendar, 2e9) for line in lines[::20])


def test_a_new_folder_takes_the_calendar_of_imported_events(weekcast, tmp_path):
    (path := tmp_path / "ILINet.csv").write_text(ILINET)
    assert "`weekcast import` turns it" in weekcast("run", path, "-o", tmp_path / "other", exit_code=1).stderr
    (tmp_path / "trends.csv").write_text(TRENDS)
    events = weekcast("import", path, tmp_path / "trends.csv").stdout
    assert json.loads(events.splitlines()[0]).items() >= {"type": "signal", "calendar": "mmwr"}.items()
    ran = weekcast("run", "-", "-o", tmp_path / "state", input=events)
    assert "3 series" in ran.stderr and "bad record" not in ran.stderr


def test_a_new_folder_takes_a_publishers_calendar(weekcast, tmp_path):
    (path := tmp_path / "ILINet.csv").write_text(ILINET)
    assert "4 new" in weekcast("import", path, "--state", tmp_path / "state").stderr
    assert "ili,US,2014-W53,5.5" in weekcast("export", "official", "--state", tmp_path / "state").stdout


def test_printing_says_so_when_the_settings_describe_kafka(weekcast, tmp_path):
    (table := tmp_path / "flu.csv").write_text("week,value\n2024-W01,3\n")
    (config := tmp_path / "weekcast.toml").write_text('[kafka]\nprefix = "flu"\n')
    command = ("import", table, "--target", "flu", "--region", "IT", "--config", config)
    assert "Nothing was imported: --kafka" in weekcast(*command).stderr
    assert "Nothing was imported" not in weekcast(*command, "--print").stderr
