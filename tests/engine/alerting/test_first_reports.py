"""The articles here are written for the tests. Only the last test reads real ones."""

import gzip
import json
import random
from datetime import date, timedelta

import pytest

from tests.events import tick
from tests.pipeline import Pipeline
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.news import NewsSettings

MARBURG = (
    "Ghana confirms Marburg outbreak",
    "Two people have died and five cases are confirmed in the Ashanti region, the health ministry said on Sunday. "
    "Nearly a hundred contacts are in quarantine.",
)
WORDS = "council budget harvest football bridge election school market airline river union port".split()  # noqa: SIM905


def day(week):
    return f"{date(2022, 1, 5) + timedelta(weeks=week)}T09:00:00Z"


def article(id, week, title, text=None, **more):
    event = {"type": "news", "id": str(id), "time": day(week), "title": title, "text": text or title}
    return event | {"url": f"https://example.org/{id}"} | more


def filler(seed, words=25):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def background(weeks, each=3):
    return [article(f"b{week}-{i}", week, filler(f"{week} {i}")) for week in weeks for i in range(each)]


def raised(pipeline, kind="first_report"):
    return [(alert.week, alert.region, *alert.signals) for alert in pipeline.alerts if alert.kind == kind]


def test_one_article_on_marburg_alerts_in_its_own_week_with_the_article_as_evidence():
    (alert,) = Pipeline().send([article("m", 0, *MARBURG)])
    assert (alert.kind, alert.week, alert.region) == ("first_report", "2022-W01", "GH")
    assert alert.signals == ["news/marburg virus disease"]
    assert alert.message.endswith("marburg virus disease in Ghana (GH) in the news read so far: 5 cases, 2 deaths.")
    assert alert.evidence["articles"] == [
        {"id": "m", "title": MARBURG[0], "url": "https://example.org/m", "time": day(0)}
        | {"cases": 5, "deaths": 2, "copies": 1}
    ]


def test_copies_are_one_report_across_partitions_and_feeds_and_no_outbreak():
    pipeline = Pipeline(partitions=3)
    pipeline.send(background(range(12)))
    copies = [
        article(i, 12, MARBURG[0], f"{MARBURG[1]} From our {word} desk.", region=region)
        for i, (word, region) in enumerate(zip(WORDS, ["IT", "FR", None] * 4, strict=False))
    ]
    pipeline.send([*copies, *background([12, 13, 14])])
    (alert,) = pipeline.alerts
    assert (alert.kind, alert.region) == ("first_report", "GH")
    assert [one["copies"] for one in alert.evidence["articles"]] == [12]
    assert pipeline.counts()["2022-W13", "all", "news", "marburg virus disease"] == 12


def test_stories_written_apart_are_still_an_outbreak():
    pipeline = Pipeline()
    stories = [article(i, 12, "Dengue in Brazil", filler(i)) for i in range(12)]
    pipeline.send([*background(range(15)), *stories])
    assert raised(pipeline, "outbreak") == [("2022-W13", "BR", "news/dengue")]


def test_six_copies_of_a_story_about_the_band_anthrax_raise_nothing():
    pipeline = Pipeline(Settings(news=NewsSettings(priority_diseases=("anthrax",))))
    story = "Anthrax hits Germany", "The thrash metal band Anthrax killed it in Berlin on the first night of its tour."
    pipeline.send([*background(range(15)), *(article(i, 12, *story) for i in range(6))])
    assert not pipeline.alerts
    assert not any(signal == "anthrax" for *_, signal in pipeline.counts())
    pipeline.send([article("real", 15, "Anthrax kills two herders in Kenya")])
    assert raised(pipeline) == [("2022-W16", "KE", "news/anthrax")]


