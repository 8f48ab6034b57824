import zlib

import orjson

from tests.team import RATES, SETTINGS, figures, label

NEWS = """<rss version="2.0"><channel><item><guid>a</guid><title>Cholera in Haiti</title>
<pubDate>Wed, 03 Jan 2024 12:00:00 GMT</pubDate></item></channel></rss>"""


def calls(scale, weeks_ago):
    return "week,calls\n" + "".join(
        f"{label(week)},{scale(week) * rate:.0f}\n" for week, rate in figures(weeks_ago).items()
    )


def picture(team):
    return team.outcome(), team.run("export", "counts").stdout


def test_undoing_signals_pageviews_and_news_gives_back_counts_and_estimates(team):
    team.config.write_text(SETTINGS)
    team.take(figures())
    without, source = picture(team), ("--source", "helpline")
    team.take(calls(lambda week: 100, 3), *source)
    right = picture(team)
    team.take(calls(lambda week: 100 * (1 + week % 7), 1), *source)
    day = team.deployment.settings.calendar.first_day(max(RATES) - 5)
    dump = team.save("it.wikipedia Febbre_alta 1 desktop 5 B5\n", f"pageviews-{day:%Y%m%d}-user")
    team.run("import", dump, team.save(NEWS, "news.xml"))
    assert "cholera" in picture(team)[1] and picture(team)[0] != right[0] != without[0]
    assert "2 signal, pageview or news events" in team.run("import", "--undo").stderr
    team.run("import", "--undo")
    assert picture(team) == right
    team.run("import", "--undo")
    assert picture(team) == without
    team.run("doctor", "--offline"), team.run("report", "--out", team.folder)


def test_an_entry_of_0_1_0_says_why_its_signals_cannot_be_undone(team):
    team.config.write_text(SETTINGS)
    team.take("week,value\n2024-W01,3\n")
    entry = {"time": 4e9, "source": "calls.csv", "changes": [], "others": 9, "stage": "counted", "version": 1}
    team.deployment.notes().write({"import/4000000000.0": zlib.compress(orjson.dumps(entry))})
    assert "0.1.0 did not keep" in team.run("import", "--undo", exit_code=1).stderr
    assert "1 row" in team.run("import", "--undo", 1).stderr
