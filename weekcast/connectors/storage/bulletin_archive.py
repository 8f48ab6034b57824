"""The numbers of every bulletin that was issued, so that a date gives the same bulletin whatever arrives later.

Each edition is a JSON file that is never changed: `SERIES/DATE.EDITION.json`, or the same under `national/`.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from xxhash import xxh3_64_hexdigest

from weekcast.connectors.files import write_whole
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.engine.queries.bulletin import Bulletin
from weekcast.engine.queries.national import NationalBulletin
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series

_VERSION = 1
_NATIONAL = "national"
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


class BulletinArchive(Generic[B]):
    """The bulletins on one series, or the national ones on one target."""

    def __init__(self, folder: Path, kind: type[B]) -> None:
        self._folder = folder
        self._stored: Any = Edition[kind]  # type: ignore[valid-type]

    def editions(self, day: date) -> list[Edition[B]]:
        """Oldest first."""
        found: list[Edition[B]] = []
        while (path := self._path(day, len(found) + 1)).exists():
            found.append(self._read(path))
        return found

    def add(self, bulletin: B, number: int, made: float, undone: Sequence[float]) -> Edition[B]:
        edition = Edition(_VERSION, bulletin, made, list(undone))
        write_whole(self._path(bulletin.day, number), msgspec.json.encode(edition))
        return edition

    def written_since(self, moment: float) -> Iterator[Edition[B]]:
        """The newest edition of each date for which one was written then or later."""
        paths = (path for path in self._folder.glob("????-??-??.*.json") if path.stat().st_mtime >= moment - 1)
        for day in sorted({date.fromisoformat(path.name[:10]) for path in paths}):
            yield from self.editions(day)[-1:]

    def _path(self, day: date, number: int) -> Path:
        return self._folder / f"{day}.{number}.json"

    def _read(self, path: Path) -> Edition[B]:
        try:
            edition = decode_versioned(path.read_bytes(), self._stored, _VERSION, path)
        except msgspec.DecodeError as error:
            raise WeekcastError(
                f"{path} is damaged ({error}): restore it, or delete it to make that bulletin anew"
            ) from None
        edition.made = edition.made or path.stat().st_mtime
        return edition


def series_archive(root: Path, series: Series) -> BulletinArchive[Bulletin]:
    return BulletinArchive(root / series_file_name(series), Bulletin)


def national_archive(root: Path, target: str, area: str) -> BulletinArchive[NationalBulletin]:
    return BulletinArchive(root / _NATIONAL / series_file_name(Series(target, area)), NationalBulletin)


def all_archives(root: Path) -> Iterator[BulletinArchive[Bulletin] | BulletinArchive[NationalBulletin]]:
    yield from (BulletinArchive(folder, Bulletin) for folder in sorted(root.glob("*_*")))
    yield from (BulletinArchive(folder, NationalBulletin) for folder in sorted(root.glob(f"{_NATIONAL}/*")))
