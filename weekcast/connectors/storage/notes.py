"""What a deployment remembers beside its counts: the alerts it delivered, and the files it imported."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from weekcast.connectors.storage.folder import explained
from weekcast.engine.state import Chunks

_DATABASE = "notes.sqlite"


class Notes(Protocol):
    """Named values that any process or thread may read and write, whether or not the pipeline is running."""

    def read(self, prefix: str) -> dict[str, bytes]:
        """Those whose names start so."""

    def write(self, changes: Chunks) -> None:
        """They are safe once this returns."""


class FolderNotes:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _DATABASE

    def read(self, prefix: str) -> dict[str, bytes]:
        if not self._path.exists():
            return {}
        with self._transaction() as database:
            return dict(database.execute("SELECT * FROM notes WHERE instr(name, ?) = 1", (prefix,)))

    def write(self, changes: Chunks) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._transaction() as database:
            database.executemany("REPLACE INTO notes VALUES (?, ?)", changes.items())
            database.execute("DELETE FROM notes WHERE data IS NULL")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path.parent, _DATABASE), closing(sqlite3.connect(self._path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, data BLOB)")
            with database:
                yield database
