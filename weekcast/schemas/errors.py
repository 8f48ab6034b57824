"""Errors that users can fix, as opposed to faults in the program."""


class WeekcastError(Exception):
    """A problem with input, settings or surroundings. Its message names the cause and place, and is shown as is."""


class BadValue(WeekcastError, ValueError):
    """One value or record is unusable. In a stream it is rejected and its neighbours go on."""


def validation_problem(error: Exception) -> str:
    """msgspec's message, with the field's path as a user would write it.

    >>> validation_problem(ValueError("Expected `int`, got `str` - at `$.kafka.partitions`"))
    'Expected `int`, got `str` - at `kafka.partitions`'
    """
    return str(error).replace("`$.", "`")
