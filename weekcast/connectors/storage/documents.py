"""Issued bulletins and feeds' cursors: small JSON documents by name, in a folder or on a topic."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from weekcast.connectors.files import write_whole


class Documents(Protocol):
    """A name is a relative path that ends in `.json`."""

    def names(self) -> Iterator[str]: ...

    def get(self, name: str) -> bytes | None: ...

    def put(self, name: str, content: bytes) -> None:
        """It is safe once this returns."""

    def place(self, name: str) -> str:
        """Where the document is, for messages."""


class FolderDocuments:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> Iterator[str]:
        return (path.relative_to(self._folder).as_posix() for path in self._folder.rglob("*.json"))

    def get(self, name: str) -> bytes | None:
        path = self._folder / name
        return path.read_bytes() if path.is_file() else None

    def put(self, name: str, content: bytes) -> None:
        write_whole(self._folder / name, content)

    def place(self, name: str) -> str:
        return str(self._folder / name)


def contents(documents: Documents) -> dict[str, bytes]:
    return {name: content for name in documents.names() if (content := documents.get(name)) is not None}


def add_missing(documents: Documents, others: Documents) -> None:
    """Copy those of the `others` whose names are free."""
    for name in sorted(set(others.names()) - set(documents.names())):
        if (content := others.get(name)) is not None:
            documents.put(name, content)
