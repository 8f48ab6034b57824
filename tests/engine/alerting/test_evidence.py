from msgspec import structs

from tests.engine.alerting.test_copies_and_fads import DENGUE, after, said
from tests.engine.alerting.test_ends import trends
from tests.engine.alerting.test_outbreaks import start
from tests.events import official
from tests.pipeline import Pipeline
from tests.simulated_posts import World, label
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Delete, News
from weekcast.schemas.settings import Settings, Target


def test_an_alert_on_posts_shows_what_its_authors_wrote_and_names_nobody():
    spanish = [f"Tengo dengue y fiebre desde hace {days} días" for days in range(2, 7)]
    thanks = [f"I have dengue for {days} days, thanks Marla and john" for days in range(2, 8)]
    pipeline = after(said(DENGUE + spanish + thanks + [DENGUE[2]] * 30))
    (alert,) = (one for one in pipeline.alerts if one.kind == "outbreak" and "dengue:ill" in one.signals)
    evidence, authors = alert.evidence, alert.evidence["observed"]
    assert evidence["mix"]["dengue"] == sum(evidence["days"].values()) == authors
    assert evidence["mix"]["fever"] == evidence["languages"]["es"] == 5
    assert 0.4 < evidence["copies"] < 0.5
    assert {"thanks", "days", "días"} <= evidence["words"].keys()
    assert min(evidence["words"].values()) >= 5
    assert [row["week"] for row in evidence["history"]] == [label(number) for number in range(9)]
    assert evidence["history"][-1] == {"week": label(8), "observed": authors, "expected": evidence["expected"]}
    assert any("copies" in hint for hint in evidence["hints"])

    kept = [chunk for store in pipeline.stores.values() for chunk in store.values()] + [encode(pipeline.outputs)]
    for private in (b"marla", b"john", b"silva", b"clinic", b"exams", b"planter", b"planted"):
        assert not any(private in chunk.lower() for chunk in kept), private


def test_deleted_posts_take_their_words_out_of_an_ongoing_alert():
    texts = DENGUE + [f"I have dengue, {days} days after the wedding" for days in range(2, 7)]
    pipeline = after(posts := said(texts))
    assert pipeline.board.alerts.raised()[0].evidence["words"]["wedding"] == 5
    pipeline.send([Delete(posts[-1].id)])
    pipeline.restart()
    assert "wedding" not in pipeline.board.alerts.raised()[0].evidence["words"]


def test_a_new_syndrome_has_its_series_and_its_symptom_mix():
    world = World(seed=5)
    alerts = after(world.reports(8, 12, ["rash", "joint pain", "dizziness"], region="GB"), partitions=1).alerts
    (evidence,) = (alert.evidence for alert in alerts if alert.kind == "new_syndrome")
    assert evidence["symptoms"] == evidence["patterns"][0]["symptoms"]
    assert set(evidence["mix"]) >= {"rash", "joint pain", "dizziness"}
    assert evidence["history"][-1]["observed"] == evidence["observed"]


def test_the_series_grows_with_the_episode_and_the_record_stays_as_sent():
    pipeline = Pipeline()
    pipeline.send(trends(range(20)))
    sent, present = pipeline.alerts[0].evidence["history"], pipeline.board.alerts.raised()[0].evidence["history"]
    assert (sent[-1]["week"], present[-1]["week"], present[: len(sent)]) == (label(10), label(14), sent)
    assert [row["observed"] for row in present[9:13]] == [23, 90, 90, 24]
    assert 20 < present[10]["expected"] < 25


def test_a_rise_after_weeks_of_near_zero_reporting_says_so():
    values = [50 + n % 7 for n in range(40)] + [0, 1] * 11 + [60]
    pipeline = Pipeline(Settings(targets=(Target("ili", threshold=500),)))
    pipeline.send([official(label(n), value, start(n + 2)) for n, value in enumerate(values)])
    (alert,) = (one for one in pipeline.alerts if one.week == label(62))
    assert alert.evidence["hints"] == [
        "It follows 22 weeks of near-zero reporting. Reporting may have begun or resumed."
    ]


def test_a_threshold_and_an_outage_have_their_series():
    pipeline = Pipeline(Settings(targets=(Target("ili", threshold=30),)))
    pipeline.send([official(label(n), 20 + n % 3 + 6 * max(n - 30, 0), start(n + 2)) for n in range(40)])
    (alert,) = (one for one in pipeline.alerts if one.kind == "epidemic_threshold")
    assert [row["observed"] for row in alert.evidence["history"]][-1] is None  # The figure was not out yet.
    assert len(alert.evidence["history"]) == 27

    (outage,) = Pipeline().send(World(posts=600).weeks([0, 1, 2, 3, 5]))
    assert outage.evidence["history"][-1]["observed"] == 0
    assert 500 < outage.evidence["history"][-1]["expected"] < 700


def test_an_alert_on_news_has_titles_and_links():
    quiet = [News(f"{n}-{i}", start(n + i / 40), "A new bridge has opened.") for n in range(11) for i in range(30)]
    story = News("", start(9.1), "Doctors report measles.", region="GB")
    measles = [
        structs.replace(
            story,
            id=f"m{i}",
            title=f"Measles in town {i}",
            text=f"Doctors report {i + 2} cases of measles.",
            url=f"https://example.org/{i}",
        )
        for i in range(12)
    ]
    (alert,) = (one for one in Pipeline().send(quiet + measles) if one.kind == "outbreak")
    first = alert.evidence["articles"][0]
    assert (first["title"], first["url"]) == ("Measles in town 0", "https://example.org/0")
    assert "100% of the week's count is from one day, 2022-03-07." in alert.evidence["hints"]
