"""Errors that users can fix, as opposed to faults in the program."""

import re

_QUOTABLE = re.compile(r"[\w./:+-]{0,40}|\d[\w ,./:+-]{0,39}")


class WeekcastError(Exception):
    """A problem with input, settings or surroundings. Its message names the cause and place, and is shown as is."""


class BadValue(WeekcastError, ValueError):
    """One value or record is unusable. In a stream it is rejected and its neighbours go on."""


class Misuse(WeekcastError):
    """The request itself is wrong, such as a flag's value. The command line exits with 2 for it."""


def validation_problem(error: Exception) -> str:
    """msgspec's message, with the field's path as a user would write it.

    >>> validation_problem(ValueError("Expected `int`, got `str` - at `$.kafka.partitions`"))
    'Expected `int`, got `str` - at `kafka.partitions`'
    """
    return str(error).replace("`$.", "`")


def file_problem(error: OSError) -> str:
    """
    >>> file_problem(FileNotFoundError(2, "No such file or directory", "flu.csv"))
    'flu.csv: No such file or directory'
    """
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def quoted(value: object) -> str:
    """A bad value as a reason may show it. What could be a post or a handle in the wrong field is left out.

    >>> quoted("3 Jan 2024"), quoted("tweet"), quoted("I feel ill")
    ("'3 Jan 2024'", "'tweet'", '(value not shown)')
    """
    return repr(value) if type(value) is str and _QUOTABLE.fullmatch(value) else "(value not shown)"
