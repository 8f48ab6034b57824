"""Import the files that appear in a folder, each wholly or not at all.

No file is moved or deleted, so one whose writer had only paused is simply read again when it changes. What became of
each is written beside it.
"""

import asyncio
import hashlib
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from weekcast.connectors.files import ends_in_break, open_bytes
from weekcast.connectors.formats.event_files import opening_text, read_batches
from weekcast.connectors.importing import ImportOptions
from weekcast.connectors.importing.detect import EVENT_FIELD
from weekcast.connectors.importing.journal import read_journal
from weekcast.engine.counting.intake import decode_batch
from weekcast.operations.deployment import Deployment
from weekcast.operations.imports import carry_out, one_at_a_time, plan_import
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Signal
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import counted
from weekcast.streams.embedded.repeats import Repeats

IMPORTED, REFUSED = ".imported.txt", ".refused.txt"
SETTLE_SECONDS = 3.0
"""A file is read once it has stayed the same for this long."""

_RETRY_SECONDS = 60.0
_TAKEN = "inbox/1/"
_IGNORED = re.compile(r"^[.~]|(~|\.(tmp|part|partial|filepart|crdownload|download)|\.(imported|refused)\.txt)$", re.I)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_JSON = re.compile(r'\s*\[?\s*\{(?!.{0,1000}?"(items|body)"\s*:\s*[\[{])', re.DOTALL)
"""JSON, other than a saved reply of the pageviews API."""
_log = logging.getLogger(__name__)

_Stamp = tuple[int, int, int]


class _Refused(WeekcastError):
    """The fault is the file's, and not the deployment's."""


class Inbox:
    def __init__(self, deployment: Deployment, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._deployment, self._folder = deployment, folder
        self._seen: dict[Path, _Stamp] = {}
        self._handled: dict[Path, _Stamp] = {}

    async def watch(self) -> None:
        """Until cancelled."""
        while True:
            try:
                await asyncio.to_thread(self.look)
                await asyncio.sleep(SETTLE_SECONDS)
            except (WeekcastError, OSError) as error:
                _log.warning("inbox: %s; trying again in %.0f s", error, _RETRY_SECONDS)
                await asyncio.sleep(_RETRY_SECONDS)

    def empty(self) -> list[str]:
        """Take the files that are there now, and return why any was refused."""
        self.look()
        time.sleep(SETTLE_SECONDS * bool(self._seen))
        return self.look()

    def look(self) -> list[str]:
        """Take the files that have not changed since the last look, oldest first. Return why any was refused."""
        before, self._seen = self._seen, self._stamps()
        problems = []
        for path, stamp in sorted(self._seen.items(), key=lambda item: (item[1][0], item[0])):
            if stamp == before.get(path) and stamp != self._handled.get(path):
                try:
                    if done := self._take(path):
                        _log.info("inbox: %s", done)
                        _write_result(path, IMPORTED, done)
                except _Refused as error:
                    problems.append(f"{error}. Nothing was imported")
                    _log.warning("inbox: %s", problems[-1])
                    _write_result(path, REFUSED, problems[-1])
                self._handled[path] = stamp
        return problems

    def _stamps(self) -> dict[Path, _Stamp]:
        stamps = {}
        for path in self._folder.iterdir():
            if not _IGNORED.search(path.name) and path.name.lower() not in _SYSTEM_FILES and path.is_file():
                with suppress(FileNotFoundError):
                    status = path.stat()
                    stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        return stamps

    def _take(self, path: Path) -> str | None:
        """None for content that was taken before under this name: it must not undo later imports, or their undoing."""
        notes, name = self._deployment.notes(), f"{_TAKEN}file/{path.name!a}"
        with one_at_a_time(self._deployment):
            with _as_refusal(), open(path, "rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
            if notes.read(name).get(name) == digest:
                return None
            with _as_refusal(), open_bytes(path) as file:
                start = opening_text(file)
            holds_events = _JSON.match(start) and (EVENT_FIELD.search(start.encode()) or self._has_usable_record(path))
            done = self._take_events(path) if holds_events else self._take_table(path)
            notes.write({name: digest})
        return done

    def _has_usable_record(self, path: Path) -> bool:
        """JSON that starts with no event or post is a table of records."""
        with suppress(WeekcastError, OSError):
            for batch in read_batches(path):
                return len(decode_batch(batch, self._deployment.settings.calendar)[1]) < len(batch.records)
        return False

    def _take_table(self, path: Path) -> str:
        board, journal = self._deployment.board(or_empty=True), read_journal(self._deployment.notes())
        with _as_refusal():
            plan = plan_import(board, [path], ImportOptions(board.settings.calendar))
        problems = list(plan.doubts)
        # A cut inside the last number shows in nothing else. Some programs never write the last line break.
        tables = [entry for entry in journal if entry.changes and entry.stage != "undone"]
        is_table = plan.series or any(isinstance(event, Signal) for event in plan.others[:1])
        if is_table and not plan.ends_in_break and (not tables or tables[-1].ends_in_break):
            problems.append("its last line has no line break, so it may be half written")
        if problems:
            raise _Refused(f"{path}: {'; '.join(problems)}. If it is right, use `weekcast import --force`")
        return carry_out(self._deployment, plan)

    def _take_events(self, path: Path) -> str:
        usable, bad, last_line = 0, [], 0
        with _as_refusal():
            for batch in read_batches(path):
                _, rejected = decode_batch(batch, self._deployment.settings.calendar)
                usable, last_line = usable + len(batch.records) - len(rejected), batch.positions[-1]
                bad += rejected
            if not usable:
                raise WeekcastError(f"{path} has no usable record" + (f": {bad[0].reason}" if bad else ""))
            if bad and bad[-1].line == last_line and not ends_in_break(path):
                raise WeekcastError(f"{path}, line {last_line}: it is cut short, so the file may be half written")
        asyncio.run(self._send_events(path))
        skipped = f"; {len(bad):,} bad ones skipped, such as line {bad[0].line}: {bad[0].reason}" if bad else ""
        return f"{path}: {counted(usable, 'record')}{skipped}"

    async def _send_events(self, path: Path) -> None:
        """What was sent of it before, when it was shorter or had another name, is left out."""
        notes = self._deployment.notes()
        repeats = Repeats({name.removeprefix(_TAKEN): note for name, note in notes.read(_TAKEN).items()})
        async with self._deployment.sink() as deliver:
            for batch, changes in repeats.split(read_batches(path)):
                if changes is not None:
                    await deliver(list(batch.records))
                    notes.write({_TAKEN + name: note for name, note in changes.items()})


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except WeekcastError as error:
        raise _Refused(str(error)) from None
    except OSError as error:
        raise _Refused(f"{error.filename}: {error.strerror}") from None


def _write_result(path: Path, ending: str, text: str) -> None:
    with suppress(OSError):  # The inbox may be read-only. The log says the same.
        for stale in (IMPORTED, REFUSED):
            path.with_name(path.name + stale).unlink(missing_ok=True)
        path.with_name(path.name + ending).write_text(f"{format_time(time.time())} {text}\n", "utf-8", "replace")
