"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from weekcast.schemas.settings import Settings

T = TypeVar("T")

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE_OR_STDIN = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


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
        from weekcast.connectors.settings_file import load_settings

        return command(settings=load_settings(config, calendar), **arguments)

    return wrapper


def calendar_was_given() -> bool:
    """Whether the user chose the running command's calendar, by flag or settings file."""
    given = click.get_current_context().params
    return bool(given["calendar"] or given["config"])


def in_files_calendar(work: Callable[["Settings"], T], settings: "Settings", files: Iterable[Path | None]) -> T:
    """Do work that starts by reading the files. If the user chose no calendar, a publisher's own is taken."""
    from msgspec import structs

    from weekcast.connectors.tables.week_column import OtherCalendar

    try:
        return work(settings)
    except OtherCalendar as error:
        if calendar_was_given() or Path("-") in files:
            raise
        calendar = error.calendar
    click.echo(f"These are {calendar.name} weeks, as with --calendar {calendar}.", err=True)
    return work(structs.replace(settings, calendar=calendar))
