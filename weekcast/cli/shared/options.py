"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from weekcast.schemas.weeks import Calendar

_CALENDAR = "weekcast.calendar"

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE_OR_STDIN = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)

event_files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_STDIN)


def with_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--config` and `--calendar`, and pass the command the result as `settings`."""

    @click.option("--config", type=FILE, envvar="WEEKCAST_CONFIG", help="A TOML settings file.")
    @click.option(
        "--calendar",
        type=click.Choice(["iso", "mmwr"], case_sensitive=False),
        help="Weeks start on Monday (iso, the default) or on Sunday (mmwr).",
    )
    @wraps(command)
    def wrapper(config: Path | None, calendar: str | None, **arguments: Any) -> Any:
        from weekcast.operations.calendars import settings_and_choice

        settings, click.get_current_context().meta[_CALENDAR] = settings_and_choice(config, calendar)
        return command(settings=settings, **arguments)

    return wrapper


def calendar_choice() -> "Calendar | None":
    """The calendar that the user chose for the running command, if they chose one."""
    return click.get_current_context().meta[_CALENDAR]
