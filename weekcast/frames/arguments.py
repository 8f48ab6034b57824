"""What the functions share: the commands' flags as arguments, their errors, and their remarks."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any, Literal, TypedDict, TypeVar

import msgspec
from msgspec import structs

from weekcast.frames.conversion import as_path
from weekcast.operations.calendars import settings_and_choice
from weekcast.operations.feedback import Feedback
from weekcast.schemas.errors import Misuse, WeekcastError, file_problem, validation_problem
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

T = TypeVar("T")

Config = str | os.PathLike[str] | None
CalendarName = Literal["iso", "mmwr"] | Calendar | None
Day = str | date | None


class TableFlags(TypedDict, total=False):
    """How to read a table. Each is the flag of that name: see docs/importing.md."""

    target: str | None
    region: str | None
    column: str | None
    where: Mapping[str, str | int | Sequence[str | int]]
    map: Mapping[str, str | Sequence[str]]
    country: str | None
    cases: bool
    increments: bool
    days: Literal["sum", "mean"] | None
    missing: Sequence[str]
    absent: Literal["zero", "missing"] | None
    sheet: str | int | None
    encoding: str | None


class _Log(Feedback):
    def say(self, remark: str) -> None:
        logging.getLogger("weekcast").warning("%s", remark)


LOG = _Log()
"""What a command says on standard error goes to the log, which Python shows there too unless told otherwise."""


@contextmanager
def command_errors() -> Iterator[None]:
    """Decorates a function, so that a file which cannot be read raises what the command would print."""
    try:
        yield
    except OSError as error:
        raise WeekcastError(file_problem(error)) from None


def table_options(flags: Mapping[str, Any]) -> TableOptions:
    if unknown := flags.keys() - TableFlags.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    given = {name: value for name, value in flags.items() if value is not None}
    if isinstance(given.get("missing"), str):
        given["missing"] = [given["missing"]]
    if "sheet" in given:
        given["sheet"] = str(given["sheet"])
    return checked(given, TableOptions)


def checked(value: object, kind: type[T] | Any, name: str = "") -> T:
    """The value as that type of the settings, with the same limits."""
    try:
        return msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), kind)
    except (msgspec.ValidationError, TypeError) as error:
        raise Misuse(f"{name}: " * bool(name) + validation_problem(error)) from None


def _plain(value: Any) -> Any:
    """NumPy's numbers, as frames hand them out."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"expected text or a number, and got {type(value).__name__}")
    return value.tolist()


def settings_from(config: Config, calendar: CalendarName = None) -> tuple[Settings, Calendar | None]:
    """The settings, and the calendar if the user chose one."""
    try:
        named = Calendar(calendar) if calendar else None
    except ValueError:
        raise Misuse(f"calendar: {calendar!r} is not one of 'iso', 'mmwr'") from None
    return settings_and_choice(as_path(config) if config else None, named)


def with_changes(section: T, **changes: Any) -> T:
    """A section of the settings with those arguments that were given."""
    given = {key: value for key, value in changes.items() if value is not None}
    kinds = {field.name: field.type for field in structs.fields(section)}  # type: ignore[arg-type]
    return structs.replace(section, **{key: checked(value, kinds[key], key) for key, value in given.items()})  # type: ignore[type-var]


def day_text(day: Day) -> str | None:
    """A day or a week as it would be typed after a flag."""
    return None if day is None else str(day.date() if isinstance(day, datetime) else day)
