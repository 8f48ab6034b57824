"""The numbers of every bulletin that was issued, so that a date gives the same bulletin whatever arrives later.

Each edition is a JSON document that is never changed: `SERIES/DATE.EDITION.json`, or the same under `national/`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, Generic, TypeVar

import msgspec
from xxhash import xxh3_64_hexdigest

from weekcast.connectors.storage.documents import Documents, FolderDocuments
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.engine.queries.bulletin import Bulletin
from weekcast.engine.queries.national import NationalBulletin
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series

_VERSION = 1
_NATIONAL = "national"
_EDITION = re.compile(r"(.+_.+)/(\d{4}-\d\d-\d\d)\.\d+\.json")
_PLAIN_SERIES = re.compile(r"[a-z][a-z0-9-]{0,59}_([A-Z]{2}(-[A-Z0-9]{1,3})?|all)")

B = TypeVar("B", Bulletin, NationalBulletin)


class Edition(msgspec.Struct, Generic[B]):
    version: int
    bulletin: B
    made: float = 0.0
    """When it was written. Those of 0.1.0 do not say, and get the time of their file."""
    undone: list[float] = []
    """The times of the imports that had been undone by then."""


def series_file_name(series: Series) -> str:
    """A name that is safe on any file system, and differs from every other series' in more than letter case.

    >>> series_file_name(Series("ili", "US-CA")), series_file_name(Series("ili", "../New York"))[:-8]
    ('ili_US-CA', 'ili_New-York_')
    """
    if not series.stratum and _PLAIN_SERIES.fullmatch(name := "_".join(series.parts)):
        return name
    parts = ("-".join(re.findall(r"[^\W_]+", part))[:24] for part in series.parts)
    return "_".join([*parts, xxh3_64_hexdigest(msgspec.json.encode(series.parts))[:8]])


class BulletinFiles(FolderDocuments):
    """An archive in a folder. An edition of 0.1.0 is given the time of its file, which a copy of it would lose."""

    def get(self, name: str) -> bytes | None:
        content = super().get(name)
        if content and b'"made":' not in content:
            with suppress(msgspec.DecodeError):  # Reading the edition says that it is damaged.
                fields = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
                return msgspec.json.encode(fields | {"made": (self._folder / name).stat().st_mtime})
        return content


class BulletinArchive(Generic[B]):
    """The bulletins on one series, or the national ones on one target."""

    def __init__(self, documents: Documents, folder: str, kind: type[B]) -> None:
        self._documents, self._folder = documents, folder
        self._stored: Any = Edition[kind]  # type: ignore[valid-type]

    def editions(self, day: date) -> list[Edition[B]]:
        """Oldest first."""
        found: list[Edition[B]] = []
        while (content := self._documents.get(name := self._name(day, len(found) + 1))) is not None:
            place = self._documents.place(name)
            try:
                found.append(decode_versioned(content, self._stored, _VERSION, place))
            except msgspec.DecodeError as error:
                raise WeekcastError(
                    f"{place} is damaged ({error}): restore it, or delete it to make that bulletin anew"
                ) from None
        return found

    def add(self, bulletin: B, number: int, made: float, undone: Sequence[float]) -> Edition[B]:
        edition = Edition(_VERSION, bulletin, made, list(undone))
        self._documents.put(self._name(bulletin.day, number), msgspec.json.encode(edition))
        return edition

    def _name(self, day: date, number: int) -> str:
        return f"{self._folder}/{day}.{number}.json"


def series_archive(documents: Documents, series: Series) -> BulletinArchive[Bulletin]:
    return BulletinArchive(documents, series_file_name(series), Bulletin)


def national_archive(documents: Documents, target: str, area: str) -> BulletinArchive[NationalBulletin]:
    return BulletinArchive(documents, f"{_NATIONAL}/{series_file_name(Series(target, area))}", NationalBulletin)


def made_since(documents: Documents, moment: float) -> Iterator[Edition[Bulletin] | Edition[NationalBulletin]]:
    """The newest edition of each bulletin, if it was made then or later."""
    for folder, day in sorted({found.groups() for name in documents.names() if (found := _EDITION.fullmatch(name))}):
        kind: Any = NationalBulletin if folder.startswith(f"{_NATIONAL}/") else Bulletin
        editions = BulletinArchive(documents, folder, kind).editions(date.fromisoformat(day))
        yield from (edition for edition in editions[-1:] if edition.made >= moment)
