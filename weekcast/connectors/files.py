"""Open the files that users name: plain or gzip, with `-` for standard input."""

import codecs
import gzip
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BufferedReader
from math import inf
from pathlib import Path
from typing import cast

from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError

_PACKED = (b"\x1f\x8b", b"BZh", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1")
"""How gzip, bzip2, workbooks and Parquet start."""
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Given a free choice, the library takes short Western tables for Central European or Chinese ones."""
_MOST_CHAOS = 0.2
"""The library's own limit for how garbled a text may look."""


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


def write_whole(path: Path, content: bytes, mode: int | None = None) -> None:
    """Replace the file in one step, so that a crash leaves the old content or the new.

    Its permissions are kept, unless a `mode` is given.
    """
    if path.exists() and not path.is_file():
        raise WeekcastError(f"{path}: this can be saved only as an ordinary file")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                draft.chmod(mode)
            elif path.exists():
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
    """Whether the last line is whole. A packed file's is taken to be: a cut shows when it is read."""
    with open(path, "rb") as file:
        start = file.read(4)
        file.seek(max(0, file.seek(0, os.SEEK_END) - 2))
        last = file.read()[:1] if start.startswith(codecs.BOM_UTF16_LE) else file.read()[-1:]
        return start.startswith(_PACKED) or last in b"\r\n"


def read_text(path: Path) -> str:
    """The whole file as UTF-8, with or without a byte-order mark."""
    with open_bytes(path) as file:
        return text_of(file, display_name(path))


def whole_content(file: BufferedReader, source: str) -> bytes:
    blocks, size = [], 0
    while block := file.read(1 << 24):
        blocks.append(block)
        if (size := size + len(block)) > limits.FILE_BYTES:
            raise WeekcastError(f"{source}: over the limit of {limits.FILE_BYTES:,} bytes")
    return b"".join(blocks)


def decoded(content: bytes, source: str, encoding: str | None = None) -> str:
    """A table's text, in the given encoding or in one that spreadsheets and Windows write."""
    try:
        text = content.decode(encoding) if encoding else _usual_text(content)
    except LookupError:
        raise WeekcastError(f"there is no text encoding `{encoding}`: try one such as cp1251 or shift_jis") from None
    except UnicodeError:
        text = None
    if text is None:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise WeekcastError(f"{source}: not text in {tried}: name its encoding, such as --encoding cp1251")
    return text.removeprefix("\ufeff")


def _usual_text(content: bytes) -> str | None:
    """Valid Unicode is taken however odd it looks. Any bytes are valid Windows text, so that must also look right."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_USUAL_ENCODINGS, threshold=inf)
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    return None if best is None or (best.encoding == "cp1252" and best.chaos > _MOST_CHAOS) else str(best)


def text_of(file: BufferedReader, source: str) -> str:
    """As `read_text`, for a file that is open."""
    content = whole_content(file, source)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise WeekcastError(f"{source}, line {line}: not UTF-8 text; save the file as UTF-8") from None
