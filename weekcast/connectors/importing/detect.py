"""Tell a file's format from its content, and read it as events."""

import bz2
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from weekcast.connectors.files import display_name, ends_in_break, open_bytes, text_of, whole_content
from weekcast.connectors.formats.news_feeds import MOST_FEED_BYTES, parse_news
from weekcast.connectors.importing.options import ImportOptions
from weekcast.connectors.importing.pageview_dumps import check_one_definition, dump_events, is_dump
from weekcast.connectors.importing.pageview_replies import reply_events
from weekcast.connectors.importing.rules import following_rule
from weekcast.connectors.importing.table_events import table_events
from weekcast.connectors.importing.trends_scale import match_earlier_files
from weekcast.connectors.tables import table_from_bytes
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Event

_JSON = re.compile(rb'\[?\s*\{\s*"')
_PAGEVIEW_REPLY = re.compile(rb'"(article|granularity|detail)"\s*:|"body"\s*:\s*\{|"items"\s*:\s*\[\s*\]')
EVENT_FIELD = re.compile(rb'"type"\s*:\s*"(post|pageview|news|signal|official|delete|tick)"|"(full_)?text"\s*:')
_LEADING = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


def import_files(
    paths: Sequence[Path], options_for: Callable[[Path], ImportOptions], advance: Callable[[float], None] | None = None
) -> list[Event]:
    """As `import_file`, for several files. `advance` is told of each one read."""
    check_one_definition(path.name for path in paths)
    events: list[Event] = []
    for path in paths:
        found = import_file(path, options := options_for(path))
        for doubt in match_earlier_files(found, events, options.calendar).doubts if events else ():
            raise WeekcastError(f"{display_name(path)}: {doubt}, and name the files in the order of their periods")
        events += found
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
        events: list[Event]
        if is_dump(path.name, start):
            events = list(dump_events(file, source, options))
        elif start.startswith(b"<"):
            events = list(parse_news(file.read(MOST_FEED_BYTES + 1), source, options.region))
        elif _JSON.match(start) and _PAGEVIEW_REPLY.search(start):
            events = list(reply_events(text_of(file, source), source, options))
        elif _JSON.match(start) and EVENT_FIELD.search(start):
            raise WeekcastError(f"{source}: events and posts go to `run` as they are")
        else:
            table = table_from_bytes(whole_content(file, source), source, following_rule(options))
            events = table_events(table, options)
    return events


def looks_whole(path: Path) -> bool:
    """False for a text table with no last line break, in which a cut would not show. In JSON it would."""
    with open_bytes(path) as file:
        return ends_in_break(path) or bool(_JSON.match(_LEADING.sub(b"", file.peek(4096), count=1)))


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
