"""`outbreak`: a series is far above what its past lets one expect."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from weekcast.engine.alerting.episodes import QUIET_WEEKS, Episode, Review, listed, place, rounded, usual
from weekcast.engine.alerting.evidence.course import Course
from weekcast.engine.alerting.evidence.gathering import Details, Gatherer
from weekcast.engine.alerting.rises import Rise, Surge, rises_near, runs
from weekcast.engine.alerting.screening import Screen
from weekcast.engine.alerting.sources import SourceTable, official_table
from weekcast.engine.alerting.table import WatchedKey, WatchTable
from weekcast.engine.alerting.vocabulary_change import VocabularyChanges
from weekcast.engine.board.collapses import Collapses
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.signal_matrix import Panels
from weekcast.engine.geography import Geography
from weekcast.engine.patterns import matches_source
from weekcast.models.contract import Figures
from weekcast.models.detectors import Detector
from weekcast.models.periods import Periods
from weekcast.models.syndromes.illnesses import same_illness
from weekcast.schemas.outputs import Alert
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import ILL, OFFICIAL, kind_of, own_name
from weekcast.schemas.strata import shown_signal, split_stratum, with_stratum
from weekcast.schemas.wording import amount

_NAMED_SIGNALS, _LISTED_SERIES = 5, 20
_ESCALATION = 2.0
"""A later rise that is this many times anything in a run is an event of its own."""
_MEMORY_WEEKS, _WEEKS_PER_ALERT = 104, 26
_OVERDUE_WEEKS = 8


class OutbreakWatch:
    def __init__(
        self,
        settings: Settings,
        geography: Geography,
        counts: Counts,
        collapses: Collapses,
        panels: Panels,
        figures: FigureBook,
    ) -> None:
        self._settings, self._geography, self._counts, self._figures = settings, geography, counts, figures
        self._new_table = partial(SourceTable, settings, geography, counts, panels)
        self._collapses = collapses
        self._tables: dict[str, SourceTable] = {}
        self._changes: dict[str, VocabularyChanges] = {}
        self._rises: dict[str, dict[int, list[Rise]]] = {}
        self._seen_figures: list[Figures] | None = None
        self._official = WatchTable(tallied=False)
        self._gatherer = Gatherer(settings.calendar, geography, counts)

    def reviews(self, closed: int) -> Iterator[Review]:
        for source in sorted(self._counts.activity):
            if self._is_watched(source) and self._judge_counts(source, closed):
                yield self._review(source, closed)
        if self._is_watched(OFFICIAL) and self._judge_figures():
            yield self._review(OFFICIAL, closed)

    def _is_watched(self, source: str) -> bool:
        return matches_source(self._settings.alerts.sources, source)

    def _screen(self, source: str) -> Screen:
        alerts, setting = self._settings.alerts, kind_of(source).least_setting
        least = getattr(alerts, setting) if setting else 0
        ratio = alerts.min_ratio if alerts.method == "default" and source != OFFICIAL else 1.0
        return Screen(self._settings.calendar, Detector(alerts), least, ratio)

    def _judge_counts(self, source: str, closed: int) -> bool:
        """Judge the weeks that have changed, and all after them. Return whether there were any."""
        if source not in self._tables:
            self._tables[source] = self._new_table(source)
            self._changes[source] = VocabularyChanges(self._counts, self._geography, source)
        first, table = self._tables[source].refresh(closed), self._tables[source].table
        if first is None:
            return False
        weeks = range(first, min(closed + 1, max(table.rows)) + 1)
        judge = partial(self._screen(source).rises, missing=self._collapses.weeks(source, closed), closed=closed)
        fresh = self._changes[source].rises(table, weeks, judge)
        self._rises[source] = {week: one for week, one in self._rises.get(source, {}).items() if week < first} | fresh
        return True

    def _judge_figures(self) -> bool:
        figures, seen = list(map(self._figures.as_issued, self._figures.series())), self._seen_figures
        if seen is not None and list(map(id, seen)) == list(map(id, figures)):
            return False
        self._seen_figures, table = figures, official_table(self._settings, self._figures)
        self._official = table
        weeks = range(min(table.rows, default=0), max(table.rows, default=0) + 1)
        self._rises[OFFICIAL] = self._screen(OFFICIAL).rises(table, weeks, (), weeks[-1])
        return True

    def _review(self, source: str, closed: int) -> Review:
        weeks = self._rises[source]
        near = rises_near(weeks, self._geography)

        def holds(region: str, signals: Sequence[str], week: int) -> bool:
            return any(rise.signal in signals for rise in near(region, week))

        found = runs(
            _outstanding(weeks) if kind_of(source).follows_attention else weeks,
            self._geography,
            partial(self._related, source),
            self._screen(source).least,
        )
        episodes = [self._episode(source, run) for run in found]
        return Review("outbreak", source, episodes, holds, details=self._details(source, episodes, closed))

    def _details(self, source: str, episodes: list[Episode], closed: int) -> Callable[[Alert, int], Details]:
        is_official, calendar = source == OFFICIAL, self._settings.calendar
        table = self._official if is_official else self._tables[source].table
        missing = () if is_official else self._collapses.weeks(source, closed)
        courses: dict[int, Course] = {}

        def lead_column(one: Alert | Episode, first: int) -> int | None:
            keys = (with_stratum(signal, one.stratum) for signal in one.signals)
            signal = next((key for key in keys if shown_signal(key) == one.evidence.get("signal")), "")
            target = self._settings.target(split_stratum(signal)[0], one.region, one.stratum or "")
            return table.find(WatchedKey(one.region, signal, Periods(calendar, target).definition(first) * is_official))

        def details(alert: Alert, until: int) -> Details:
            first = calendar.parse(alert.week)
            if (column := lead_column(alert, first)) is None:
                return {}
            if column not in courses:  # Many series cost little more than one, and later episodes will be asked for.
                later = {lead_column(one, one.first) for one in episodes if one.ending >= min(until, closed)}
                columns = sorted(one for one in {column, *later} if one is not None and one not in courses)
                courses.update(self._screen(source).courses(table, columns, missing, closed + is_official))
            return self._gatherer.of_series(source, *table.keys[column][:2], courses[column], first, until)

        return details

    def _related(self, source: str, run: Surge, rise: Rise, week: int) -> bool:
        if source == OFFICIAL:
            # A wave is one episode in all age groups. But the whole population's rise is news even after a group's.
            target, _ = split_stratum(rise.signal)
            return target == split_stratum(run.lead.signal)[0] and (run.first == week or target in run.strongest)
        lead, other = _concept(run.lead.signal), _concept(rise.signal)
        if kind_of(source).has_authors:
            if run.first < week and rise.excess > _ESCALATION * max(one.excess for one in run.strongest.values()):
                return False
            return same_illness(lead, other) or self._same_authors(lead, other, rise, week)
        if kind_of(source).counts_texts:
            return same_illness(lead, other) or run.first == week
        # Nothing tells what a page is about. Pages that rise together are one event, unless a later one dwarfs it.
        return run.first == week or _ratio(rise) < _ESCALATION * max(map(_ratio, run.strongest.values()))

    def _same_authors(self, lead: str, other: str, rise: Rise, week: int) -> bool:
        both = sum(
            authors
            for profile, authors in self._counts.profiles.week(week).items()
            if lead in profile.ill
            and other in profile.ill
            and rise.region in self._geography.containing(profile.region)
        )
        return both >= rise.excess / 2

    def _episode(self, source: str, run: Surge) -> Episode:
        onset = sorted(run.onset, key=lambda rise: bool(split_stratum(rise.signal)[1]))  # The whole population leads.
        lead, signals = onset[0], list(dict.fromkeys(rise.signal for rise in onset))
        stratum = split_stratum(lead.signal)[1]
        message = f"{self._settings.calendar.label(run.first)}: {_in_words(source, lead)}"
        message += f", where {usual(lead.expected, not kind_of(source).ready_made)}."
        if others := signals[1:_NAMED_SIGNALS]:
            more = len(signals) - _NAMED_SIGNALS
            message += f" Also high: {listed([*map(_concept, others), *[f'{more} more'] * (more > 0)])}."
        series = [
            {"signal": shown_signal(one.signal), "region": one.region, "observed": rounded(one.observed)}
            | {"expected": rounded(one.expected), "z": round(min(one.z, 99), 1)}
            for one in onset[:_LISTED_SERIES]
        ]
        evidence = {"method": self._settings.alerts.method, **series[0], "series": series}
        named = [name for name, own in map(split_stratum, signals) if own == stratum][:_NAMED_SIGNALS]
        ends = self._official_ending(run) if source == OFFICIAL else None
        return Episode(
            *(lead.region, run.first, named, message, evidence, run.weeks, run.strongest),
            stratum=stratum or None,
            ends=ends,
        )

    def _official_ending(self, run: Surge) -> int:
        """Figures come late, so the quiet weeks' own figures are waited for, though not for ever."""
        target, stratum = split_stratum(run.lead.signal)
        series, quiet = Series(target, run.lead.region, stratum), run.last + QUIET_WEEKS + 1
        if self._figures.as_issued(series).week.max() >= quiet:
            return quiet
        return self._settings.target(*series).due_week(quiet) + _OVERDUE_WEEKS


