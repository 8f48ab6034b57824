"""Rises that come from a new edition of the built-in terms or from changed settings, and not from more illness.

With a new edition a series can step up: its concept was part of a wider one, its language had no terms, or mentions
that were always there are taken for reports. The step is what the series shows in its first weeks, as far as one of
these can account for it. A series that the settings have redefined may step by any amount. The detector sees the step
added to the old weeks, so that it is no outbreak and hides no later one. The stored counts stay as they are.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from weekcast.engine.alerting.rises import Rise
from weekcast.engine.alerting.table import WatchTable
from weekcast.engine.board.counts import Counts
from weekcast.engine.geography import Geography
from weekcast.engine.messages import VOCABULARY
from weekcast.engine.redefined import is_among
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import ILL, NEWS, kind_of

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

Judge = Callable[[WatchTable, range], dict[int, list[Rise]]]


class VocabularyChanges:
    """All the changes in one source of texts."""

    def __init__(self, counts: Counts, geography: Geography, source: str) -> None:
        self._counts, self._source = counts, source
        self._change = cache(partial(_Change, counts, geography, source))

    def rises(self, table: WatchTable, weeks: range, judge: Judge) -> dict[int, list[Rise]]:
        counts, source = self._counts, self._source
        active = counts.activity.get(source, ()) if kind_of(source).counts_texts else ()
        if old := [week for week in active if any(one.vocabulary < VOCABULARY for one in counts.tallies(source, week))]:
            judge = partial(self._change(max(old), None).rises, judge=judge)
        for week, names in counts.redefinitions(source).items():
            judge = partial(self._change(week, frozenset(names)).rises, judge=judge)
        return judge(table, weeks)


class _Change:
    """It took effect in or after the week `last_old`. Without `redefined` signals, it is that of the built-in terms."""

    def __init__(
        self, counts: Counts, geography: Geography, source: str, last_old: int, redefined: frozenset[str] | None
    ) -> None:
        self._counts, self._geography, self._source = counts, geography, source
        self._last_old, self._redefined = last_old, redefined
        self._before: list[int] = []
        self._first: list[int] = []
        self._versions: list[tuple[int, int]] = []
        self._steps: dict[int, float] = {}
        """By column of the source's table."""

    def rises(self, table: WatchTable, weeks: range, judge: Judge) -> dict[int, list[Rise]]:
        """Old weeks are judged as they were. The others are judged against old weeks that have the steps added."""
        if not weeks:
            return {}
        self._refresh(table)
        start, settled = self._first[0], self._first[-1] + 1
        as_counted = judge(table, range(weeks.start, min(weeks.stop, settled)))
        steps = np.zeros(len(table.keys))
        steps[list(self._steps)] = list(self._steps.values())
        found = judge(table.lifted(steps, start), range(max(weeks.start, start), weeks.stop))
        for week, rises in as_counted.items():
            # An alert that was raised before a step was known keeps its support.
            own = found.setdefault(week, [])
            known = {rise[:2] for rise in own}
            own += [rise._replace(alarm=rise.alarm and week < start) for rise in rises if rise[:2] not in known]
        return found

    def _refresh(self, table: WatchTable) -> None:
        """Work the steps out again if one of the weeks that they rest on has changed."""
        counts, source = self._counts, self._source
        weeks = sorted(counts.activity[source])
        self._before = [week for week in weeks if week <= self._last_old][-_WEEKS_BEFORE:]
        # The last old week may have been finished by the new edition.
        self._first = [week for week in weeks if week >= self._last_old][: 1 + _WEEKS_AFTER]
        versions = [(week, counts.versions[source][week]) for week in self._before + self._first]
        if versions == self._versions:
            return
        self._versions, self._steps = versions, {}
        for week in filter(table.rows.__contains__, self._first):
            in_new_languages, row = self._in_new_languages(week), table.rows[week]
            for column in row.columns[row.values > 1].tolist():
                region, signal = table.keys[column][:2]
                step = self._step(region, signal.removeprefix(f"{NEWS}/"), week, in_new_languages)
                self._steps[column] = max(step, self._steps.get(column, 0.0))

    def _step(self, region: str, name: str, week: int, in_new_languages: Counter[tuple[str, str]]) -> float:
        """How much of a week's count above the old weeks' the change can account for."""
        concept, counted = name.removesuffix(ILL), self._counts.week(self._source, week).get(region, {}).get(name, 0.0)
        excess = max(counted - self._most(region, name), 0.0)
        if self._redefined is not None:
            return excess * is_among(name, self._redefined)
        # Once a week's ids are forgotten, its languages are too.
        if (
            not excess
            or concept in _ADDED
            or all(tally.forgotten for tally in self._counts.tallies(self._source, week))
        ):
            return excess
        # More articles are placed, too, so any of them may have been about this region.
        where = ALL if self._source == NEWS else region
        unused = self._most(where, concept) - self._most(region, name)
        wider = self._most(where, _SPLIT_FROM[concept]) if concept in _SPLIT_FROM else 0.0
        return min(excess, unused + wider + in_new_languages[region, concept])

    def _most(self, region: str, name: str) -> float:
        """The usual high of a series under the old edition, without the week that both may have read."""
        weeks = self._before[:-1] or self._before
        return max(self._counts.week(self._source, week).get(region, {}).get(name, 0.0) for week in weeks)

    def _in_new_languages(self, week: int) -> Counter[tuple[str, str]]:
        """Texts in the languages that had no terms, by region and concept."""
        if self._source == NEWS:
            texts = [
                (one.lang, one.region, one.signals) for copies in self._counts.articles.stories(week) for one in copies
            ]
        else:
            texts = [(one.lang, one.region, one.ill) for one, _ in self._counts.profiles.reports(week)]
        return Counter(
            (whole, concept)
            for lang, region, concepts in texts
            if lang in _NEW_LANGUAGES
            for whole in self._geography.containing(region)
            for concept in concepts
        )
