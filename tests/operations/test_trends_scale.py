"""Google Trends downloads of simulated searches, each scaled to its own highest week as Google does."""

from datetime import date, timedelta

import pytest

SEARCHES = [10, 20, 40, 50, 30, 20, 10, 20, 80, 200]


def download(first, end, place="Italy"):
    top = max(SEARCHES[first:end])
    rows = (f"{date(2024, 1, 7) + timedelta(weeks=n)},{100 * SEARCHES[n] // top}\n" for n in range(first, end))
    return f"Category: All categories\n\nWeek,flu: ({place})\n" + "".join(rows)


def held(team):
    rows = team.run("export", "counts", "--region", "all").stdout.splitlines()
    return [float(row.rsplit(",", 1)[1]) for row in rows if ",flu," in row]


@pytest.fixture
def team(team):
    team.config.write_text('state = "state"\n')
    return team


@pytest.mark.parametrize("place", ["Italy", "Worldwide"])
def test_a_later_download_takes_the_scale_held_and_can_be_undone(team, place):
    team.take(download(0, 8, place))
    assert "rescaled" in team.take(download(2, 10, place)).stderr
    assert held(team) == [2 * searches for searches in SEARCHES]
    team.run("import", "--undo")
    assert held(team) == [2 * searches for searches in SEARCHES[:8]]


def test_the_downloads_of_one_command_take_one_scale(team):
    first, later = team.save(download(0, 8), "first.csv"), team.save(download(2, 10), "later.csv")
    apart = team.save(download(7, 10), "apart.csv")
    assert "apart.csv: google-trends" in team.run("import", first, apart, exit_code=1).stderr
    team.run("import", first, later)
    assert held(team) == [2 * searches for searches in SEARCHES]


def test_a_download_of_the_whole_period_keeps_its_own_scale(team):
    team.take(download(0, 8))
    team.take(download(0, 10))
    assert held(team) == [searches / 2 for searches in SEARCHES]


def test_a_download_that_hardly_overlaps_is_refused(team):
    team.take(download(0, 8))
    assert "its scale is unknown" in team.take(download(7, 10), exit_code=1).stderr
    assert len(held(team)) == 8
