"""Open the files that users name: plain or gzip, with `-` for standard input."""

import gzip
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import cast

from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError


def display_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedReader]:
    """The file's content, decompressed. A damaged archive raises `WeekcastError` where the damage is met."""
    with nullcontext(cast(BufferedReader, sys.stdin.buffer)) if str(path) == "-" else open(path, "rb") as raw:
        try:
            yield cast(BufferedReader, gzip.GzipFile(fileobj=raw)) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        except EOFError:
            raise WeekcastError(f"{display_name(path)}: the gzip file is cut short") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise WeekcastError(f"{display_name(path)}: the gzip file is damaged: {error}") from None


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash leaves the old content or the new. Its permissions are kept."""
    if path.exists() and not path.is_file():
        raise WeekcastError(f"{path}: this can be saved only as an ordinary file")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def ends_in_break(path: Path) -> bool:
    """Whether the last line is whole. A compressed file's is taken to be: a cut shows when it is read."""
    with open(path, "rb") as file:
        is_compressed = file.read(3).startswith((b"\x1f\x8b", b"BZh"))
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        return is_compressed or file.read() in b"\r\n"


def read_text(path: Path) -> str:
    """The whole file as UTF-8, with or without a byte-order mark."""
    with open_bytes(path) as file:
        return text_of(file, display_name(path))


def text_of(file: BufferedReader, source: str) -> str:
    """As `read_text`, for a file that is open."""
    content = bytearray()
    while block := file.read(1 << 24):
        content += block
        if len(content) > limits.FILE_BYTES:
            raise WeekcastError(f"{source}: over the limit of {limits.FILE_BYTES:,} bytes")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WeekcastError(f"{source}, line {line}: not UTF-8 text; save the file as UTF-8") from None
