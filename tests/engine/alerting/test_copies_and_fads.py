"""What is no outbreak, and what is. The posts are model-written, and imitate real ones."""

from itertools import cycle, product

import pytest

from tests.engine.alerting.test_outbreaks import start, summary
from tests.events import tick, view
from tests.pipeline import Pipeline
from tests.simulated_posts import FIRST_WEEK, World, label
from weekcast.schemas.events import Post

COPIED = "I have had a high fever, a rash and joint pain since Monday and my doctor has no idea"
ADDED = ["lol", "ugh", "honestly", "help", "seriously", "again", "wow", "friends"]
FAN_OPENINGS = [
    "Marla Quinn has pneumonia",
    "marla has pneumonia",
    "I can't believe Marla Quinn is in hospital with pneumonia",
    "Poor Marla is sick with pneumonia",
    "My queen has pneumonia",
    "@marlaquinn so sorry you have pneumonia",
    "She has pneumonia",
    "Just heard that Marla caught pneumonia",
    "Marla's pneumonia got worse",
    "our girl Marla is down with pneumonia",
]
FAN_ENDINGS = [
    *("I am crying", "get well soon", "the tour is off", "please pray for her", "this is so sad", "#PrayForMarla"),
    *("worst news of the year", "I had tickets for Friday", "rest up", "we love her so much", "omg", "I feel awful"),
    *("stay strong", "no wonder she cancelled", "sending hugs", "my heart is broken", "ugh", "and I am so worried"),
    *("hope the doctors take care of her", "what a week"),
]
DENGUE = [
    "I have dengue",
    "Well, the test came back and I have dengue",
    "Day 4 of dengue and I can barely lift my phone",
    "My son has dengue, we spent the night at the clinic",
    "I caught dengue in Recife, mosquitoes everywhere",
    "Stuck in bed with dengue, everything hurts",
    "I got dengue again, second time this year",
    "My wife and I both have dengue now",
    "I was diagnosed with dengue this morning",
    "Down with dengue, cancelling all my plans",
    "I have dengue and my eyes hurt so much",
    "Turns out I have dengue, thanks for nothing Mayor Silva",
    "I tested positive for dengue today",
    "My mom has dengue and the mosquitoes are still here",
    "I think I have dengue, going to the doctor",
    "Home from work all week because I have dengue",
    "I have dengue, do not recommend",
    "The doctor says I have dengue and must drink water",
    "My daughter got dengue at school in Recife",
    "I am in hospital with dengue",
    "Ugh I have dengue right before my exams",
    "So I have dengue. Blame the mosquitoes in our yard",
    "I've had dengue since Sunday and still feel weak",
    "Came down with dengue, I have never felt worse",
    "I have dengue like half of my street",
    "Third night awake, I have dengue",
    "My husband has dengue and now I have it too",
    "Great, I caught dengue from those mosquitoes",
    "I have dengue and no appetite at all",
    "Sorry for the silence, I have been sick with dengue",
]


def said(texts, number=8):
    return [
        Post(f"planted-{i}", start(number + (i + 0.5) / len(texts)), text, f"planter-{i}", region="GB")
        for i, text in enumerate(texts)
    ]


def after(events, settings=None, partitions=3):
    pipeline = Pipeline(settings, partitions)
    pipeline.send(World(posts=700).weeks(range(9)) + events)
    return pipeline


def counted(pipeline, signal):
    return pipeline.board.counts.week("post", FIRST_WEEK + 8)["GB"].get(signal, 0)


@pytest.mark.parametrize(
    "copies",
    [
        [f"{COPIED} {word}" for word in ADDED],
        [f"{word}, {COPIED} #{word} https://t.co/{word} {i}" for i, word in enumerate(ADDED)],
        [" ".join([*COPIED.split()[: 12 + i], word, *COPIED.split()[12 + i :]]) for i, word in enumerate(ADDED)],
        [f"I have a rash and joint pain since Monday {word}" for word in ADDED],
    ],
)
def test_copies_of_a_post_with_a_word_added_count_once_and_raise_nothing(copies):
    pipeline = after(said(copies))
    assert pipeline.alerts == []
    assert [counted(pipeline, signal) for signal in ("joint pain", "joint pain:ill")] == [8, 1]


def test_people_who_type_the_same_few_words_count_but_one_text_is_no_outbreak():
    pipeline = after(said(["I have jaundice"] * 40 + [f"I have a rash and jaundice {word}" for word in ADDED[:1]]))
    assert (counted(pipeline, "jaundice:ill"), pipeline.alerts) == (41, [])


def test_200_fans_on_a_singers_pneumonia_raise_nothing():
    pipeline = after(said([f"{opening}, {ending}" for opening, ending in product(FAN_OPENINGS, FAN_ENDINGS)]))
    assert pipeline.alerts == []
    assert counted(pipeline, "pneumonia") == 200
    assert counted(pipeline, "pneumonia:ill") < 5


def test_thirty_reports_of_dengue_alert():
    pipeline = after(said(DENGUE))
    assert summary(pipeline.alerts) == [("outbreak", "GB", label(8), ["dengue:ill"])]
    assert pipeline.alerts[0].evidence["observed"] >= 25


def daily_views(factor, days=12 * 7):
    usual = cycle([900, 1_000, 1_100, 950, 1_050])
    return [view(start(day / 7), next(usual) * factor(day), "day") for day in range(days)]


@pytest.mark.parametrize("day", [70, 73, 76])
def test_one_day_of_bot_views_raises_nothing_as_it_happens_or_later(day):
    pipeline, views = Pipeline(), daily_views(lambda one: 200 if one == day else 1)
    for known in (day + 1, day + 2, len(views)):
        assert pipeline.send([*views[:known], tick(start(known / 7) - 1)]) == []
    assert max(pipeline.counts().values()) > 150_000


def test_a_rise_of_a_page_over_days_alerts_on_its_second_day():
    views = daily_views(lambda day: 20 if day >= 70 else 1, days=72)
    (alert,) = Pipeline().send([*views, tick(start(72 / 7) - 1)])
    assert (alert.week, alert.evidence["days"]) == (label(10), {"2022-03-14": 18_000, "2022-03-15": 20_000})
