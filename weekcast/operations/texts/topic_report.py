"""The topics of files of posts over time and place: the work of `weekcast topics report`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from weekcast.connectors.formats.topic_files import read_place_figures
from weekcast.connectors.formats.topic_model import load_model
from weekcast.models.topics.prevalence import Prevalence
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.texts.topic_training import load_posts
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.studies.topics import tally_posts
from weekcast.web.studies.topics import topics_page


@dataclass(frozen=True)
class TopicReportRequest:
    """The fields are the flags of `weekcast topics report`."""

    model: Path
    files: Sequence[Path]
    match: Sequence[str] = ()
    totals: Path | None = None
    incidence: Path | None = None
    min_posts: int = 20


def topic_report(
    settings: Settings, request: TopicReportRequest, feedback: Feedback = SILENT
) -> tuple[str, Prevalence]:
    """The HTML page, and the numbers that it shows."""
    model, calendar = load_model(request.model), settings.calendar
    control = read_place_figures(request.totals, "total", "posts", "count") if request.totals else {}
    rates = read_place_figures(request.incidence, "incidence", "rate", "value") if request.incidence else {}
    labels, tally, totals = tally_posts(model, load_posts(settings, request.files, feedback), calendar, request.match)
    prevalence = tally.prevalence(control or totals, request.min_posts)
    if not (prevalence.shares > 0).any():
        languages = ", ".join(model.languages)
        raise WeekcastError(f"no post has a word that {request.model} knows; its languages are {languages}")
    for path, figures in ((request.totals, control), (request.incidence, rates)):
        if path and (absent := [place for place in prevalence.places if place not in figures]):
            feedback.say(f"{path} has no figure for {', '.join(absent)}.")
    return topics_page(model, labels, prevalence, calendar, rates, request.match, has_control=bool(control)), prevalence
