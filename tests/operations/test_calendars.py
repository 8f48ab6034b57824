import json

import pytest

from tests.events import official
from weekcast.operations.init import Request, initialise
from weekcast.operations.moments import end_of
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

MMWR_EVENT = json.dumps(official("2024-W01", 3) | {"calendar": "mmwr"})
MMWR_TABLE = "mmwr year,mmwr week,value\n2024,1,3\n2024,2,4\n"
FLU = ("--target", "flu", "--region", "US")


def calendar_of(team):
    return team.deployment.board().settings.calendar


@pytest.fixture(autouse=True)
def settings_without_a_calendar(team):
    team.config.write_text('state = "state"\ndelay = 2\n')


def test_run_takes_the_events_calendar(team):
    team.run("run", "-", input=MMWR_EVENT)
    assert calendar_of(team) is Calendar.MMWR


def test_import_takes_the_files_calendar_and_later_commands_keep_it(team):
    assert '"calendar":"mmwr"' in team.take(MMWR_TABLE, *FLU, "--print").stdout
    team.take(MMWR_TABLE, *FLU)
    team.take("week,value\n2024-W03,5\n", *FLU)
    assert calendar_of(team) is Calendar.MMWR


def test_init_writes_the_files_calendar_into_the_settings(team):
    outcome = initialise(
        Request(team.save(MMWR_TABLE), "flu", TableOptions(region="US"), offline=True, config=team.config)
    )
    assert outcome.deployment.settings.calendar is Calendar.MMWR and "delay = 2\n" in team.config.read_text()


def test_a_run_that_counted_nothing_fixes_nothing(team):
    team.run("run", "-", "--calendar", "iso", input=MMWR_EVENT, exit_code=1)
    team.run("run", "-", input=MMWR_EVENT)
    assert calendar_of(team) is Calendar.MMWR and "2024-W01" in team.run("export", "official").stdout
    assert "mmwr calendar" in team.run("run", "-", "--calendar", "iso", input=MMWR_EVENT, exit_code=1).stderr


@pytest.mark.parametrize("day", ["Wed 6 Mar 2024", "Wednesday, 6 March 2024", "woensdag 6 maart 2024"])
def test_a_weekday_with_a_w_is_no_week(day):
    assert end_of(day, "--as-of", Calendar.ISO) == end_of("2024-03-06", "--as-of", Calendar.ISO)
    assert end_of("2024w10", "--as-of", Calendar.ISO) == end_of("2024-03-10", "--as-of", Calendar.ISO)
