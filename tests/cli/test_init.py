import pytest

from tests.servers.receivers import closed_port
from tests.team import PAGES, RATES, THIS_WEEK, figures, init_flags, label, wikimedia
from weekcast.connectors.tables import read_names

FAST = "[feeds]\nwikimedia_per_minute = 1e6\nretry_seconds = 0.001\n"
ALONE = "from the official figures alone"
OFFLINE = ("--disease", "flu", "--region", "IT", "--offline")


def test_from_a_plain_table_to_a_report_in_two_commands(team):
    api = wikimedia()
    with init_flags(api) as flags:
        said = team.run("init", team.save(figures()), *flags, "--unit", "cases per 1,000", "--top", 3).stdout
    page, _ = team.run("report", "--out", team.folder).stdout.split()
    assert f"This week {label(THIS_WEEK)}, not complete" in said and "3 signals from pageview/it.wikipedia" in said
    assert "The signals help" in said and ALONE not in said
    assert "cases per 1,000" in (team.folder / page).read_text()
    board = team.deployment.board()
    [last_week] = [one for one in board.nowcasts.current() if one.week == label(THIS_WEEK - 1)]
    assert last_week.estimate == pytest.approx(RATES[THIS_WEEK - 1], rel=0.2)
    day = board.settings.calendar.first_day(THIS_WEEK - 5)
    views = board.counts.week("pageview/it.wikipedia", THIS_WEEK - 5)["all"]["Influenza"]
    assert views == 7 * (api.views["Influenza"][day] + api.views["Grippe"][day])


def test_it_resumes_where_the_network_failed_and_keeps_the_users_settings(team):
    api, official = wikimedia(), team.save(figures())
    team.config.write_text(FAST)
    limit = 0

    def failing(path, query, headers):
        return (503, {}, b"") if len(api.requests) >= limit else api(path, query, headers)

    with init_flags(failing) as flags:
        first = team.run("init", official, *flags)
        assert ALONE in first.stdout and "This week" in first.stdout and "HTTP 503" in first.stderr
        team.config.write_text(team.config.read_text().replace("# season_start", "season_start"))
        limit = 9
        assert "5 signals" in team.run("init", official, *flags).stdout
        limit, api.requests = 100, []
        assert "7 signals" in team.run("init", official, *flags).stdout
    assert sum("per-article" in path for path in api.requests) == 2
    assert set(read_names(team.folder / "weekcast-pages-it.csv")) == set(PAGES)
    assert team.deployment.settings.targets[0].season_start == 40


def test_with_no_connection_or_no_contact_it_forecasts_from_the_figures(team, monkeypatch):
    monkeypatch.delenv("WEEKCAST_CONTACT", raising=False)
    team.config.write_text(FAST)
    with closed_port() as port:
        flags = (*OFFLINE[:-1], "--wiki-url", f"http://127.0.0.1:{port}/", "--views-url", f"http://127.0.0.1:{port}/")
        for more, cause in (((), "--contact"), (("--contact", "team@example.org"), "Cannot connect")):
            result = team.run("init", team.save(figures()), *flags, *more)
            assert ALONE in result.stdout and cause in result.stderr


def test_a_disease_may_be_named_in_a_language_that_is_not_the_regions(team):
    team.config.write_text(FAST)
    with init_flags(wikimedia()) as flags:
        more = ("--disease", "Febbre", "--region", "FR", "--language", "it", "--top", 2)
        result = team.run("init", team.save(figures()), *flags, *more)
    assert "Febbre in FR" in result.stdout and "2 signals" in result.stdout


def test_the_disease_picks_its_target_and_later_files_need_no_flags(team):
    rows = [f"{label(week)},{name},{rate},9" for week, rate in figures().items() for name in ("Flu", "rsv")]
    official = team.save("\n".join(["week,target,rate,doctors", *rows]))
    assert "Flu in IT" in team.run("init", official, *OFFLINE, "--column", "rate").stdout
    assert team.deployment.board().figures.series() == [("Flu", "IT", "")]
    assert "1 new" in team.take(f"week,rate,doctors\n{label(THIS_WEEK - 2)},{RATES[THIS_WEEK - 2]},9\n").stderr
    trends = "Category: All categories\n\nWeek,flu: (France)\n2024-01-07,50\n2024-01-14,40\n"
    assert "2 signal" in team.take(trends).stderr


def test_a_file_that_cannot_be_used_leaves_nothing_behind(team):
    totals = {week: number + 1 for number, week in enumerate(figures())}
    assert "cumulative" in team.run("init", team.save(totals), *OFFLINE, exit_code=1).stderr
    assert "--region" in team.run("init", team.save(figures()), "--disease", "flu", "--offline", exit_code=1).stderr
    assert [path.name for path in team.folder.iterdir()] == ["official.csv"]


def test_names_stay_text_in_the_settings_and_other_figures_are_refused(team):
    official, name = team.save(figures(60)), 'a "b" {c}\\\nstate = 1'
    said = team.run("init", official, *OFFLINE, "--disease", name, "--unit", name).stdout
    assert "too long ago" in said and team.deployment.settings.targets[0].unit == name
    assert "describes other figures" in team.run("init", official, *OFFLINE, exit_code=1).stderr
    assert "another delay" in team.run("init", official, *OFFLINE, "--disease", name, "--delay", 1, exit_code=1).stderr


def test_a_midweek_run_with_lagging_pageviews_calls_no_partial_week_complete(team):
    team.config.write_text("grace_hours = 336\n" + FAST)
    with init_flags(wikimedia(days_behind=9)) as flags:
        team.run("init", team.save(figures()), *flags, "--top", 2)
        team.run("run")
    board = team.deployment.board()
    newest_week = max(board.counts.activity["pageview/it.wikipedia"])
    assert {one["complete"] for one in team.outputs("nowcasts") if one["week"] >= label(newest_week)} == {False}
