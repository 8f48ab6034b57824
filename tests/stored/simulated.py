"""The simulated input of the stored samples. No text here was written by a real person.

Weeks are numbered from 0, which is 2021-W32. `RUNNING` is the week that is still open when a sample is stored.
"""

import math
import random
from datetime import UTC, datetime, timedelta

RUNNING = 34
FLU, MEASLES = "simulated-flu", "simulated-measles"

SETTINGS = f"""\
retention_weeks = 5200  # Ids are forgotten by the wall clock, and a sample has to work in any year.

[[targets]]
name = "{FLU}"
only = "signals.txt"
threshold = 5.0

[topics]
model = "topics.json"

[delivery]
max_age_weeks = 5200

[[delivery.webhook]]
name = "team"
url_env = "SAMPLE_WEBHOOK"
"""
SIGNALS = "en.wikipedia/Influenza\nfever:ill\nflu\n"

EVERYDAY = (
    "The football match last night was the best of the season and the goalkeeper saved a penalty",
    "Making vegetable soup and fresh bread in the kitchen for the whole family this evening",
)
FEVER = "I woke up with a fever and I can barely move"
_VOMITING = "I have been vomiting since last night and I feel awful"
_ENDINGS = ("honestly", "today", "of all days", "what a week", "oh well", "as usual", "believe it or not")
_OUTBREAK_WEEK = 30


def _moment(week, day):
    return datetime(2021, 8, 9, tzinfo=UTC) + timedelta(weeks=week, days=day)


def time(week, day=0):
    return _moment(week, day).strftime("%Y-%m-%dT%H:%M:%SZ")


def label(week):
    return _moment(week, 0).strftime("%G-W%V")


def flu_rate(week):
    return round(1 + 9 * math.exp(-0.5 * ((week - 22) / 4) ** 2), 2)


def post(id, week, text=EVERYDAY[0], **more):
    return {"type": "post", "id": id, "time": time(week, 2), "text": text, "author": f"by-{id}", "region": "GB"} | more


def official(target, week, value, issued=None):
    issued = issued or time(week + 1, 1)
    return {"type": "official", "target": target, "region": "GB", "week": label(week), "value": value, "issued": issued}


def measles_figure(value):
    """The newest figure of its series, which the samples hold as 200 for 22."""
    return official(MEASLES, RUNNING - 1, value)


def history():
    """Every kind of event up to the running week, with a flu season, an outbreak of vomiting and a mistyped figure."""
    draw = random.Random(0)
    for week in range(RUNNING + 1):
        rate = flu_rate(week)
        texts = [FEVER] * round(1 + rate / 2) + [_VOMITING] * (25 if week == _OUTBREAK_WEEK else 0)
        for i, text in enumerate(texts + draw.choices(EVERYDAY, k=40)):
            ending = " ".join(draw.sample(_ENDINGS, 3))  # Copies of one text would count for one author only.
            yield post(f"p{week}-{i}", week, f"{text}, {ending}", region=("GB-ENG", "GB-SCT")[i % 2])
        for page, views in (("Influenza", 900 * rate), ("Chess", 3000)):
            view = {"project": "en.wikipedia", "page": page, "views": round(views * draw.uniform(0.9, 1.1))}
            yield {"type": "pageview", "time": time(week), "period": "week"} | view
        for i, text in enumerate(("The council has approved a new bridge.", "Hospitals report more influenza.")):
            yield {"type": "news", "id": f"n{week}-{i}", "time": time(week, 1), "text": text, "region": "GB"}
        yield {"type": "signal", "week": label(week), "source": "trends", "name": "flu", "value": round(8 * rate)}
        if week < RUNNING - 3:
            yield official(FLU, week, round(0.9 * rate, 2))
            yield official(FLU, week, rate, issued=time(week + 2, 1))
        if week < RUNNING - 1:
            yield official(MEASLES, week, draw.randint(19, 25))
    yield measles_figure(200)
    yield {"type": "delete", "id": "p3-0", "author": "by-p3-0"}
    yield {"type": "delete", "id": "p4-0"}
    yield {"type": "delete", "id": "p5-20"}


def table_to_import():
    """One revised figure and two new ones."""
    rows = [
        f"{label(week)},{flu_rate(week) + 0.2:.2f},{time(RUNNING)[:10]}" for week in range(RUNNING - 4, RUNNING - 1)
    ]
    return "\n".join(["week,value,issued", *rows, ""])


def running_posts(name):
    return [post(f"{name}-{i}", RUNNING) for i in range(12)]
