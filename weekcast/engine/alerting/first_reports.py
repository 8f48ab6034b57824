"""`first_report`: a priority disease in a country after a year without it, or an unexplained illness with deaths."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from weekcast.engine.alerting.endemic import is_endemic
from weekcast.engine.alerting.episodes import QUIET_WEEKS, Episode, Review
from weekcast.engine.board.articles import cited
from weekcast.engine.board.counts import Counts
from weekcast.engine.messages import VOCABULARY, Article
from weekcast.schemas.countries import name_and_code
from weekcast.schemas.regions import country_of
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import NEWS
from weekcast.schemas.wording import amount
from weekcast.text.reading import UNEXPLAINED

_YEAR_WEEKS = 52
_UNEXPLAINED_WEEKS = 8
"""After this long without a report, an unexplained illness in the same country is another one."""
_WEEKS_WITH_NEWS = 10
"""A year's silence means something only if news came in this many of its weeks. A stray old article is no history."""

_Key = tuple[str, str]
"""A disease and a country."""
_Stories = list[list[Article]]


class FirstReportWatch:
    def __init__(self, settings: Settings, counts: Counts) -> None:
        self._calendar, self._counts = settings.calendar, counts
        self._watched = {*settings.news.priority_diseases, *[UNEXPLAINED] * settings.news.unexplained_deaths}
        self._versions: dict[int, int] = {}
        self._closed: int | None = None
        self._reports: dict[int, dict[_Key, _Stories]] = {}
        """By week. A key without stories stands for mentions that were counted before articles were kept."""
        self._read_weeks: set[int] = set()

    def reviews(self, closed: int) -> Iterator[Review]:
        versions = self._counts.versions.get(NEWS, {})
        if not versions or (versions == self._versions and closed == self._closed):
            return
        for week, version in versions.items():
            if self._versions.get(week) != version:
                self._read(week)
        self._versions, self._closed = dict(versions), closed
        weeks_of: dict[_Key, list[int]] = defaultdict(list)
        for week in sorted(self._reports):
            for key in self._reports[week]:
                if key[0] in self._watched:
                    weeks_of[key].append(week)
        read_weeks = sorted(self._read_weeks)
        episodes = [episode for key, weeks in weeks_of.items() for episode in self._episodes(key, weeks, read_weeks)]
        yield Review("first_report", NEWS, sorted(episodes, key=lambda one: (one.first, one.region)), self._holds)

    def _holds(self, region: str, signals: Sequence[str], week: int) -> bool:
        return (signals[0].partition("/")[2], _country(region)) in self._reports.get(week, ())

    def _read(self, week: int) -> None:
        reports: dict[_Key, _Stories] = {}
        if any(tally.vocabulary < VOCABULARY for tally in self._counts.tallies(NEWS, week)):
            counts = self._counts.week(NEWS, week).items()
            reports = {
                (name, _country(region)): [] for region, names in counts for name in self._watched & names.keys()
            }
        else:
            self._read_weeks.add(week)
        for copies in self._counts.articles.stories(week):
            reporting = list(filter(_is_report, copies))
            if reporting and (disease := reporting[0].story.disease):
                reports.setdefault((disease, _country(reporting[0].place)), []).append(reporting)
        self._reports[week] = reports

    def _episodes(self, key: _Key, weeks: list[int], read_weeks: list[int]) -> Iterator[Episode]:
        """One for each run of reports that follows a silence."""
        silence = _UNEXPLAINED_WEEKS if key[0] == UNEXPLAINED else _YEAR_WEEKS
        starts = [at for at, week in enumerate(weeks) if not at or week - weeks[at - 1] > silence]
        for start, stop in zip(starts, [*starts[1:], len(weeks)], strict=True):
            first, previous = weeks[start], weeks[start - 1] if start else None
            stories = self._reports[first][key]
            if not stories or not self._is_new(key, first):
                continue
            year = bisect_left(read_weeks, first - _YEAR_WEEKS + 1)
            watched_a_year = year > 0 and bisect_left(read_weeks, first) - year >= _WEEKS_WITH_NEWS
            if watched_a_year or previous is not None or any(_is_unusual(key, copies[0]) for copies in stories):
                yield self._episode(key[0], stories, range(first, weeks[stop - 1] + 1), previous, watched_a_year)

    def _is_new(self, key: _Key, week: int) -> bool:
        """False if the week's earlier part, counted before articles were kept, already had the disease there."""
        if week in self._read_weeks:
            return True
        counted = self._counts.week(NEWS, week).get(key[1], {}).get(key[0], 0)
        kept = sum(
            key[0] in article.signals and _country(article.region) == key[1]
            for copies in self._counts.articles.stories(week)
            for article in copies
        )
        return counted <= kept

    def _episode(self, disease: str, stories: _Stories, weeks: range, previous: int | None, watched: bool) -> Episode:
        place, signals = max((copies[0].place for copies in stories), key=len), [f"{NEWS}/{disease}"]
        region = _country(place)
        cases, deaths = (max((n for one in stories if (n := one[0].story.local[i])), default=None) for i in (0, 1))
        last = None if previous is None else self._calendar.label(previous)
        if disease == UNEXPLAINED:
            message = f"an unexplained illness with deaths was reported in {name_and_code(region)}"
        else:
            since = f"since {last}" if last else "in at least a year" if watched else "in the news read so far"
            message = f"first report of {disease} in {name_and_code(region)} {since}"
        counted = [f"{amount(n)} {noun}{'s' * (n != 1)}" for n, noun in ((cases, "case"), (deaths, "death")) if n]
        message = f"{self._calendar.label(weeks[0])}: {message}{': ' * bool(counted)}{', '.join(counted)}."
        evidence = {
            "disease": disease,
            "place": place,
            "cases": cases,
            "deaths": deaths,
            "last_report": last,
            "articles": cited(stories),
        }
        # Later reports are of the same event, and raise nothing, but they do not keep a first report open.
        return Episode(region, weeks[0], signals, message, evidence, weeks, signals, ends=weeks[0] + QUIET_WEEKS + 1)


def _country(region: str) -> str:
    """A region that is no ISO code stands for itself."""
    return country_of(region) or region


def _is_report(article: Article) -> bool:
    story = article.story
    is_serious = story.disease != UNEXPLAINED or (story.fatal and not story.in_animals)
    return story.happening and is_serious and bool(article.place)


def _is_unusual(key: _Key, article: Article) -> bool:
    """Whether a report is worth an alert from a deployment that has no year of news to compare it with."""
    return article.story.first or not is_endemic(*key, article.story.in_animals)