def _outstanding(weeks: Mapping[int, list[Rise]]) -> dict[int, list[Rise]]:
    """Keep an alarm only if its jump is larger than all but a few of the source's jumps in the last two years."""
    kept, jumps = {}, deque[tuple[int, float]]()
    earliest = min(weeks, default=0)
    for week, rises in sorted(weeks.items()):
        while jumps and jumps[0][0] < week - _MEMORY_WEEKS:
            jumps.popleft()
        allowed = 2 + min(week - earliest, _MEMORY_WEEKS) // _WEEKS_PER_ALERT
        bar = sorted(z for _, z in jumps)[-allowed] if len(jumps) >= allowed else 0.0
        kept[week] = [rise._replace(alarm=False) if rise.alarm and rise.z <= bar else rise for rise in rises]
        going_on = {rise[:2] for rise in weeks.get(week - 1, ()) if rise.alarm}
        if new := [rise.z for rise in rises if rise.alarm and rise[:2] not in going_on]:
            jumps.append((week, max(new)))
    return kept


def _ratio(rise: Rise) -> float:
    return rise.observed / rise.expected if rise.expected else float("inf")


def _concept(signal: str) -> str:
    return shown_signal(signal).split("/", 1)[-1].removesuffix(ILL)


def _in_words(source: str, rise: Rise) -> str:
    kind = kind_of(source)
    words = "{count} authors{where} reported {name}" if kind.has_authors and rise.signal.endswith(ILL) else kind.rise
    names = {"name": _concept(rise.signal), "signal": shown_signal(rise.signal), "own": own_name(source)}
    return words.format(count=amount(rise.observed), where=place(rise.region), **names)
