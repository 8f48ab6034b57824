"""Gather the evidence of a rise from what its source keeps."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from weekcast.engine.alerting.evidence.course import Course, by_day, day_hints
from weekcast.engine.alerting.evidence.posts import PostEvidence
from weekcast.engine.board.counts import Counts
from weekcast.engine.geography import Geography
from weekcast.schemas.sources import ILL, NEWS, POST, kind_of
from weekcast.schemas.times import DAY_SECONDS
from weekcast.schemas.weeks import Calendar

Details = dict[str, Any]


class Gatherer:
    """All but `history` is about an alert's first week. What the week's ids took with them is left out."""

    def __init__(self, calendar: Calendar, geography: Geography, counts: Counts) -> None:
        self._calendar, self._geography, self._counts = calendar, geography, counts

    def of_series(self, source: str, region: str, signal: str, course: Course, first: int, until: int) -> Details:
        kind, name = kind_of(source), signal.split("/", 1)[-1]
        if kind.has_authors and signal.endswith(ILL):
            return self.of_authors(region, [signal.removesuffix(ILL)], course, first, until)
        details = self._course(course, first, until)
        if kind.counts_pages:
            views = [tally.daily[name] for tally in self._counts.tallies(source, first) if name in tally.daily]
            self._add_days(details, source, first, [sum(day) or None for day in zip(*views, strict=True)])
        elif source == NEWS and (articles := self._counts.articles.evidence(first, region, name)):
            details["articles"] = articles
            self._add_days(details, source, first, self._story_days(first, region, name))
        return details

    def of_authors(self, region: str, concepts: Collection[str], course: Course, first: int, until: int) -> Details:
        """Of those who reported all of the concepts."""
        details = self._course(course, first, until)
        if judged := self._counts.profiles.reports(first):
            posts = PostEvidence(judged, self._geography, region, concepts)
            details |= posts.fields()
            details["hints"] += posts.hints()
            self._add_days(details, POST, first, posts.days())
        return details

    def _course(self, course: Course, first: int, until: int) -> Details:
        return {"history": course.history(self._calendar, first, until), "hints": list(course.hints(first))}

    def _add_days(self, details: Details, source: str, week: int, counts: Sequence[float | None] | None) -> None:
        """Days after the source's newest event are left out: nothing is known of them yet."""
        if counts:
            newest = max(newest for _, newest in self._counts.activity[source].values())
            days = int(newest - self._calendar.start(week)) // DAY_SECONDS + 1
            details["days"] = by_day(self._calendar, week, counts[:days])
            details["hints"] += day_hints(details["days"])

    def _story_days(self, week: int, region: str, signal: str) -> list[int]:
        days = Counter(
            int(one[0].time - self._calendar.start(week)) // DAY_SECONDS
            for one in self._counts.articles.about(week, region, signal)
        )
        return [days[day] for day in range(7)]
