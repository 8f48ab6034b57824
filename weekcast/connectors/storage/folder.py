"""An embedded deployment's folder: state in SQLite, outputs as JSON lines.

Changes, partial counts and an outbox of output lines go into one transaction. The lines are appended after it.
"""

import asyncio
import re
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from weekcast.connectors.storage.output_files import append_lines, rotate_if_full
from weekcast.connectors.storage.store import (
    ALERTS,
    NOWCASTS,
    PARTIALS,
    POSITION,
    REJECTED,
    Checkpoints,
    Message,
    key_from_environment,
    output_message,
)
from weekcast.engine.state import Chunks, Layout
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.outputs import Alert

BOARD = "board"
COUNTER = "counter"

BULLETINS = "reports"
CURSORS = "cursors"
PARCELS = "incoming"
"""The subfolders: of issued bulletins, of the feeds' cursors, and of events that wait for the writer."""

DATABASE = "state.sqlite"
_STATE_FILE = re.compile(
    rf"(state|notes)\.sqlite(-\w+)?|.*\.lock|({NOWCASTS}|{ALERTS}|{REJECTED})(\.\d)?\.jsonl|{CURSORS}|{PARCELS}", re.I
)
_VERSION = 1
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 0;
    CREATE TABLE IF NOT EXISTS chunks (owner TEXT, name TEXT, data BLOB, PRIMARY KEY (owner, name));
    CREATE TABLE IF NOT EXISTS partials (offset INTEGER PRIMARY KEY AUTOINCREMENT, data BLOB);
    CREATE TABLE IF NOT EXISTS outbox (topic TEXT, line BLOB);
    CREATE TABLE IF NOT EXISTS secret (value BLOB);
    PRAGMA user_version = {_VERSION};
"""
_BOOKKEEPING = {Layout.CHUNK, POSITION, "progress", "received", "read", "read-as"}
"""The counter's chunks and shelves that say how far it has read, and hold no counts."""


class InUse(WeekcastError):
    """Another process holds the lock."""


class Folder:
    """A folder opened by its one writer. A new one keeps `secret` as its hashing key, or else a random one."""

    def __init__(self, path: Path, secret: bytes | None = None) -> None:
        self._path, self._lock = path, threading.Lock()
        with ExitStack() as stack, explained(path):
            stack.enter_context(locked(path, "writer"))
            (path / DATABASE).touch(mode=0o600)  # The folder may be an older one that others can read.
            self._database = stack.enter_context(closing(_connect(path)))
            self._database.executescript(_SCHEMA)
            for topic in (NOWCASTS, ALERTS, REJECTED):
                (path / f"{topic}.jsonl").touch(mode=0o600)
            self._empty_outbox()
            self.secret = key_from_environment() or self._own_secret(secret or secrets.token_bytes(32))
            self._resources = stack.pop_all()

    def chunks(self, owner: str) -> dict[str, bytes]:
        with self._lock, explained(self._path):
            return _chunks(self._database, owner)

    def partials(self, start: int) -> list[tuple[int, bytes]]:
        """The offsets and records of the partial counts from `start` on."""
        with self._lock, explained(self._path):
            return self._database.execute("SELECT * FROM partials WHERE offset >= ? ORDER BY 1", (start,)).fetchall()

    def commit(self, owner: str, changes: Chunks, messages: Sequence[Message]) -> None:
        with self._lock, explained(self._path):
            with self._database as database:
                stored = [(owner, name, chunk) for name, chunk in changes.items() if chunk is not None]
                gone = [(owner, name) for name, chunk in changes.items() if chunk is None]
                database.executemany("REPLACE INTO chunks VALUES (?, ?, ?)", stored)
                database.executemany("DELETE FROM chunks WHERE owner = ? AND name = ?", gone)
                partials = [(message.value,) for message in messages if message.topic == PARTIALS]
                lines = [(message.topic, message.value) for message in messages if message.topic != PARTIALS]
                database.executemany("INSERT INTO partials (data) VALUES (?)", partials)
                database.executemany("INSERT INTO outbox VALUES (?, ?)", lines)
                if owner == BOARD and (position := changes.get(POSITION)):
                    database.execute("DELETE FROM partials WHERE offset < ?", (int(position),))
            self._empty_outbox()

    def forget_layout_if_empty(self) -> None:
        """If nothing has been counted, leave the calendar open, and let the rejected records be read again."""
        with self._lock, explained(self._path), self._database as database:
            names = database.execute("SELECT name FROM chunks WHERE owner = ?", (COUNTER,)).fetchall()
            if all(name.partition("/")[0] in _BOOKKEEPING for (name,) in names):
                gone = [(name,) for (name,) in names if name == Layout.CHUNK or is_read_mark(name)]
                database.executemany("DELETE FROM chunks WHERE name = ?", gone)

    def close(self) -> None:
        with self._lock:
            self._resources.close()

    def _own_secret(self, proposal: bytes) -> bytes:
        with self._database as database:
            if not database.execute("SELECT 1 FROM secret").fetchone():
                database.execute("INSERT INTO secret VALUES (?)", (proposal,))
            return database.execute("SELECT value FROM secret").fetchone()[0]

    def _empty_outbox(self) -> None:
        for (topic,) in self._database.execute("SELECT DISTINCT topic FROM outbox").fetchall():
            path = self._path / f"{topic}.jsonl"
            if topic != ALERTS:  # Alerts are few, and delivery reads them all.
                rotate_if_full(path)
            rows = self._database.execute("SELECT line FROM outbox WHERE topic = ? ORDER BY rowid", (topic,))
            append_lines(path, (line for (line,) in rows))
            with self._database as database:
                database.execute("DELETE FROM outbox WHERE topic = ?", (topic,))


