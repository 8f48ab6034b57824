"""A report builds only on one that was really issued, and still stands."""

import csv
import shlex
from datetime import date, timedelta

import pytest

from tests.team import SETTINGS, figures
from tests.web.visiting import text_of
from weekcast.schemas.weeks import Calendar

ISO = Calendar.ISO
HISTORY = dict(enumerate(figures().values(), ISO.parse("2021-W01")))
LAST = max(HISTORY)


def report(team, week, *flags):
    """The change in the report on that week's last day."""
    out = team.folder / "report.html"
    team.run("report", "--as-of", ISO.last_day(week), "-o", out, *flags)
    rows = csv.DictReader(out.with_suffix(".csv").read_text().splitlines())
    return text_of(out.read_text(), "change"), {row["item"]: row for row in rows if row["section"] == "change"}


def day(week):
    return f"{ISO.last_day(week):%-d %B %Y}"


@pytest.fixture
def team(team):
    team.config.write_text(f"delay = 0\n{SETTINGS}")
    team.take(dict(list(HISTORY.items())[-40:]))
    return team


def test_only_a_report_that_was_issued_is_called_one(team):
    assert "Estimate a week earlier" in report(team, LAST - 6)[0]
    assert f"Report of {day(LAST - 6)}" in report(team, LAST - 5)[0]
    skipped, rows = report(team, LAST - 3)
    assert "Estimate a week earlier" in skipped and "Report of" not in skipped and not rows["previous"]["note"]


def test_an_undo_names_the_report_to_reissue_and_the_next_does_not_build_on_it(team):
    team.run("report", "-o", team.folder)
    team.take({LAST + 1: 400}, "--force")
    wrong = team.run("report", "-o", team.folder).stdout.split()[0]
    advice = team.run("import", "--undo").stderr.splitlines()
    (command,) = [line for line in advice if "weekcast report" in line]
    assert f"--target flu --region IT --as-of {wrong[-15:-5]} --reissue" in command

    team.take({LAST + 1: HISTORY[LAST], LAST + 2: HISTORY[LAST]})
    following = ("--as-of", date.fromisoformat(wrong[-15:-5]) + timedelta(days=7), "--reissue")
    change, rows = report(team, LAST, *following)
    assert "Estimate a week earlier" in change and float(rows["previous"]["value"]) < 3 * HISTORY[LAST]
    team.run(*shlex.split(command)[1:], "-o", team.folder)
    assert "Report of" in report(team, LAST, *following)[0]
