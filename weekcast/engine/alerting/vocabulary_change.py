"""Rises that come from a new edition of the built-in terms, and not from more illness.

With a new edition a series can step up: its concept was part of a wider one, its language had no terms, or mentions that
were always there are taken for reports. The step is what the series shows in its first weeks, as far as one of these can
account for it. Only a rise beyond the step is an alarm. The counts stay as they are.
"""

from collections import Counter
from math import sqrt

from weekcast.engine.alerting.rises import Rise
from weekcast.engine.board.counts import ILL, Counts
from weekcast.engine.geography import Geography
from weekcast.engine.messages import VOCABULARY
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import NEWS

_SPLIT_FROM = {
    **{f"hepatitis {kind}": "hepatitis" for kind in "abcde"},
    "meningococcal disease": "meningitis",
    "pneumococcal disease": "pneumonia",
    "japanese encephalitis": "encephalitis",
    "tick-borne encephalitis": "encephalitis",
    "cryptosporidiosis": "parasitic infection",
    "giardiasis": "parasitic infection",
}
_ADDED = frozenset({
    "creutzfeldt-jakob disease", "echinococcosis", "haemophilus influenzae infection", "hendra virus infection",
    "paratyphoid", "trichinellosis", "tularemia", "yersiniosis",
})  # fmt: skip
"""Most of their names were not counted at all, so nothing bounds their step."""
_NEW_LANGUAGES = frozenset({"ar", "hi", "id", "ja", "ms", "ru", "tr", "zh"})
_WEEKS_BEFORE, _WEEKS_AFTER = 8, 2
_WEEKS_TO_ADAPT = 60
"""By then the detectors have a year of the new edition's counts."""
_NOISE_DEVIATIONS = 2


class VocabularyChange:
    """Where the weeks that an earlier edition read give way to the others, in one source of texts."""

    def __init__(self, counts: Counts, geography: Geography, source: str) -> None:
        self._counts, self._geography, self._source = counts, geography, source
        weeks = sorted(counts.activity.get(source, ()))
        old = [week for week in weeks if any(one.vocabulary < VOCABULARY for one in counts.tallies(source, week))]
        self._before = old[-_WEEKS_BEFORE:]
        # The last old week may have been finished by the new edition.
        self._first = [week for week in weeks if week >= old[-1]][: 1 + _WEEKS_AFTER] if old else []
        self._in_new_languages: dict[int, Counter[tuple[str, str]]] = {}

    def without_steps(self, rises: dict[int, list[Rise]], ratio: float) -> dict[int, list[Rise]]:
        """The rises, with no alarm for those that are less than `ratio` times what the step lets one expect."""
        if not self._first:
            return rises
        concerned = range(self._first[0], self._first[-1] + _WEEKS_TO_ADAPT)
        return {
            week: [self._judged(rise, week, ratio) for rise in found] if week in concerned else found
            for week, found in rises.items()
        }

    def _judged(self, rise: Rise, week: int, ratio: float) -> Rise:
        if not rise.alarm:
            return rise
        name = rise.signal.removeprefix(f"{NEWS}/")
        step = max(self._step(rise.region, name, one) for one in self._first if one <= week)
        level = max(rise.expected, step + self._most(rise.region, name))
        return rise._replace(alarm=not step or rise.observed > ratio * level + _NOISE_DEVIATIONS * sqrt(level))

    def _step(self, region: str, name: str, week: int) -> float:
        """How much of a week's count above the old weeks' the change can account for."""
        concept, counted = name.removesuffix(ILL), self._counts.week(self._source, week).get(region, {}).get(name, 0.0)
        excess = max(counted - self._most(region, name), 0.0)
        # Once a week's ids are forgotten, its languages are too.
        if concept in _ADDED or all(tally.forgotten for tally in self._counts.tallies(self._source, week)):
            return excess
        # More articles are placed, too, so any of them may have been about this region.
        where = ALL if self._source == NEWS else region
        unused = self._most(where, concept) - self._most(region, name)
        wider = self._most(where, _SPLIT_FROM[concept]) if concept in _SPLIT_FROM else 0.0
        return min(excess, unused + wider + self._new_languages(week)[region, concept])

    def _most(self, region: str, name: str) -> float:
        """The usual high of a series under the old edition, without the week that both may have read."""
        weeks = self._before[:-1] or self._before
        return max(self._counts.week(self._source, week).get(region, {}).get(name, 0.0) for week in weeks)

    def _new_languages(self, week: int) -> Counter[tuple[str, str]]:
        """Texts in the languages that had no terms, by region and concept."""
        if week not in self._in_new_languages:
            articles = (article for copies in self._counts.articles.stories(week) for article in copies)
            texts = ((one.lang, one.region, one.signals) for one in articles)
            self._in_new_languages[week] = Counter(
                (whole, concept)
                for lang, region, concepts in texts
                if lang in _NEW_LANGUAGES
                for whole in self._geography.containing(region)
                for concept in concepts
            )
        return self._in_new_languages[week]
