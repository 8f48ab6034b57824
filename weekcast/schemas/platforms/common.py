"""What the platforms' modules share."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from weekcast.schemas.errors import BadValue, validation_problem
from weekcast.schemas.events import Delete, Post

Fields = dict[str, Any]
"""A JSON object: a platform's, or the fields of a `post` or `delete` event."""

_Shape = TypeVar("_Shape")


class Shortcut(NamedTuple):
    """Reads a platform's commonest record straight from its bytes, without building the parts that nothing needs."""

    mark: bytes
    """Only records that hold this are tried."""
    parse: Callable[[bytes], Any]
    """Its shape must refuse a record with a `type`, which is an event."""
    read: Callable[[Any], Post | Delete | list[Fields]]
    """Gives fields to be validated, or an event of which only the times are yet to be checked."""


class DamagedPage(BadValue):
    """Some posts of a page are unusable. `usable` holds the event fields of the others."""

    def __init__(self, message: str, usable: list[Fields]) -> None:
        super().__init__(message)
        self.usable = usable


def checked(value: object, shape: type[_Shape], what: str) -> _Shape:
    """The parts of a platform's JSON that `shape` declares, with their types checked."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise BadValue(f"bad {what}: {validation_problem(error)}") from None


def read_page(items: Sequence[Any], read: Callable[[Any], list[Fields]]) -> list[Fields]:
    usable, problems = [], []
    for number, item in enumerate(items, start=1):
        try:
            usable += read(item)
        except BadValue as error:
            problems.append(f"post {number}: {error}")
    if problems:
        raise DamagedPage(f"{len(problems)} of the page's {len(items)} posts cannot be read; {problems[0]}", usable)
    return usable


def event(kind: str, **fields: object) -> list[Fields]:
    """One event's fields, without those that have no value."""
    return [{"type": kind} | {name: value for name, value in fields.items() if value is not None}]
