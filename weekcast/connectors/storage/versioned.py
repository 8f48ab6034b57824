"""Stored JSON that says which version of its format it has."""

from typing import TypeVar

import msgspec

from weekcast.schemas.errors import WeekcastError

T = TypeVar("T")


class _Header(msgspec.Struct):
    version: int


def decode_versioned(content: bytes | str, kind: type[T], version: int, source: object) -> T:
    """The version is read first, so that another release's format is not taken for damage, which is a `DecodeError`."""
    found = msgspec.json.decode(content, type=_Header).version
    if found != version:
        advice = ": upgrade weekcast" if found > version else ""
        raise WeekcastError(f"{source} has format version {found}, and this weekcast reads version {version}{advice}")
    return msgspec.json.decode(content, type=kind)
