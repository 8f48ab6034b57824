"""What the authors behind an alert wrote, in numbers that name nobody."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from weekcast.engine.board.independence import Independence
from weekcast.engine.board.profiles import Judged, by_author
from weekcast.engine.geography import Geography
from weekcast.engine.word_shares import common_words

_LISTED_SYMPTOMS, _LISTED_WORDS = 10, 15
_LEAST_FOR_A_SYMPTOM = 3
"""Alerts travel widely, and one author's other illness could be traced to a public post."""
_WORTH_A_HINT = 0.3


class PostEvidence:
    """Of one week's reports from a region whose authors have all of the concepts."""

    def __init__(self, judged: Judged, geography: Geography, region: str, concepts: Collection[str]) -> None:
        wanted = frozenset(concepts)
        about = {report.author for report, _ in judged if not wanted.isdisjoint(report.ill)}
        theirs = [pair for pair in judged if pair[0].author in about]
        self._authors = [
            (profile, own)
            for profile, own in by_author(theirs)
            if not profile.echo and wanted.issubset(profile.ill) and region in geography.containing(profile.region)
        ]
        self._wanted = wanted
        self._standings = Counter(
            standing
            for report, standing in theirs
            if not wanted.isdisjoint(report.ill) and region in geography.containing(report.region)
        )

    def fields(self) -> dict[str, Any]:
        """The mix of symptoms, the languages and the words are given with their numbers of authors."""
        symptoms = Counter(concept for profile, _ in self._authors for concept in profile.ill)
        symptoms = Counter({concept: n for concept, n in symptoms.items() if n >= _LEAST_FOR_A_SYMPTOM})
        languages = Counter(own[0].lang for _, own in self._authors if own[0].lang)
        shares = ((report.author, report.words) for _, own in self._authors for report in own)
        return {
            "mix": _commonest(symptoms, _LISTED_SYMPTOMS),
            "languages": _commonest(languages, len(languages)),
            "copies": round(self._share(Independence.COPY, Independence.ECHO), 2),
            "words": common_words(shares, _LISTED_WORDS),
        }

    def days(self) -> list[int] | None:
        """Each author counts on the day of their first report. None if some reports have no day."""
        days = Counter(
            min(report.day for report in own if not self._wanted.isdisjoint(report.ill)) for _, own in self._authors
        )
        return None if days[-1] else [days[day] for day in range(7)]

    def hints(self) -> Iterator[str]:
        if (copies := self._share(Independence.COPY, Independence.ECHO)) >= _WORTH_A_HINT:
            yield f"{copies:.0%} of the reports were copies of others. They are left out."
        if (hearsay := self._share(Independence.HEARSAY)) >= _WORTH_A_HINT:
            yield f"{hearsay:.0%} of the reports were about a person whom many named. They are left out."

    def _share(self, *standings: Independence) -> float:
        return sum(self._standings[one] for one in standings) / max(self._standings.total(), 1)


def _commonest(counts: Counter[str], most: int) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:most])
