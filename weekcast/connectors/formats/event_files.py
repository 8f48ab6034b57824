"""Read files of events, one JSON object a line, in batches."""

import codecs
import io
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import orjson

from weekcast.connectors.files import display_name, open_bytes
from weekcast.engine.counting.intake import Batch
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError

_BLOCK_BYTES = 1 << 20
_LONE_RETURN = re.compile(r"\r(?!\n)")


def total_bytes(paths: Iterable[Path]) -> int | None:
    """What `read_batches` will tell `advance` in all, or None if a pipe makes that unknown."""
    sizes = [path.stat().st_size if str(path) != "-" and path.is_file() else None for path in paths]
    return None if None in sizes else sum(filter(None, sizes))


def read_batches(path: Path, advance: Callable[[float], None] = lambda amount: None) -> Iterator[Batch]:
    """The file's lines that are not blank. From a pipe, a batch is whatever has come, so a live feed is not held up.

    `advance` is told how many more bytes of the stored file have been read.
    """
    name, line = display_name(path), 1
    blocks = _read_lines(path, advance)
    for lines in blocks:
        if line == 1 and _opens_document(lines):
            lines = _document_records(lines, blocks, name)
        numbers = [number for number, text in enumerate(lines, line) if text and not text.isspace()]
        records = lines if len(numbers) == len(lines) else [lines[number - line] for number in numbers]
        line += len(lines)
        if records:
            yield Batch(records, numbers, [time.time()] * len(records), name, is_file=True)


def opening_text(file: io.BufferedReader) -> str:
    """The first few thousand characters, which stay unread."""
    start = file.peek(4096)[:4096]
    return start.decode(json.detect_encoding(start), "replace")


def _opens_document(lines: list[bytes]) -> bool:
    """The file seems to be one JSON array or indented object, as an API's reply is saved."""
    first = next((line.strip() for line in lines if line.strip()), b"")
    return first == b"{" or first.startswith(b"[")


def _document_records(lines: list[bytes], blocks: Iterator[list[bytes]], name: str) -> list[bytes]:
    """A record for each item, so that items are numbered like lines. If it is not one document, the lines."""
    size, records, more = 0, 0, lines
    while more:
        size += sum(map(len, more)) + len(more)
        # In a document, commas follow all its items but the last.
        records += sum(line.startswith(b"{") and line.rstrip().endswith(b"}") for line in more)
        if records > 1:
            return lines
        if size > limits.DOCUMENT_BYTES:
            raise WeekcastError(
                f"{name}: over the limit of {limits.DOCUMENT_BYTES:,} bytes for one JSON document: "
                "write one event a line"
            )
        lines += (more := next(blocks, []))
    try:
        document = orjson.loads(b"\n".join(lines))
        return [orjson.dumps(item) for item in (document if isinstance(document, list) else [document])]
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return lines


def _read_lines(path: Path, advance: Callable[[float], None]) -> Iterator[list[bytes]]:
    with open_bytes(path) as file:
        stored = getattr(file, "fileobj", file)
        rest, told = bytearray(), 0
        # An array may be written on one line.
        is_array = opening_text(file).lstrip().startswith("[")
        longest = limits.DOCUMENT_BYTES if is_array else limits.RECORD_BYTES
        for block in _utf8_blocks(file, display_name(path)):
            *lines, last = block.split(b"\n")
            if lines:
                lines[0], rest = bytes(rest + lines[0]), bytearray()
            if len(rest) <= longest:  # More than that is enough to reject it, however long the line goes on.
                rest += last
            if stored.seekable():
                advance(stored.tell() - told)
                told = stored.tell()
            if lines:
                yield lines
        if rest:
            yield [bytes(rest)]


def _utf8_blocks(file: io.BufferedReader, name: str) -> Iterator[bytes]:
    """The content in UTF-8, with a line feed for each lone carriage return.

    Bytes that are not UTF-8 pass as they are, so that only their own line is rejected.
    """
    encoding = json.detect_encoding(file.peek(4))
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("surrogateescape"), translate=False)
    while True:
        block = file.read1(_BLOCK_BYTES)
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError:
            raise WeekcastError(f"{name}: its {encoding.upper()} text is cut short or damaged") from None
        yield (_LONE_RETURN.sub("\n", text) if "\r" in text else text).encode(errors="surrogateescape")
        if not block:
            return
