"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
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
