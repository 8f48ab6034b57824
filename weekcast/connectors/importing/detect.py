"""Tell a file's format from its content, and read it as events."""

import bz2
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from weekcast.connectors.files import display_name, open_bytes, text_of
from weekcast.connectors.formats.news_feeds import MOST_FEED_BYTES, parse_news
from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.pageview_dumps import check_one_definition, dump_events, is_dump
from weekcast.connectors.importing.pageview_replies import reply_events
from weekcast.connectors.importing.table_events import table_events
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LEADING = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


def import_files(
    paths: Sequence[Path], options_for: Callable[[Path], ImportOptions], advance: Callable[[float], None] | None = None
) -> list[Event]:
    """As `import_file`, for several files. `advance` is told of each one read."""
    check_one_definition(path.name for path in paths)
    events: list[Event] = []
    for path in paths:
        events += import_file(path, options_for(path))
        if advance:
            advance(1)
    if not events:
        options = options_for(paths[0])
        chosen = " for those pages and projects" if options.pages or options.projects else ""
        raise WeekcastError(f"{', '.join(map(display_name, paths[:3]))}: there is nothing to import{chosen}")
    return events


def import_file(path: Path, options: ImportOptions) -> list[Event]:
    """Every event in the file, or `WeekcastError` with the place and cause. A file is never half imported."""
    source = display_name(path)
    with _opened(path) as file:
        start = _LEADING.sub(b"", file.peek(4096), count=1)
        if start.startswith(_WORKBOOKS):
            raise WeekcastError(f"{source}: a workbook or zip archive: save the table as CSV, or unpack it")
        events: list[Event]
        if is_dump(path.name, start):
            events = list(dump_events(file, source, options))
        elif start.startswith(b"<"):
            events = list(parse_news(file.read(MOST_FEED_BYTES + 1), source, options.region))
        elif re.match(rb'\[?\s*\{\s*"', start):
            events = list(reply_events(text_of(file, source), source, options))
        else:
            events = table_events(text_of(file, source), source, options)
    return events


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    """Wikimedia's daily dumps come as bzip2."""
    with open_bytes(path) as file:
        if not re.match(rb"BZh\d1AY&SY", file.peek(10)):
            yield file
            return
        try:
            yield cast(BufferedReader, bz2.BZ2File(file))
        except (EOFError, OSError):
            raise WeekcastError(f"{display_name(path)}: the bzip2 file is cut short or damaged") from None