class FolderStore:
    """One owner's state in a folder."""

    def __init__(self, folder: Folder, owner: str) -> None:
        self._folder, self._owner = folder, owner

    async def commit(self, changes: Chunks, messages: Sequence[Message]) -> None:
        await asyncio.to_thread(self._folder.commit, self._owner, changes, messages)


def has_state(path: Path) -> bool:
    return (path / DATABASE).is_file()


def is_state_file(name: str) -> bool:
    """Whether a deployment keeps a file or subfolder of this name for itself."""
    return bool(_STATE_FILE.fullmatch(name))


def is_read_mark(name: str) -> bool:
    """Whether a counter's chunk of this name says which files have been read."""
    return name.startswith(("read/", "read-as/"))


def read_folder(path: Path) -> tuple[Checkpoints, bytes]:
    """All that is stored, as of one moment, and the folder's own hashing key. Its writer may be running."""
    _require_state(path)
    with explained(path), closing(_connect(path)) as database:
        if not _version(database):
            return Checkpoints([{}], {}, [], [], []), b""
        database.execute("BEGIN")
        counter, board = _chunks(database, COUNTER), _chunks(database, BOARD)
        partials = database.execute("SELECT * FROM partials ORDER BY 1").fetchall()
        lines = database.execute("SELECT line FROM outbox WHERE topic = ? ORDER BY rowid", (ALERTS,))
        outbox = [output_message(msgspec.json.decode(line, type=Alert)) for (line,) in lines]
        (secret,) = database.execute("SELECT value FROM secret").fetchone() or (b"",)
    return Checkpoints([counter], board, partials, [], outbox), secret


def _require_state(path: Path) -> None:
    if not has_state(path):
        raise WeekcastError(f"{path} holds no weekcast state: `weekcast run FILE... --out {path}` makes it")


def read_board(path: Path) -> dict[str, bytes]:
    """The board's stored state. The folder's writer may be running."""
    _require_state(path)
    with explained(path), closing(_connect(path)) as database:
        return _chunks(database, BOARD) if _version(database) else {}


def read_layout(path: Path) -> Layout | None:
    """What the folder's counts were made under, if it has any."""
    if not has_state(path):
        return None
    with explained(path), closing(_connect(path)) as database:
        query = "SELECT name, data FROM chunks WHERE owner = ? AND name = ?"
        return Layout.stored(dict(database.execute(query, (COUNTER, Layout.CHUNK)))) if _version(database) else None


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path / DATABASE, timeout=60, check_same_thread=False)
    if (version := _version(database)) > _VERSION:
        raise WeekcastError(f"{path} has format {version}, and this weekcast reads {_VERSION}: upgrade weekcast")
    return database


def _version(database: sqlite3.Connection) -> int:
    """0 until the tables exist."""
    return database.execute("PRAGMA user_version").fetchone()[0]


def _chunks(database: sqlite3.Connection, owner: str) -> dict[str, bytes]:
    return dict(database.execute("SELECT name, data FROM chunks WHERE owner = ?", (owner,)))


@contextmanager
def locked(path: Path, name: str, wait_seconds: float = 0) -> Iterator[None]:
    """SQLite's lock works on every platform, and ends with its process."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(path / f"{name}.lock", timeout=wait_seconds, check_same_thread=False)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InUse(f"{path} is in use by another weekcast: stop it, or choose another folder") from None
        yield


@contextmanager
def explained(path: Path, database: str = DATABASE) -> Iterator[None]:
    """Turn the errors of a database in the folder `path` into a message that names it."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise WeekcastError(f"{path}: {cause}. What was stored is intact: fix this and run the command again") from None
    except sqlite3.DatabaseError as error:
        raise WeekcastError(f"{path / database} is damaged: {error}") from None
