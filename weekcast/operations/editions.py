"""Which edition of a bulletin stands, and which rest on an import that was undone afterwards."""

import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date, timedelta
from pathlib import Path
from typing import Generic, NamedTuple

from weekcast.connectors.importing.journal import JournalEntry, read_journal
from weekcast.connectors.storage.bulletin_archive import B, BulletinArchive, BulletinFiles, Edition, made_since
from weekcast.connectors.storage.documents import Documents
from weekcast.engine.queries.bulletin import Bulletin
from weekcast.engine.queries.national import NationalBulletin
from weekcast.operations.deployment import Deployment
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.series import Series

_RECENT_DAYS = 21
_MOST_NAMED = 8


class Issued(NamedTuple, Generic[B]):
    bulletin: B
    edition: int
    is_outdated: bool
    """It would come out differently now."""


class Editor:
    """Issues a deployment's bulletins."""

    def __init__(self, deployment: Deployment) -> None:
        self.undone = [entry for entry in read_journal(deployment.notes()) if entry.stage == "undone"]
        self._first_weeks = {entry.time: _first_weeks(entry) for entry in self.undone}

    def issue(self, archive: BulletinArchive[B], day: date, make: Callable[[], B], renew: bool) -> Issued[B]:
        """The bulletin of that date. One that was issued before stands, unless it is to be renewed."""
        editions = archive.editions(day)
        try:
            fresh = make()
        except WeekcastError:
            if renew or not editions:
                raise
            fresh = None
        if fresh and (not editions or (renew and (fresh != editions[-1].bulletin or self.is_void(editions[-1])))):
            editions.append(archive.add(fresh, len(editions) + 1, time.time(), [one.time for one in self.undone]))
        return Issued(editions[-1].bulletin, len(editions), is_outdated=fresh != editions[-1].bulletin)

    def earlier(self, archive: BulletinArchive[Bulletin], day: date) -> list[Bulletin]:
        """The bulletins of the last few weeks that a new one may build on, oldest first."""
        days = (day - timedelta(days=back) for back in range(_RECENT_DAYS, 0, -1))
        return [one.bulletin for day in days for one in archive.editions(day)[-1:] if not self.is_void(one)]

    def is_void(self, edition: Edition[Bulletin] | Edition[NationalBulletin]) -> bool:
        """It was made between an import of something that it used, and that import's undoing."""
        stood = (entry for entry in self.undone if entry.time < edition.made and entry.time not in edition.undone)
        bulletin = edition.bulletin
        parts = bulletin.parts if isinstance(bulletin, NationalBulletin) else [bulletin]
        return any(entry.others > 0 or _may_have_used(parts, self._first_weeks[entry.time]) for entry in stood)


def opened_archive(
    deployment: Deployment, named: Path | None = None, output_folder: Path = Path()
) -> AbstractContextManager[Documents]:
    """The folder that the user names, or else the deployment's own archive."""
    folder = named or os.environ.get("WEEKCAST_ARCHIVE")
    return nullcontext(BulletinFiles(Path(folder))) if folder else deployment.bulletins(output_folder)


def reissue_advice(deployment: Deployment, imported_at: float) -> list[str]:
    """What to tell whoever has undone the import of that time: the command that reissues each bulletin made from it."""
    editor = Editor(deployment)
    with opened_archive(deployment) as archive:
        commands = [_reissue_command(one.bulletin) for one in made_since(archive, imported_at) if editor.is_void(one)]
    if commands[_MOST_NAMED:]:
        commands[_MOST_NAMED:] = [f"and {len(commands) - _MOST_NAMED:,} more: without --region, a command takes all"]
    return ["These reports rest on it. To reissue them, run:", *(f"  {one}" for one in commands)] if commands else []


def _first_weeks(entry: JournalEntry) -> dict[Series, str]:
    """For each series, the first week that the import changed. A withdrawal counts as before all weeks."""
    firsts: dict[Series, str] = {}
    for change in entry.changes:
        series, week = change.series, "" if change.value is None else change.week
        firsts[series] = min(week, firsts.get(series, week))
    return firsts


def _may_have_used(parts: Sequence[Bulletin], firsts: dict[Series, str]) -> bool:
    return any(one.series in firsts and firsts[one.series] <= one.calendar.label(one.newest_figure[0]) for one in parts)


def _reissue_command(bulletin: Bulletin | NationalBulletin) -> str:
    if isinstance(bulletin, NationalBulletin):
        chosen = ["--national", "--region", bulletin.area]
    else:
        chosen = ["--region", bulletin.region, *(["--stratum", bulletin.stratum] if bulletin.stratum else [])]
    words = ["weekcast", "report", "--target", bulletin.target, *chosen, "--as-of", str(bulletin.day), "--reissue"]
    return shlex.join(words)
