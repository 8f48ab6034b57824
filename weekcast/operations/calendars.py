"""Which calendar a piece of work counts its weeks in.

The user's choice comes first, then that of the state in the folder, then that of the files being read, and then ISO.
"""

import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from weekcast.connectors.files import read_text
from weekcast.connectors.storage.folder import read_layout
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.schemas.settings import Settings, parse_settings
from weekcast.schemas.weeks import Calendar

T = TypeVar("T")


def chosen_calendar(flag: str | None, settings_text: str) -> Calendar | None:
    """The calendar that the user named, by flag or in a valid settings file. A file that omits it chooses nothing."""
    name = flag or tomllib.loads(settings_text).get("calendar")
    return Calendar(name) if name else None


def settings_and_choice(config: Path | None, flag: str | None) -> tuple[Settings, Calendar | None]:
    """The settings in a file, or the defaults, and the calendar if the user chose one there or by `flag`."""
    text = read_text(config) if config else ""
    settings = parse_settings(text, config or Path())
    chosen = chosen_calendar(flag, text)
    return with_calendar(settings, chosen), chosen


def fixed_calendar(chosen: Calendar | None, folder: Path | None) -> Calendar | None:
    """The user's choice, or else the calendar of what the folder has counted. None leaves it to the input."""
    layout = read_layout(folder) if folder and not chosen else None
    return Calendar(layout.calendar) if layout else chosen


def with_calendar(settings: Settings, calendar: Calendar | None) -> Settings:
    return structs.replace(settings, calendar=calendar) if calendar else settings


def is_open(fixed: Calendar | None, files: Iterable[Path | None]) -> bool:
    """Whether the files may still choose the calendar. Standard input cannot, since it cannot be read twice."""
    return not fixed and Path("-") not in files


def in_files_calendar(
    work: Callable[[Settings], T],
    settings: Settings,
    fixed: Calendar | None,
    files: Iterable[Path | None],
    feedback: Feedback = SILENT,
) -> T:
    """Do work that starts by reading the files. Unless a calendar is fixed, start again in a publisher's own."""
    from weekcast.connectors.tables import OtherCalendar

    try:
        return work(with_calendar(settings, fixed))
    except OtherCalendar as error:
        if not is_open(fixed, files):
            raise
        calendar = error.calendar
    feedback.say(f"These are {calendar.name} weeks, as with --calendar {calendar}.")
    return work(with_calendar(settings, calendar))
