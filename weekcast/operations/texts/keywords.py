"""Choose news keywords, and count them by week: the work of `weekcast keywords`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.moments import end_of
from weekcast.operations.texts.finished_files import distinct_articles
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.events import News
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.news import NewsSettings
from weekcast.studies.keywords import related_keywords, weekly_counts


@dataclass(frozen=True)
class KeywordRequest:
    """The fields are the flags of `weekcast keywords`."""

    files: Sequence[Path]
    seeds: Sequence[str] = ()
    """Without any, the keywords are those of the settings."""
    unlike: Sequence[str] = ()
    exclude: Sequence[str] = ()
    nearest: int = 15
    until: str | None = None
    with_counts: bool = False
    hemisphere: Literal["both", "north", "south"] | None = None


class Keywords(NamedTuple):
    scores: dict[str, float]
    """The words that are like the seeds, the best first. Empty without seeds."""
    counts: str | None
    """Each week's articles for each keyword as CSV, if they were asked for."""


def choose_keywords(settings: Settings, request: KeywordRequest, feedback: Feedback = SILENT) -> Keywords:
    """Words are learned from the articles up to `until`, and counted in all of them."""
    if not request.seeds and not (request.with_counts and settings.news.keywords):
        raise Misuse("give --seed WORD, or --counts with `keywords` under [news] in the settings")
    if request.seeds and request.with_counts and not request.until:
        raise Misuse("--counts needs --until, so that the weeks to be scored do not choose the words")
    cut_off = end_of(request.until, "--until", settings.calendar) if request.until else float("inf")
    articles = distinct_articles(request.files, settings.calendar, feedback)
    scores = _related(articles, cut_off, request, feedback) if request.seeds else {}
    if not request.with_counts:
        return Keywords(scores, None)
    keywords = tuple(scores) if request.seeds else settings.news.keywords
    chosen = NewsSettings(keywords, request.hemisphere or settings.news.hemisphere)
    return Keywords(scores, weekly_counts(articles, chosen, settings.calendar))


def _related(articles: list[News], cut_off: float, request: KeywordRequest, feedback: Feedback) -> dict[str, float]:
    if not (earlier := [article for article in articles if article.time < cut_off]):
        raise WeekcastError(f"none of the {len(articles):,} articles is from {request.until} or before")
    if not find_spec("gensim"):
        raise WeekcastError("word vectors need gensim, which has no release for Python 3.14: use Python 3.11 to 3.13")
    from weekcast.models.papers.related_words import EPOCHS

    patterns = [pattern.strip() for listed in request.exclude for pattern in listed.split(",")]
    with feedback.progress("Learning word vectors", EPOCHS) as advance:
        return related_keywords(earlier, request.seeds, request.unlike, request.nearest, patterns, advance)
