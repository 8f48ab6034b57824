"""The flags of every command that reads a table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

Command = Callable[..., Any]


def _pairs(context: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str | tuple[str, ...]]:
    """The one text, or the several, given for each name."""
    found: dict[str, list[str]] = {}
    for pair in given:
        name, equals, text = pair.partition("=")
        if not equals or not name.strip():
            raise click.BadParameter(f"write `{pair}` as {flag.metavar}")
        found.setdefault(name.strip().lower() if flag.name == "map" else name.strip(), []).append(text.strip())
    return {name: texts[0] if len(texts) == 1 else tuple(texts) for name, texts in found.items()}


_FLAGS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "NAME", "help": "The table holds official figures of this, or keep only this target."},
    "source": {"metavar": "NAME", "help": "The table holds signals from this source."},
    "region": {"metavar": "CODE", "help": "The region of a table that names none, or keep only this region."},
    "column": {"metavar": "HEADING", "help": "The column that holds the values."},
    "where": {
        "metavar": "COLUMN=VALUE",
        "multiple": True,
        "callback": _pairs,
        "help": "Keep only these rows. It can be repeated.",
    },
    "map": {
        "metavar": "ROLE=COLUMN",
        "multiple": True,
        "callback": _pairs,
        "help": "Say what a column is: week, year, date, start, end, value, region, country, target, stratum, issued, "
        "delay or name.",
    },
    "country": {"metavar": "CODE", "help": "The country whose parts the table names. Its total gets this code."},
    "cases": {"is_flag": True, "help": "A line list: each row is one case. Only the weekly counts are kept."},
    "increments": {"is_flag": True, "help": "A reporting triangle: each column or issue holds what was added."},
    "days": {"type": click.Choice(["sum", "mean"]), "help": "Make weeks of daily rows."},
    "missing": {"metavar": "TEXT", "multiple": True, "help": "A cell that stands for no value, such as '<5'."},
    "absent": {"type": click.Choice(["zero", "missing"]), "help": "What a week with no row of figures means."},
    "sheet": {"metavar": "NAME", "help": "A workbook's sheet, by name or number."},
    "encoding": {"metavar": "NAME", "help": "The text's encoding, if it is not Unicode or Windows-1252."},
}


def with_table_options(*, signals: bool = False) -> Callable[[Command], Command]:
    """Add the flags, and pass the command their `TableOptions` as `table`. `signals` adds `--source`."""
    names = [name for name in _FLAGS if signals or name != "source"]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> Any:
            from weekcast.schemas.errors import WeekcastError
            from weekcast.schemas.settings.imports import TableOptions

            try:
                table = TableOptions(**{name: arguments.pop(name) for name in names})
            except ValueError as error:
                raise WeekcastError(_as_flags(str(error))) from None
            return command(table=table, **arguments)

        for name in reversed(names):
            click.option(f"--{name}", **_FLAGS[name])(wrapper)
        return wrapper

    return decorate


def _as_flags(message: str) -> str:
    """A message about the settings, with the flags' names."""
    for name in _FLAGS:
        message = message.replace(f"`{name}`", f"--{name}")
    return message
