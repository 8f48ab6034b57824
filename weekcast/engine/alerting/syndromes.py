"""`new_syndrome`: several authors in a region share unexplained symptoms more often than its history explains."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from weekcast.engine.alerting.episodes import Episode, Review, listed, place, rounded, usual
from weekcast.engine.alerting.evidence.course import WEEKS_BEFORE, Course
from weekcast.engine.alerting.evidence.gathering import Details, Gatherer
from weekcast.engine.alerting.rises import ELEVATED_Z, Rise, Surge, rises_near, runs
from weekcast.engine.alerting.sources import first_change
from weekcast.engine.board.collapses import Collapses
from weekcast.engine.board.counts import Counts
from weekcast.engine.geography import Geography
from weekcast.engine.messages import UNPLACED
from weekcast.models.detectors.tails import critical_z
from weekcast.models.syndromes.excess import PatternCount, excess
from weekcast.models.syndromes.patterns import KnownIllness, Pattern, clear_symptoms
from weekcast.models.syndromes.vectors import author_vector
from weekcast.schemas.outputs import Alert
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import POST
from weekcast.schemas.syndromes import Known
from weekcast.schemas.wording import amount

_JOIN = " + "
_RECENT_WEEKS, _LAST_YEAR = 26, range(-55, -48)
_ALPHA, _LEAST_PATTERNS = 0.005, 50
_LEAST_RATIO = 2.0
_HOLDING_AUTHORS = 3
_LISTED_PATTERNS = 10


@dataclass
class _WeekAuthors:
    """Authors by region."""

    posts: dict[str, float]
    symptoms: Counter[tuple[str, str]] = field(default_factory=Counter)
    patterns: Counter[tuple[str, Pattern]] = field(default_factory=Counter)

    def tally(self, region: str, pattern: Pattern) -> PatternCount:
        with_each = [self.symptoms[region, symptom] for symptom in pattern]
        return PatternCount(self.patterns[region, pattern], self.posts[region], with_each)


_Weeks = dict[int, _WeekAuthors]


class SyndromeWatch:
    def __init__(
        self, settings: Settings, geography: Geography, counts: Counts, collapses: Collapses, known: Known
    ) -> None:
        self._settings, self._calendar = settings.syndromes, settings.calendar
        self._geography, self._counts, self._collapses = geography, counts, collapses
        self._gatherer = Gatherer(settings.calendar, geography, counts)
        self._known = KnownIllness(known.clusters, settings.syndromes.similarity)
        self._read = lru_cache(maxsize=65_536)(self._symptoms_and_patterns)
        self._versions: dict[int, int] = {}
        self._closed: int | None = None
        self._weeks: dict[int, _WeekAuthors] = {}
        self._rises: dict[int, list[Rise]] = {}

    def reviews(self, closed: int) -> Iterator[Review]:
        versions = self._counts.versions.get(POST, {})
        first = first_change(self._versions, versions, self._closed, closed)
        if first is None or not versions or not self._settings.enabled:
            return
        self._weeks |= {week: self._count(week) for week in versions if self._versions.get(week) != versions[week]}
        self._versions, self._closed = dict(versions), closed
        missing = self._collapses.weeks(POST, closed)
        usable = {week: one for week, one in self._weeks.items() if week not in missing and week <= closed + 1}
        self._rises = {week: rises for week, rises in self._rises.items() if week < first}
        self._rises |= {week: self._judge(usable, week, week > closed) for week in usable if week >= first}
        found = runs(self._rises, self._geography, _share_a_symptom, self._settings.min_authors)
        near = rises_near(self._rises, self._geography)

        def holds(region: str, signals: Sequence[str], week: int) -> bool:
            return any(_symptoms(rise.signal) <= set(signals) for rise in near(region, week))

        def details(alert: Alert, until: int) -> Details:
            week, pattern = self._calendar.parse(alert.week), tuple(alert.evidence["symptoms"])
            course = self._course(usable, alert.region, pattern, range(week - WEEKS_BEFORE, until + 1), closed)
            return self._gatherer.of_authors(alert.region, pattern, course, week, until)

        yield Review("new_syndrome", POST, list(map(self._episode, found)), holds, details=details)

    def _course(self, usable: _Weeks, region: str, pattern: Pattern, weeks: range, closed: int) -> Course:
        seen = {week: one for week, one in usable.items() if week < weeks.stop and region in one.posts}
        judged = {week: _excess(usable, week, region, pattern, week > closed) for week in weeks if week in seen}
        return Course(
            {week: one.patterns[region, pattern] for week, one in seen.items()},
            {week: found[0] for week, found in judged.items() if found},
            {week: one.posts[region] for week, one in seen.items()},
        )

    def _count(self, week: int) -> _WeekAuthors:
        by_region = self._counts.week(POST, week)
        found = _WeekAuthors({region: counts[ALL] for region, counts in by_region.items() if ALL in counts})
        for profile, authors in self._counts.profiles.week(week).items():
            if profile.ill and profile.cues and not profile.echo:
                symptoms, patterns = self._read(profile.ill, profile.cues)
                for region in self._geography.containing(profile.region):
                    if region != UNPLACED:
                        for symptom in symptoms:
                            found.symptoms[region, symptom] += authors
                        for pattern in patterns:
                            found.patterns[region, pattern] += authors
        return found

    def _symptoms_and_patterns(
        self, ill: tuple[str, ...], cues: tuple[tuple[str, float], ...]
    ) -> tuple[Pattern, list[Pattern]]:
        # How many posts an author wrote is not kept. It only scales the vector, which changes no cosine.
        vector = author_vector(dict(cues), 1, self._settings)
        symptoms = clear_symptoms(vector, ill)
        return symptoms, self._known.unexplained(vector, symptoms)

    def _judge(self, weeks: _Weeks, week: int, is_open: bool) -> list[Rise]:
        now, rises = weeks[week], []
        needed = critical_z(_ALPHA / max(len(now.patterns), _LEAST_PATTERNS))
        for (region, pattern), authors in now.patterns.items():
            if authors < _HOLDING_AUTHORS or region not in now.posts:
                continue
            if found := _excess(weeks, week, region, pattern, is_open):
                expected, z = found
                alarm = z > needed and authors >= max(self._settings.min_authors, _LEAST_RATIO * expected)
                if z > ELEVATED_Z:
                    rises.append(Rise(region, _JOIN.join(pattern), float(authors), expected, z, alarm))
        return rises

    def _episode(self, run: Surge) -> Episode:
        lead, symptoms = run.lead, sorted(_symptoms(*(rise.signal for rise in run.onset)))
        message = (
            f"{self._calendar.label(run.first)}: {amount(lead.observed)} authors{place(lead.region)} reported "
            f"{listed(lead.signal.split(_JOIN))} together, where {usual(lead.expected)}. "
            "No known illness explains this."
        )
        if others := sorted(set(symptoms) - _symptoms(lead.signal)):
            message += f" Also seen with these: {listed(others)}."
        patterns = [
            {"symptoms": one.signal.split(_JOIN), "region": one.region}
            | {"observed": rounded(one.observed), "expected": rounded(one.expected)}
            for one in run.onset[:_LISTED_PATTERNS]
        ]
        evidence = patterns[0] | {"patterns": patterns}
        return Episode(lead.region, run.first, symptoms, message, evidence, run.weeks, _symptoms(*run.strongest))


def _excess(weeks: _Weeks, week: int, region: str, pattern: Pattern, is_open: bool) -> tuple[float, float] | None:
    """The expected number of authors and the week's score, or None if the region has no recent week."""
    recent, last_year = (
        [one.tally(region, pattern) for lag in lags if (one := weeks.get(week + lag)) and region in one.posts]
        for lags in (range(-_RECENT_WEEKS, 0), _LAST_YEAR)
    )
    if not recent:
        return None
    tally = weeks[week].tally(region, pattern)
    found = excess(tally, recent, is_open)
    # It may come back every year.
    return max(found, excess(tally, last_year, is_open)) if any(one.authors for one in last_year) else found


def _symptoms(*signals: str) -> set[str]:
    return {symptom for signal in signals for symptom in signal.split(_JOIN)}


def _share_a_symptom(run: Surge, rise: Rise, week: int) -> bool:
    return not _symptoms(*run.strongest).isdisjoint(_symptoms(rise.signal))
