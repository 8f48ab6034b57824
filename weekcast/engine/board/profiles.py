"""From the illness reports of all partitions to one anonymous profile per author and week."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import fsum

from msgspec import Struct

from weekcast.engine.board.independence import Independence, standings
from weekcast.engine.board.paged_rows import PagedRows
from weekcast.engine.messages import IllnessReport
from weekcast.engine.state import Chunks, Shelf

_REPORTS = "reports"
_PAGE_ROWS = 128
_JUDGED_WEEKS = 4

_Authors = dict[str, dict[str, int]]
"""By region, then concept."""
Judged = list[tuple[IllnessReport, Independence]]


class Profile(Struct, array_like=True, frozen=True, order=True, gc=False):
    """What one author said of their health in one week. Nothing in it tells who they are."""

    region: str
    ill: tuple[str, ...]
    cues: tuple[tuple[str, float], ...]
    """Symptom weights, summed over the author's posts, sorted by symptom."""
    echo: bool = False
    """They said it only in a few words that others used too. That counts, but raises no alert."""


class Profiles:
    """Keeps reports, with their hashes, until their week's ids are forgotten, and only profiles from then on."""

    def __init__(self) -> None:
        self._rows: PagedRows[IllnessReport] = PagedRows(_REPORTS, IllnessReport, _PAGE_ROWS)
        self._folded: Shelf[int, list[tuple[Profile, int]]] = Shelf("profiles", int, list[tuple[Profile, int]])
        self._ill: Shelf[int, _Authors] = Shelf("ill", int, _Authors)
        self._cache: dict[int, Counter[Profile]] = {}
        self._judged: dict[int, Judged] = {}

    def reports(self, week: int) -> Judged:
        """The week's reports with their standing. The same list comes back until they change. Empty once folded."""
        if week not in self._judged:
            if len(self._judged) >= _JUDGED_WEEKS:
                del self._judged[next(iter(self._judged))]
            self._judged[week] = standings(self._rows.records(week))
        return self._judged[week]

    def report(self, week: int, key: int) -> IllnessReport | None:
        """By the keyed hash of its post's id."""
        return self._rows.get(week, key)

    def week(self, week: int) -> Counter[Profile]:
        """How many authors had each profile, in sorted order."""
        if week not in self._cache:
            found = Counter(profile for profile, _ in by_author(self.reports(week)))
            found.update(dict(self._folded.get(week, ())))
            self._cache[week] = Counter(dict(sorted(found.items())))
        return self._cache[week]

    def ill(self, week: int) -> _Authors:
        """How many authors reported each concept. It is stored, to spare readers a busy week's reports."""
        if week not in self._ill:
            self._ill.put(week, _by_concept(self.week(week).items()))
        return self._ill[week]

    def echoes(self, week: int) -> _Authors:
        """Those among `ill` who are no ground for an alert."""
        return _by_concept((profile, authors) for profile, authors in self.week(week).items() if profile.echo)

    def add(self, week: int, offset: int, reports: dict[int, IllnessReport | None]) -> None:
        _share_parts(filter(None, reports.values()))
        self._rows.add(week, offset, reports)
        self._forget_sums(week)

    def fold(self, week: int) -> None:
        """Drop the week's hashes."""
        if week in self._rows.weeks:
            self._folded.put(week, list(self.week(week).items()))
            self._rows.drop(week)
            self._judged.pop(week, None)

    def changes(self) -> dict[str, bytes | None]:
        for week in self._rows.weeks:
            self.ill(week)
        return self._rows.changes() | self._folded.changes() | self._ill.changes()

    def load(self, chunks: Chunks) -> set[int]:
        """Take in stored changes, and return the weeks they touch."""
        weeks = self._rows.load(chunks).union(self._folded.load(chunks))
        for week in weeks:
            _share_parts(self._rows.records(week))
            self._forget_sums(week)
        return weeks | set(self._ill.load(chunks))

    def _forget_sums(self, week: int) -> None:
        for sums in (self._judged, self._cache, self._ill):
            sums.pop(week, None)


def without_reports(chunks: Chunks) -> Chunks:
    """Enough of a board's state for its counts and outputs. Only detectors read the reports, its largest part."""
    return {name: chunk for name, chunk in chunks.items() if not name.startswith((f"{_REPORTS}/", "articles/"))}


def by_author(judged: Judged) -> Iterator[tuple[Profile, list[IllnessReport]]]:
    """Each author's profile, and the reports that count towards it. An author counts in one region."""
    own_reports: dict[int, list[IllnessReport]] = defaultdict(list)
    independent = set()
    for report, standing in judged:
        if standing.counts:
            own_reports[report.author].append(report)
        if standing is Independence.INDEPENDENT:
            independent.add(report.author)
    for author, own in own_reports.items():
        cues = sorted({cue for report in own for cue in report.cues})
        profile = Profile(
            max((report.region for report in own), key=len),
            tuple(sorted({concept for report in own for concept in report.ill})),
            tuple((cue, fsum(report.cues.get(cue, 0.0) for report in own)) for cue in cues),
            author not in independent,
        )
        yield profile, own


def _share_parts(reports: Iterable[IllnessReport]) -> None:
    """Most reports have the region, language and symptoms of many others. One copy of those halves their memory."""
    for report in reports:
        common = _one_copy(report.region, report.lang, report.ill, tuple(report.cues.items()))
        report.region, report.lang, report.ill, report.cues = common


@lru_cache(maxsize=4_096)
def _one_copy(
    region: str, lang: str, ill: tuple[str, ...], cues: tuple[tuple[str, float], ...]
) -> tuple[str, str, tuple[str, ...], dict[str, float]]:
    return region, lang, ill, dict(cues)


def _by_concept(profiles: Iterable[tuple[Profile, int]]) -> _Authors:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for profile, authors in profiles:
        found[profile.region].update(dict.fromkeys(profile.ill, authors))
    return {region: dict(counts) for region, counts in found.items()}
