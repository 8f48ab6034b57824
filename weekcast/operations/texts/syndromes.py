"""Learn clusters of known illness from posts and diagnoses, and score them: the work of `weekcast syndromes`."""

from collections.abc import Sequence
from pathlib import Path

from weekcast.connectors.formats.known_illness import read_diagnoses
from weekcast.connectors.readers import load_reader
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.moments import end_of
from weekcast.operations.texts.finished_files import read_posts
from weekcast.schemas.errors import Misuse
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import to_datetime
from weekcast.studies.syndromes import Study, study


def study_syndromes(
    settings: Settings,
    files: Sequence[Path],
    diagnoses: Path,
    period: str | None = None,
    until: str | None = None,
    hidden: int = 0,
    feedback: Feedback = SILENT,
) -> Study:
    """The arguments are the command's flags. The `period` is `week` or `month`: by default the table's own."""
    calendar = settings.calendar
    diagnosed, only_months = read_diagnoses(diagnoses, calendar)
    if only_months and period == "week":
        raise Misuse(f"--period: {diagnoses} gives only months")
    monthly = only_months or period == "month"
    period_of, label = (_month_of, _month_label) if monthly else (calendar.week_of, calendar.label)
    last = period_of(end_of(until, "--until", calendar) - 1) if until else None
    posts = read_posts(files, calendar, feedback)
    found = study(settings.syndromes, load_reader(settings), posts, diagnosed, period_of, last, hidden)
    feedback.say(f"Learned up to {label(found.last_learned)}, and scored on what follows.")
    if found.known.hidden_expressions:
        feedback.say(f"Hidden expressions: {', '.join(found.known.hidden_expressions)}")
    return found


def _month_of(seconds: float) -> int:
    moment = to_datetime(seconds)
    return 12 * moment.year + moment.month - 1


def _month_label(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}"