def test_ten_articles_on_a_deadly_unknown_illness_are_one_alert_and_a_harmless_one_is_none():
    pipeline = Pipeline()
    for i in range(10):
        pipeline.send([article(i, i // 4, f"Mystery illness kills {9 + i} in Tanzania", filler(i))])
    harmless = article("h", 2, "Mystery illness sickens 40 pupils in Kenya", "There have been no deaths.")
    pipeline.send([harmless, article("e", 2, "Mystery disease kills 350 elephants in Botswana")])
    assert raised(pipeline) == [("2022-W01", "TZ", "news/unexplained illness")]


def test_it_takes_a_year_without_reports_and_an_anniversary_is_no_report():
    pipeline = Pipeline()
    news = {0: MARBURG[0], 30: "Marburg kills one more in Ghana", 60: "Ghana marks anniversary of Marburg outbreak"}
    news |= {
        70: "New Marburg case in Ghana",
        100: "Ghana holds Marburg outbreak drill",
        123: "Marburg kills 3 in Ghana",
    }
    for week, title in news.items():
        pipeline.send([article(week, week, title), tick(day(week))])
        pipeline.restart()
    assert [week for week, *_ in raised(pipeline)] == ["2022-W01", "2024-W20"]
    assert pipeline.alerts[-1].evidence["last_report"] == "2023-W19"


def test_a_new_deployment_is_quiet_about_diseases_that_are_always_there_until_it_has_seen_a_year():
    usual = ["Cholera kills 12 in Yemen", "Lassa fever cases rise to 300 in Nigeria", "Two polio cases in Pakistan"]
    usual += ["Bird flu outbreak hits poultry farm in France", "Saudi Arabia confirms 3 MERS cases"]
    pipeline = Pipeline()
    pipeline.send([article("stray", -200, "An old item"), *(article(title, 0, title) for title in usual)])
    assert not raised(pipeline)
    pipeline.send([article("new", 0, "Cholera kills 2 in Spain"), *background(range(60), 1)])
    pipeline.send([article("later", 59, "Cholera kills 40 in Zambia")])
    assert raised(pipeline) == [("2022-W01", "ES", "news/cholera"), ("2023-W08", "ZM", "news/cholera")]


def test_the_list_is_a_setting_and_changing_it_withdraws_nothing():
    pipeline = Pipeline()
    pipeline.send([article("m", 0, *MARBURG)])
    pipeline.settings = Settings(news=NewsSettings(priority_diseases=("measles",)))
    pipeline.restart()
    pipeline.send([article(1, 0, "Measles outbreak in Samoa"), article(2, 0, "Ebola kills 4 in Gabon")])
    assert [region for _, region, _ in raised(pipeline)] == ["GH", "WS"]
    with pytest.raises(WeekcastError, match=r"`bird flu` is not the name .* write `avian influenza`"):
        Pipeline(Settings(news=NewsSettings(priority_diseases=("bird flu",))))


def test_an_undone_import_withdraws_the_alert():
    pipeline = Pipeline()
    (alert,) = pipeline.send([article("m", 0, *MARBURG, imported=1.7e9), *background([0])])
    (withdrawal,) = pipeline.send([{"type": "undo", "source": "news", "name": "m", "imported": 1.7e9}])
    assert withdrawal.supersedes == alert.id


def test_forgetting_a_weeks_ids_drops_its_titles_and_changes_no_alert():
    pipeline = Pipeline()
    copies = [article(i, 12, "Dengue in Brazil", filler(0)) for i in range(9)]
    pipeline.send([*background(range(15)), *copies, article("m", 12, *MARBURG)])
    pipeline.now += (pipeline.settings.retention_weeks + 1) * 604_800
    pipeline.send([])
    pipeline.restart()
    pipeline.send([article("again", 20, "Marburg kills 3 in Ghana"), tick(day(20))])
    assert (len(raised(pipeline)), raised(pipeline, "outbreak")) == (1, [])
    assert not any(b"Dengue in" in chunk for chunk in pipeline.stores["board"].values())


def test_there_is_no_covid_19_in_2003():
    pipeline = Pipeline()
    titles = [f"New coronavirus infects {20 + i} in Canada. {filler(i)}" for i in range(9)]
    pipeline.send([*background(range(-990, -975)), *(article(i, -977, title) for i, title in enumerate(titles))])
    assert raised(pipeline) == [("2003-W16", "CA", "news/sars")]
    assert not any("covid" in signal for *_, signal in pipeline.counts())


def test_thirty_years_of_who_news(shared_data):
    lines = gzip.decompress((shared_data / "streams/who-outbreak-news.jsonl.gz").read_bytes()).splitlines()
    pipeline = Pipeline()
    pipeline.send(lines)
    firsts = [json.loads(line) for line in (shared_data / "news/who-first-reports.jsonl").read_text().splitlines()]
    weeks = ("{}-W{:02}".format(*date.fromisoformat(first["day"]).isocalendar()) for first in firsts)
    wanted = {(week, first["country"], f"news/{first['disease']}") for week, first in zip(weeks, firsts, strict=True)}
    assert len(wanted & set(raised(pipeline))) >= 0.8 * len(wanted)
    assert sum(week > "2017" for week, *_ in raised(pipeline)) > 50
    assert all(alert.week > "2020" for alert in pipeline.alerts if "news/covid-19" in alert.signals)
