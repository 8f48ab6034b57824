"""Simulated deployments whose first weeks were read with the terms of 0.1.0, or under other settings."""

import random

import numpy as np
import pytest

from tests.engine.alerting.test_first_reports import article, background, day, filler
from tests.events import post
from tests.pipeline import Pipeline
from weekcast.engine.counting import text_counts, text_reading
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.news import NewsSettings
from weekcast.schemas.settings.text import TextSettings

OLD_WEEKS = 12


def upgraded(monkeypatch, events_of, old, new, weeks):
    """`old` is a text that the present terms read as those of 0.1.0 read `new`."""
    pipeline = Pipeline()
    with monkeypatch.context() as patch:
        patch.setattr(text_counts, "VOCABULARY", 0)
        pipeline.send([event for week in range(OLD_WEEKS) for event in events_of(week, old)])
    before = pipeline.counts()
    pipeline.restart()
    pipeline.send([event for week in range(OLD_WEEKS, OLD_WEEKS + weeks) for event in events_of(week, new)])
    assert before.items() <= pipeline.counts().items()
    return pipeline


def news(week, text, usual=10):
    count = random.Random(week).randint(usual - 3, usual + 3)
    stories = [article(f"{week} {text} {i}", week, text, f"{text}. {filler(f'{week} {i}', 12)}") for i in range(count)]
    return stories + background([week], 20)


def posts(week, text, usual=10):
    count = random.Random(week).randint(usual - 3, usual + 3)
    texts = [f"{text}. {filler(f'{week} {i}', 4)}" for i in range(count)] + ["Lovely weather"] * 60
    return [post(f"{week} {text} {i}", one, day(week), region="GB") for i, one in enumerate(texts)]


@pytest.mark.parametrize(
    ("events_of", "old", "new"),
    [
        (posts, "I have hepatitis", "I have hepatitis A"),
        (posts, "I have trichosis", "I have tularaemia"),
        (news, "Hepatitis cases in Italy", "Hepatitis E cases in Italy"),
        (news, "Погода в России на выходные дни", "Растёт число случаев кори в России, сообщают врачи больницы"),
    ],
)
def test_the_change_raises_no_alert_and_a_real_rise_still_does(monkeypatch, events_of, old, new):
    pipeline = upgraded(monkeypatch, events_of, old, new, weeks=20)
    assert not pipeline.alerts
    pipeline.send([*events_of(32, new, usual=70), *events_of(33, new), *events_of(34, new)])
    assert [(alert.kind, alert.week) for alert in pipeline.alerts] == [("outbreak", "2022-W33")]


@pytest.mark.parametrize("text", ["I have dengue", "I have hepatitis A"])
def test_an_outbreak_in_the_first_week_after_the_change_alerts(monkeypatch, text):
    pipeline = upgraded(monkeypatch, posts, "I have hepatitis", "I have hepatitis", weeks=0)
    pipeline.send([*posts(12, text, usual=60), *posts(13, "I have hepatitis"), *posts(14, "I have hepatitis")])
    assert [(alert.kind, alert.week) for alert in pipeline.alerts] == [("outbreak", "2022-W13")]


def test_a_disease_that_was_in_the_news_before_the_change_is_no_first_report(monkeypatch):
    pipeline = Pipeline()
    with monkeypatch.context() as patch:
        patch.setattr(text_counts, "VOCABULARY", 0)
        patch.setattr(text_reading, "articles_to_keep", lambda *_: {})
        pipeline.send([*background(range(60), 1), article(1, 50, "Ebola in Uganda"), article(2, 59, "Nipah in India")])
    pipeline.restart()
    titles = {59: "Nipah kills 2 in India", 60: "Ebola kills 9 in Uganda", 61: "Cholera kills 8 in Yemen"}
    pipeline.send(
        [*(article(title, week, title) for week, title in titles.items()), article(3, 59, "Ebola kills 2 in Mali")]
    )
    assert [(alert.region, *alert.signals) for alert in pipeline.alerts] == [("ML", "news/ebola")]


def continued(old, settings):
    """The stored deployment under other settings."""
    new = Pipeline(settings, old.partitions)
    new.stores, new.logs, new.now = old.stores, old.logs, old.now
    new.restart()
    return new


def test_terms_added_twice_raise_no_alert_and_hide_no_outbreak_of_another_disease(tmp_path):
    def weeks(numbers, dengue=5):
        texts = (("I have the lurgy", 40), ("I have the grot", 90), ("I have flu", 5), ("I have dengue", dengue))
        return [event for week in numbers for text in texts for event in posts(week, *text)]

    (lexicon := tmp_path / "lexicon.csv").write_text("term,concept\nthe lurgy,influenza\n")
    settings, pipeline = Settings(text=TextSettings(lexicons=(lexicon,))), Pipeline(partitions=2)
    pipeline.send(weeks(range(12)))
    pipeline = continued(pipeline, settings)
    pipeline.send(weeks(range(12, 22)))
    assert not pipeline.alerts
    lexicon.write_text("term,concept\nthe lurgy,influenza\nthe grot,influenza\n")
    pipeline = continued(pipeline, settings)
    pipeline.send([*weeks([22], dengue=60), *weeks(range(23, 26))])
    assert [(alert.week, alert.signals) for alert in pipeline.alerts] == [("2022-W23", ["dengue:ill"])]
    assert pipeline.counts()["2022-W23", "GB", "post", "influenza:ill"] > 100
    assert list(pipeline.board.counts.redefinitions("post").values()) == [{"influenza"}] * 2


def test_a_keyword_is_missing_and_not_zero_in_the_weeks_without_it():
    pipeline = Pipeline()
    for start, keywords in ((0, ()), (3, ("sniffles",)), (6, ())):
        pipeline = continued(pipeline, Settings(news=NewsSettings(keywords=keywords)))
        pipeline.send([event for week in range(start, start + 3) for event in news(week, "Sniffles in Italy")])
    panel, values = pipeline.board.inputs.panels.get("news", "all"), np.full((9, 1), np.nan)
    first = int(panel.zero_weeks[0])
    panel.fill(values, range(first, first + 9), [panel.names.index("keyword:sniffles")])
    assert np.flatnonzero(~np.isnan(values)).tolist() == [3, 4]  # The sixth week may have been cut short.
    assert values[3:5].min() > 0
