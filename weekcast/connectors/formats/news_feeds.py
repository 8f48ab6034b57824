"""RSS and Atom documents as `news` events."""

import calendar
import io
import logging
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from typing import Any

import xxhash

from weekcast.connectors.tables.cells import BadCell
from weekcast.connectors.tables.dates import parse_dates
from weekcast.connectors.tables.regions import country_or_region
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.events import News
from weekcast.schemas.times import parse_time

MOST_FEED_BYTES = 20_000_000
_MOST_TEXT_CHARS = 100_000
"""A longer article is cut, to keep its event under the limit on a record."""
_BLOCKS = frozenset({"p", "br", "div", "li", "tr", "td", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"})
_log = logging.getLogger(__name__)


def parse_news(
    document: bytes, source: str, region: str | None = None, now: float | None = None, content_type: str | None = None
) -> Iterator[News]:
    """Each entry. One with no date, or a later one, is dated `now`; without `now`, one with no date is skipped."""
    import feedparser

    if len(document) > MOST_FEED_BYTES:
        raise WeekcastError(f"{source}: over the limit of {MOST_FEED_BYTES:,} bytes")
    # Given anything but an open file, feedparser would take it for an address or a file name.
    feed = feedparser.parse(io.BytesIO(document), response_headers={"content-type": content_type or "application/xml"})
    if not feed.get("version"):
        raise WeekcastError(f"{source}: not an RSS or Atom feed")
    if not document.rstrip().endswith((b"rss>", b"feed>", b"RDF>", b"-->", b"\0")) and feed.bozo:
        raise WeekcastError(f"{source}: the feed is cut short")
    undated = 0
    for entry in feed.entries:
        times = [time for time in (_published(entry), now) if time is not None]
        undated += not times
        title = _text(entry.get("title_detail"))
        text = max(map(_text, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
        if times and (title or text):
            identity = _identity(entry, source, title or text)
            yield News(
                identity,
                min(times),
                text or title,
                title or None,
                entry.get("link"),
                region and country_or_region(region),
            )
    if undated:
        _log.warning("%s: skipped %d entries with no date", source, undated)


def _identity(entry: Any, source: str, text: str) -> str:
    """An id such as `1234` is unique only within its site, while an address is the same in every feed."""
    own, link = entry.get("id", ""), entry.get("link", "")
    if ":" in own or (link and not own):
        return own or link
    site = link.split("/")[2] if link.count("/") > 1 else source
    return f"{site}#{own or xxhash.xxh3_64_hexdigest(text.encode())}"


def _published(entry: Any) -> float | None:
    # Drupal puts the exact time in an element inside the date, whose own text is ambiguous.
    if isinstance(exact := entry.get("time"), dict) and not entry.get("published_parsed"):
        with suppress(BadValue):
            return parse_time(exact.get("datetime"))
    for field in ("published", "updated", "created"):
        if field not in dict(entry):
            continue
        if parsed := entry[f"{field}_parsed"]:
            return float(calendar.timegm(parsed))
        with suppress(BadCell):  # feedparser knows only English month names
            return parse_dates([entry[field]])[entry[field]].timestamp()
    return None


def _text(detail: Any) -> str:
    text = detail.get("value", "") if detail else ""
    if text and "html" in detail.get("type", ""):
        markup = _Markup()
        markup.feed(text)
        markup.close()
        text = "".join(markup.parts)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))[:_MOST_TEXT_CHARS]


class _Markup(HTMLParser):
    """Collects the text of HTML from which feedparser has removed scripts and styles."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.parts.append(data.replace("\n", " "))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n")
