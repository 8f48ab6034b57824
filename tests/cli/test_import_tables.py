"""Strata, revisions to missing and the table flags, from the file to a deployment."""

import json
import tomllib
from datetime import timedelta

import pytest

from tests.team import RATES, SETTINGS, THIS_WEEK, figures, label, table
from weekcast.operations.imports.inbox import Inbox
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar

REVISED = "week,issued,value\n2024-W01,2024-01-10,500\n2024-W01,2024-01-17,NA\n2024-W02,2024-01-17,6\n"
NEWEST = THIS_WEEK - 3


def by_age(weeks):
    kinds = [(kind, place, age) for kind in ("ILI", "ARI") for place in ("Bayern", "Total") for age in ("00+", "0-4")]
    rows = (f"{label(week)},{','.join(kind)},{RATES[week]}\n" for week in weeks for kind in kinds)
    return "Woche,Art,Gebiet,Altersgruppe,Inzidenz\n" + "".join(rows)


def test_init_saves_its_flags_and_the_inbox_follows_them(team):
    flags = ("--disease", "ili", "--where", "Art=ILI", "--country", "DE", "--map", "value=Inzidenz", "--offline")
    result = team.run("init", team.save(by_age(range(NEWEST - 20, NEWEST))), *flags)
    assert "region `Gebiet`; stratum `Altersgruppe`" in result.stderr and "Regions: DE, DE-BY" in result.stderr
    assert [line.partition(":")[0] for line in result.stdout.splitlines()] == [
        *("ili in DE", "ili (0-4) in DE", "ili in DE-BY", "ili (0-4) in DE-BY")
    ]
    assert tomllib.loads(team.config.read_text())["imports"] == [
        {"files": "*", "target": "ili", "where": {"Art": "ILI"}, "map": {"value": "Inzidenz"}, "country": "DE"}
    ]
    newer = team.save(by_age(range(NEWEST - 20, NEWEST + 1)), "inbox/new.csv")
    listed = team.run("import", newer, "--dry-run").stdout.splitlines()
    assert listed[0].endswith(",stratum") and listed[2] == f"new,ili,DE,{label(NEWEST)},,{RATES[NEWEST]},,0-4"
    inbox = Inbox(team.deployment, newer.parent)
    assert inbox.look() == inbox.look() == []
    assert NEWEST in team.deployment.board().figures.as_issued(Series("ili", "DE-BY", "0-4")).known()


def test_init_takes_mmwr_weeks_from_saturdays(team):
    rows = (f"{Calendar.MMWR.last_day(week)},06,California,{RATES[week]},1\n" for week in range(NEWEST - 9, NEWEST))
    official = team.save("date,location,location_name,value,weekly_rate\n" + "".join(rows))
    assert "flu in US-CA" in team.run("init", official, "--disease", "flu", "--offline").stdout
    assert team.deployment.settings.calendar is Calendar.MMWR


def test_a_revision_to_missing_withdraws_the_figure_when_events_are_piped(weekcast, team):
    events = weekcast("import", team.save(REVISED), "--target", "flu", "--region", "IT").stdout
    weekcast("run", "-", "-o", team.folder / "state", input=events)
    held = weekcast("export", "official", "--state", team.folder / "state").stdout
    assert [line.split(",")[2:4] for line in held.splitlines()[1:]] == [
        *(["2024-W01", "500.0"], ["2024-W01", ""], ["2024-W02", "6.0"])
    ]
    before = weekcast("import", team.save(REVISED), "--target", "flu", "--region", "IT", "--as-of", "2024-01-12").stdout
    assert [json.loads(line).get("value") for line in before.splitlines()] == [500, None]  # A figure and a tick.


@pytest.mark.parametrize("flags", [(), ("--issued", str(Calendar.ISO.first_day(THIS_WEEK)))])
def test_a_later_file_withdraws_what_it_calls_missing_and_can_be_undone(team, flags):
    team.config.write_text(SETTINGS)
    old = dict(list(figures().items())[-6:])
    team.take(old, *flags)
    before = team.outcome()[0]
    new = table({week: old[week] for week in list(old)[:-2]}) + f"{label(NEWEST - 1)},\n{label(NEWEST)},NA\n"
    assert f"withdrawn,flu,IT,{label(NEWEST)},{old[NEWEST]}," in team.take(new, "--dry-run").stdout
    assert "1 withdrawn" in team.take(new).stderr
    assert team.held().keys() == old.keys() - {NEWEST}
    assert "nothing to import" in team.take(new).stderr
    team.run("import", "--undo")
    assert team.outcome()[0] == before


@pytest.mark.parametrize("columns", ["onset,reported", "onset,other"])
def test_a_line_lists_running_week_is_kept_apart_until_it_is_over(team, columns):
    team.config.write_text(SETTINGS)
    days = [
        Calendar.ISO.first_day(week) + timedelta(day % 7) for week in range(NEWEST - 9, NEWEST) for day in range(40)
    ]
    line = "{0},{0}\n".format if "reported" in columns else "{0},x\n".format
    cases, monday = f"{columns}\n" + "".join(map(line, days)), Calendar.ISO.first_day(NEWEST)
    team.take(cases, "--cases")
    cases += line(monday) * 30
    said = team.take(cases, "--cases").stderr
    assert "1 new" in said and f"stops on {monday} in {label(NEWEST)}" in said
    assert list(team.held().values()) == [40] * 9 and min(one.estimate for one in team.outcome()[1]) > 37
    assert team.run("export", "official").stdout.endswith(",true\n")
    assert "nothing to import" in team.take(cases, "--cases").stderr
    team.take(cases, "--cases", "--issued", str(monday + timedelta(8)))
    assert list(team.held().values()) == [40] * 9 + [30]
    team.run("import", "--undo")
    assert team.deployment.board().figures.unfinished(Series("flu", "IT")) == {NEWEST: 30}


def test_the_inbox_takes_json_records_as_a_table(team):
    team.config.write_text(SETTINGS)
    path = team.save(json.dumps([{"week": label(NEWEST), "type": "rate", "value": 3}]), "inbox/new.json")
    inbox = Inbox(team.deployment, path.parent)
    assert inbox.look() == inbox.look() == []
    assert team.held() == {NEWEST: 3}


def test_columns_of_numbers_are_signals_only_on_request(weekcast, team):
    path = team.save("week,doctors,cases,population,incidence\n2024-W01,700,350,1000000,0.35\n")
    assert "--target NAME" in weekcast("import", path, exit_code=1).stderr
    assert len(weekcast("import", path, "--source", "gp").stdout.splitlines()) == 4
    assert "no role `age`" in weekcast("import", path, "--map", "age=x", exit_code=1).stderr
    assert "COLUMN=VALUE" in weekcast("import", path, "--where", "x", exit_code=2).stderr
