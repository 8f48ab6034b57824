"""The page on topics over time and place."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from markupsafe import Markup
from msgspec import Struct

from weekcast.models.topics.corpus import MIN_AUTHORS
from weekcast.models.topics.model import TopicModel
from weekcast.models.topics.prevalence import MIN_PLACES, Correlation, Prevalence, correlate
from weekcast.schemas.weeks import Calendar
from weekcast.web.charts import chart, for_any_screen
from weekcast.web.charts.layers import BLUE, Line, Points
from weekcast.web.pages import render
from weekcast.web.words import ENGLISH
from weekcast.web.words.names import region_name

_PER = 1_000
_TOPICS_IN_GRID = 12
_TOPICS_PER_PLACE = 3


class _Topic(Struct):
    column: int
    title: str
    words: list[list[str]]
    """For each language, a line for each topic that bears this name."""
    share: float
    correlation: Correlation | None
    charts: list[Markup]


class _Place(Struct):
    name: str
    posts: int
    volume: float
    incidence: float | None
    shares: np.ndarray
    leading: list[_Topic]


def topics_page(
    model: TopicModel,
    labels: Sequence[str],
    prevalence: Prevalence,
    calendar: Calendar,
    incidence: Mapping[str, float],
    keywords: Sequence[str],
    has_control: bool,
) -> str:
    """The whole page. Named topics come first, then the others by their share of the posts.

    With neither `keywords` nor a control sample, each place's posts are its total, so overall volume is not shown.
    """
    adjusted = has_control or bool(keywords)
    topics = _topics(model, labels, prevalence, calendar, incidence, adjusted)
    by_column = {topic.column: topic for topic in topics}
    places = [
        _Place(
            region_name(code),
            posts,
            volume * _PER,
            incidence.get(code),
            shares,
            [by_column[column] for column in np.argsort(-shares)[:_TOPICS_PER_PLACE] if shares[column] > 0],
        )
        for code, posts, volume, shares in zip(
            prevalence.places, prevalence.place_posts, prevalence.place_volumes, prevalence.place_shares, strict=True
        )
    ]
    weekly = partial(chart, calendar=calendar)
    charts = [weekly("Posts", [Line("", prevalence.weeks, prevalence.weekly_posts)], y_label="Posts a week")]
    if adjusted:
        line = Line("", prevalence.weeks, prevalence.weekly_volumes.sum(axis=1) * _PER)
        charts.append(weekly("Adjusted volume, summed over places", [line], y_label=f"Per {_PER:,} posts"))
    return render(
        "topics.html",
        title="Topics over time and place",
        period=ENGLISH.days(calendar.first_day(prevalence.weeks[0]), calendar.last_day(prevalence.weeks[-1])),
        posts=prevalence.posts,
        keywords=keywords,
        languages=list(model.languages),
        language_posts=prevalence.language_posts,
        adjusted=adjusted,
        has_control=has_control,
        has_incidence=bool(incidence),
        overall=correlate(prevalence.places, prevalence.place_volumes, incidence),
        scatter=_scatter(places) if adjusted and incidence else "",
        charts=charts,
        topics=topics,
        grid_topics=topics[:_TOPICS_IN_GRID],
        places=places,
        darkest=np.nanmax(prevalence.place_shares[:, [t.column for t in topics[:_TOPICS_IN_GRID]]], initial=1e-9),
        limits={"authors": MIN_AUTHORS, "places": MIN_PLACES, "per": _PER},
    )


def _topics(
    model: TopicModel,
    labels: Sequence[str],
    prevalence: Prevalence,
    calendar: Calendar,
    incidence: Mapping[str, float],
    adjusted: bool,
) -> list[_Topic]:
    top = [model.top_words(language) for language in model.languages]
    small = partial(chart, calendar=calendar, width=420, height=220)
    topics = []
    for column, label in enumerate(labels):
        members = [index for index, other in enumerate(model.labels()) if other == label]
        words = [[" ".join(by_topic[index]) for index in members] for by_topic in top]
        title = label if label in model.names else f"{label}: {', '.join(top[0][members[0]][:3])}"
        shares = Line("", prevalence.weeks, prevalence.weekly_shares[:, column] * 100)
        charts = [small(title, [shares], y_label="% of discussion")]
        if adjusted:
            volumes = Line("", prevalence.weeks, prevalence.weekly_volumes[:, column] * _PER)
            charts.append(small(f"{title}, adjusted volume", [volumes], y_label=f"Per {_PER:,} posts"))
        volume_by_place = prevalence.place_volumes * prevalence.place_shares[:, column]
        correlation = correlate(prevalence.places, volume_by_place, incidence)
        topics.append(_Topic(column, title, words, prevalence.shares[column], correlation, charts))
    return sorted(topics, key=lambda topic: (labels[topic.column] not in model.names, -topic.share))


def _scatter(places: Sequence[_Place]) -> Markup:
    known = [(place.incidence, place.volume, place.name) for place in places if place.incidence is not None]
    x, y, names = zip(*known, strict=True) if known else ((), (), ())
    draw = partial(
        chart,
        "Adjusted volume against incidence, by place",
        [Points("", x, y, colour=BLUE, notes=names, labelled=True)],
        x_label="Incidence",
        y_label=f"Per {_PER:,} posts",
    )
    return for_any_screen(draw, height=500)
