"""The numbers of every bulletin that was issued, so that a date gives the same bulletin whatever arrives later.

Each edition is a JSON file, `SERIES/DATE.EDITION.json`, that is never changed.
"""

import re
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from weekcast.connectors.files import write_whole
from weekcast.connectors.storage.versioned import decode_versioned
from weekcast.engine.board.board import Board
from weekcast.engine.queries.bulletin import Bulletin, day_of, make_bulletin
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series

_VERSION = 1
_RECENT_DAYS = 21
_PLAIN_SERIES = re.compile(r"[a-z][a-z0-9-]{0,59}_([A-Z]{2}(-[A-Z0-9]{1,3})?|all)")


class _Stored(msgspec.Struct):
    version: int
    bulletin: Bulletin


def series_file_name(series: Series) -> str:
    """A name that is safe on any file system, and differs from every other series' in more than letter case.

    >>> series_file_name(Series("ili", "US-CA")), series_file_name(Series("ili", "../New York"))[:-8]
    ('ili_US-CA', 'ili_New-York_')
    """
    if not series.stratum and _PLAIN_SERIES.fullmatch(name := "_".join(series.parts)):
        return name
    parts = ("-".join(re.findall(r"[^\W_]+", part))[:24] for part in series.parts)
    return "_".join([*parts, xxh3_64_hexdigest(msgspec.json.encode(series.parts))[:8]])


class Issued(NamedTuple):
    bulletin: Bulletin
    edition: int
    is_outdated: bool
    """It would come out differently now."""


class BulletinArchive:
    """One series' bulletins."""

    def __init__(self, folder: Path, series: Series) -> None:
        self._series, self._folder = series, folder / series_file_name(series)

    def issue(self, board: Board, as_of: float, renew: bool) -> Issued:
        """The bulletin as of then. One that was issued for that date stands, unless it is to be renewed."""
        day = day_of(as_of)
        editions, earlier = self._editions(day), self._before(day)
        try:
            fresh = make_bulletin(board, self._series, as_of, earlier)
        except WeekcastError:
            if renew or not editions:
                raise
            fresh = None
        if fresh and (not editions or (renew and fresh != editions[-1])):
            editions.append(fresh)
            write_whole(self._path(day, len(editions)), msgspec.json.encode(_Stored(_VERSION, fresh)))
        return Issued(editions[-1], len(editions), is_outdated=fresh != editions[-1])

    def _editions(self, day: date) -> list[Bulletin]:
        """Oldest first."""
        found: list[Bulletin] = []
        while (path := self._path(day, len(found) + 1)).exists():
            found.append(_read(path))
        return found

    def _before(self, day: date) -> list[Bulletin]:
        """The bulletins of the last few weeks, oldest first."""
        return [one for back in range(_RECENT_DAYS, 0, -1) for one in self._editions(day - timedelta(days=back))]

    def _path(self, day: date, edition: int) -> Path:
        return self._folder / f"{day}.{edition}.json"


def _read(path: Path) -> Bulletin:
    try:
        return decode_versioned(path.read_bytes(), _Stored, _VERSION, path).bulletin
    except msgspec.DecodeError as error:
        raise WeekcastError(
            f"{path} is damaged ({error}): restore it, or delete it to make that bulletin anew"
        ) from None
