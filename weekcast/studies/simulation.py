"""Simulated flu seasons as events, for the demo and for tests. No text here was written by a real person."""

from collections.abc import Iterator, Sequence

import numpy as np

from weekcast.schemas.events import Event, News, Official, Pageview, Post
from weekcast.schemas.times import DAY_SECONDS, WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

TARGET = "simulated-flu"

_ILL = (
    "I woke up with {}",
    "I have had {} since last night",
    "I am coming down with {}",
    "Home today because I have {}",
    "I have {} and I feel awful",
)
"""Short enough that the number after each makes it no near-copy of the others."""
_COMPLAINTS = ("a fever", "a cough", "the flu", "a sore throat", "a fever and a cough", "a headache")
_EVERYDAY = (
    "The match last night was the best of the season",
    "Does anyone know a good place for lunch near the station",
    "Just finished a book that I could not put down",
    "The train is late again and it is starting to rain",
    "Making soup for the whole family this evening",
)
_ENDINGS = ("honestly", "today", "of all days", "what a week", "oh well", "as usual", "believe it or not")
_PAGES = {
    "Influenza": 0.8,
    "Fever": 0.5,
    "Cough": 0.45,
    "Oseltamivir": 0.9,
    "Pneumonia": 0.3,
    "Aspirin": 0.1,
    "Chess": 0,
}
"""Each page's views grow as the rate to this power."""


def flu_rates(weeks: int, seed: int = 0) -> np.ndarray:
    """Cases per 1,000 in each week from early August on, with one wave a winter of varying time, width and height."""
    random, t = np.random.default_rng(seed), np.arange(weeks)
    rates = np.full(weeks, 0.6)
    for season in range(weeks // 52 + 1):
        peak, width, height = 52.18 * season + random.normal(24, 3), random.uniform(3, 5), random.uniform(7, 15)
        rates += height * np.exp(-0.5 * ((t - peak) / width) ** 2)
    return rates * random.lognormal(0, 0.04, weeks)


def simulate(
    calendar: Calendar = Calendar.ISO,
    weeks: int = 200,
    posts_per_week: int = 200,
    regions: Sequence[str] = ("GB",),
    seed: int = 0,
) -> Iterator[list[Event]]:
    """Each week's events in order of time, from August 2021 on. Official figures come two weeks late."""
    random, first = np.random.default_rng(seed + 1), calendar.week(2021, 32)
    rates = flu_rates(weeks, seed)
    for number, rate in enumerate(rates.tolist()):
        start, timed = calendar.start(first + number), list[tuple[float, Event]]()
        for i, draw in enumerate(random.random((posts_per_week, 6)).tolist()):
            is_ill = draw[0] < 0.01 + 0.012 * rate
            text = _pick(_ILL, draw[1]).format(_pick(_COMPLAINTS, draw[2])) if is_ill else _pick(_EVERYDAY, draw[1])
            time, author = start + int(draw[3] * WEEK_SECONDS), f"simulated-{int(draw[4] * 20 * posts_per_week)}"
            text = f"{text if is_ill else f'{text}, {_pick(_ENDINGS, draw[5])}'} ({number}.{i})"
            timed.append((time, Post(f"p{number}-{i}", time, text, author, region=regions[i % len(regions)])))
        for day in range(7):
            time = start + day * DAY_SECONDS
            for page, power in _PAGES.items():
                views = round(2_000 * rate**power * random.lognormal(0, 0.15))
                timed.append((time, Pageview(time, "en.wikipedia", page, views, "day")))
        for i in range(2 + random.poisson(0.4 * rate)):
            time = start + int(random.random() * WEEK_SECONDS)
            text = "The council has approved a new bridge." if i < 2 else "Hospitals report more cases of influenza."
            timed.append((time, News(f"n{number}-{i}", time, text, region=regions[0])))
        for i, region in enumerate(regions if number >= 2 else ()):
            issued, value = start + 4.5 * DAY_SECONDS, round(float(rates[number - 2]) * (1 + i / 10), 2)
            timed.append((issued, Official(TARGET, region, calendar.label(first + number - 2), value, issued)))
        yield [event for _, event in sorted(timed, key=lambda pair: pair[0])]


def _pick(choices: Sequence[str], draw: float) -> str:
    return choices[int(draw * len(choices))]
