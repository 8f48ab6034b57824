"""From the illness reports of all partitions to one anonymous profile per author and week."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import fsum

from msgspec import Struct

from weekcast.engine.messages import IllnessReport
from weekcast.engine.state import Chunks, Shelf

_REPORTS = "reports"
_PAGE_ROWS = 1_024
_AUTHORS_OF_A_SHORT_TEXT = 3

_Row = tuple[int, int, IllnessReport | None]
"""The hash of a post's id, the offset that the row is from, and its report."""
_Authors = dict[str, dict[str, int]]
"""By region, then concept."""


class Profile(Struct, array_like=True, frozen=True, order=True, gc=False):
    """What one author said of their health in one week. Nothing in it tells who they are."""

    region: str
    ill: tuple[str, ...]
    cues: tuple[tuple[str, float], ...]
    """Symptom weights, summed over the author's posts, sorted by symptom."""


class Profiles:
    """Keeps reports, with their hashes, until their week's ids are forgotten, and only profiles from then on."""

    def __init__(self) -> None:
        self._pages: Shelf[tuple[int, int], list[_Row]] = Shelf(_REPORTS, tuple[int, int], list[_Row])
        self._folded: Shelf[int, list[tuple[Profile, int]]] = Shelf("profiles", int, list[tuple[Profile, int]])
        self._ill: Shelf[int, _Authors] = Shelf("ill", int, _Authors)
        self._rows: dict[int, dict[int, _Row]] = defaultdict(dict)
        self._last_page: dict[int, int] = {}
        self._cache: dict[int, Counter[Profile]] = {}

    def week(self, week: int) -> Counter[Profile]:
        """How many authors had each profile, in sorted order."""
        if week not in self._cache:
            found = Counter(_profiles(row[2] for row in self._rows.get(week, {}).values() if row[2]))
            found.update(dict(self._folded.get(week, ())))
            self._cache[week] = Counter(dict(sorted(found.items())))
        return self._cache[week]

    def ill(self, week: int) -> _Authors:
        """How many authors reported each concept. It is stored, to spare readers a busy week's reports."""
        if week not in self._ill:
            found: dict[str, Counter[str]] = defaultdict(Counter)
            for profile, authors in self.week(week).items():
                found[profile.region].update(dict.fromkeys(profile.ill, authors))
            self._ill.put(week, {region: dict(counts) for region, counts in found.items()})
        return self._ill[week]

    def add(self, week: int, offset: int, reports: dict[int, IllnessReport | None]) -> None:
        rows = self._rows[week]
        for key, report in reports.items():
            if key not in rows or rows[key][1] < offset:
                rows[key] = (key, offset, report)
                page = self._last_page.setdefault(week, 0)
                if len(self._pages.get((week, page), ())) >= _PAGE_ROWS:
                    self._last_page[week] = page = page + 1
                self._pages.setdefault((week, page), []).append(rows[key])
                self._pages.touch((week, page))
        self._cache.pop(week, None)
        self._ill.pop(week, None)

    def fold(self, week: int) -> None:
        """Drop the week's hashes."""
        if week in self._last_page:
            self._folded.put(week, list(self.week(week).items()))
            for page in range(self._last_page.pop(week) + 1):
                self._pages.drop((week, page))
            del self._rows[week]

    def changes(self) -> dict[str, bytes | None]:
        for week in self._rows:
            self.ill(week)
        return self._pages.changes() | self._folded.changes() | self._ill.changes()

    def load(self, chunks: Chunks) -> set[int]:
        """Take in stored changes, and return the weeks they touch."""
        weeks = set(self._folded.load(chunks))
        for week in weeks:
            self._rows.pop(week, None)
            self._last_page.pop(week, None)
        for week, page in sorted(self._pages.load(chunks)):
            weeks.add(week)
            if (week, page) in self._pages:
                self._rows[week].update((row[0], row) for row in self._pages[week, page])
                self._last_page[week] = page
        for week in weeks:
            self._cache.pop(week, None)
            self._ill.pop(week, None)
        return weeks | set(self._ill.load(chunks))


def without_reports(chunks: Chunks) -> Chunks:
    """Enough of a board's state for its counts and outputs. Only detectors read the reports, its largest part."""
    return {name: chunk for name, chunk in chunks.items() if not name.startswith(f"{_REPORTS}/")}


def _profiles(reports: Iterable[IllnessReport]) -> Iterable[Profile]:
    """A copied text counts for one author only, or for a few if it is very short. An author counts in one region."""
    authors_of: dict[int, set[int]] = defaultdict(set)
    by_author: dict[int, list[IllnessReport]] = defaultdict(list)
    for report in sorted(reports, key=lambda report: (report.rank, report.region)):
        authors = authors_of[report.text]
        if report.author not in authors and len(authors) < (_AUTHORS_OF_A_SHORT_TEXT if report.short else 1):
            authors.add(report.author)
            by_author[report.author].append(report)
    for own in by_author.values():
        cues = sorted({cue for report in own for cue in report.cues})
        yield Profile(
            max((report.region for report in own), key=len),
            tuple(sorted({concept for report in own for concept in report.ill})),
            tuple((cue, fsum(report.cues.get(cue, 0.0) for report in own)) for cue in cues),
        )
