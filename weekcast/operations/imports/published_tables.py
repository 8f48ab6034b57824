"""Follow a table that is published at a web address: each new version is imported, as a file in the inbox would be.

Its events do not pass through the feed's outlet, because an import is compared with the deployment and journalled
there. What was last taken is kept in the deployment's notes, so every process that follows the table agrees on it.
"""

import asyncio
import hashlib
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import structs

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.importing import ImportOptions
from weekcast.connectors.net.http import HttpClient, HttpError, Reply, Unavailable, public_address
from weekcast.operations.deployment import Deployment, with_settings
from weekcast.operations.imports import ImportPlan, carry_out, one_at_a_time, plan_for
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.feeds import TableFeed
from weekcast.schemas.weeks import Calendar

_PREFIX = "table/1/"
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TableTarget:
    """The deployment that published tables go into."""

    deployment: Deployment
    calendar: Calendar | None = None
    """The user's choice. Without one, a new folder takes the table's own."""
    force: bool = False
    """Take a table that looks wrong."""

    def feed(self, settings: TableFeed, http: HttpClient) -> "PublishedTable":
        return PublishedTable(settings, http, self)


class _Taken(msgspec.Struct):
    """The version of the table that was last imported. It is not imported again, even after an undo."""

    digest: str = ""
    conditions: dict[str, str] = {}
    """The headers that ask for the table only if it has changed."""
    ends_in_break: bool = False


class PublishedTable:
    def __init__(self, settings: TableFeed, http: HttpClient, target: TableTarget) -> None:
        self._settings, self._http, self._target = settings, http, target
        self._address = public_address(settings.url)
        self.name, self.interval_seconds = self._address.partition("://")[2], settings.interval_seconds
        # With other settings, the same file holds other figures.
        self.identity = f"table {settings.url} {msgspec.json.encode(settings.given(), order='sorted').decode()}"
        self._note = _PREFIX + hashlib.sha256(self.identity.encode()).hexdigest()[:32]

    async def fetch(self, outlet: Outlet) -> None:
        try:
            reply = await self._download()
            if reply.status != 304:
                await asyncio.to_thread(self._take, reply)
        except HttpError:
            raise
        except (WeekcastError, OSError) as error:  # The deployment's fault, which may pass.
            raise Unavailable(self._address, str(error)) from None

    async def check(self) -> str:
        reply = await self._download()
        taken = await asyncio.to_thread(self._taken)
        if reply.status == 304 or _digest(reply) == taken.digest:
            return "it has not changed since it was imported"
        _, plan = await asyncio.to_thread(self._plan, reply, taken)
        return f"it would import {plan.summary()}"

    async def _download(self) -> Reply:
        taken = await asyncio.to_thread(self._taken)
        return await self._http.get(self._settings.url, headers=taken.conditions, most_bytes=limits.FILE_BYTES)

    def _taken(self) -> _Taken:
        note = self._target.deployment.notes().read(self._note).get(self._note)
        return msgspec.json.decode(note, type=_Taken) if note else _Taken()

    def _take(self, reply: Reply) -> None:
        with one_at_a_time(self._target.deployment):
            before = self._taken()
            taken = _Taken(_digest(reply), reply.conditions(), before.ends_in_break)
            if taken.digest != before.digest:
                deployment, plan = self._plan(reply, before)
                _log.info("%s", carry_out(deployment, plan))
                taken.ends_in_break = plan.ends_in_break
            if taken != before:
                self._target.deployment.notes().write({self._note: msgspec.json.encode(taken)})

    def _plan(self, reply: Reply, before: _Taken) -> tuple[Deployment, ImportPlan]:
        """What importing this version would do, or `HttpError` if it is refused."""
        deployment, now = self._target.deployment, float(int(time.time()))
        if self._settings.given():  # Otherwise the `[[imports]]` settings apply, by the name of the file.
            deployment = with_settings(deployment, structs.replace(deployment.settings, imports=()))
        options = ImportOptions(deployment.settings.calendar, issued=now, **self._settings.given())
        with self._as_file(reply) as path:
            if _MARKUP.match(reply.body):
                raise WeekcastError("it is a web page or a news feed, and not a table: give the address of the file")
            deployment, plan = plan_for(deployment, [path], options, chosen=self._target.calendar)
            doubts = list(plan.doubts)
            if before.ends_in_break and not plan.ends_in_break:
                doubts.append("its last line has no line break, so it may be half written")
            if doubts and not self._target.force:
                raise WeekcastError(f"{'; '.join(doubts)}. If it is right, use `weekcast feed table --once --force`")
        for series in plan.series:
            if not series.held:  # Dated today, a new series' whole history would be of no use to a backtest.
                series.changes = [
                    structs.replace(one, issued=None) if one.issued == now else one for one in series.changes
                ]
        return deployment, replace(plan, source=self._address)

    @contextmanager
    def _as_file(self, reply: Reply) -> Iterator[Path]:
        """The reply under the name that its address ends in. An error meanwhile is a refusal of the table."""
        name = re.sub(r"[^\w.-]", "_", self._address.rpartition("/")[2])[-60:].strip(".") or "table"
        with TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(reply.body)
            try:
                yield path
            except WeekcastError as error:
                problem = str(error).removeprefix(str(path)).lstrip(":, ").replace(str(path), name)
                raise HttpError(self._address, f"not imported: {problem}", wait_seconds=self.interval_seconds) from None


def _digest(reply: Reply) -> str:
    return hashlib.sha256(reply.body).hexdigest()
