"""A backup: one file of gzipped MessagePack, which holds data only."""

import gzip
import zlib
from pathlib import Path

import msgspec

from weekcast.connectors.files import write_whole
from weekcast.connectors.storage.store import Message
from weekcast.engine.snapshot import Snapshot
from weekcast.schemas.errors import WeekcastError

_VERSION = 1
_START = b"weekcast backup, format "
_MOST_BYTES = 32 * 10**9
"""Once unpacked. That is over two billion ids."""
_BLOCK_BYTES = 1 << 24


class Backup(msgspec.Struct):
    """All that a deployment needs to go on elsewhere, except its hashing key."""

    made: float
    snapshot: Snapshot
    notes: dict[str, bytes]
    outputs: list[Message]
    """Every alert record, and the nowcasts that were about to be sent."""
    bulletins: dict[str, bytes]
    cursors: dict[str, bytes]
    """Both by the path inside their folder."""


def write_backup(path: Path, backup: Backup) -> None:
    """Only the file's owner can read it."""
    content = gzip.compress(b"%s%d\n" % (_START, _VERSION) + msgspec.msgpack.encode(backup), compresslevel=1)
    write_whole(path, content, mode=0o600)


def read_backup(path: Path) -> Backup:
    try:
        with gzip.open(path) as file:
            first = file.readline(100)
            if not first.startswith(_START):
                raise WeekcastError(f"{path} is not a file of `weekcast backup`")
            if first != b"%s%d\n" % (_START, _VERSION):
                raise WeekcastError(f"{path} has a newer format than this weekcast reads: upgrade weekcast")
            content = bytearray()
            while block := file.read(_BLOCK_BYTES):
                content += block
                if len(content) > _MOST_BYTES:
                    raise WeekcastError(f"{path}: over the limit of {_MOST_BYTES:,} bytes")
        backup = msgspec.msgpack.decode(content, type=Backup)
    except (gzip.BadGzipFile, EOFError, zlib.error, msgspec.DecodeError) as error:
        raise WeekcastError(f"{path} is damaged, or is not a file of `weekcast backup`: {error}") from None
    for name in map(Path, (*backup.bulletins, *backup.cursors)):
        if name.anchor or ".." in name.parts:
            raise WeekcastError(f"{path} is damaged: it names a file outside the deployment")
    return backup
