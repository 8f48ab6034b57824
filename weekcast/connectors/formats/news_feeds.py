"""RSS and Atom documents as `news` events."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin

import xxhash

from weekcast.connectors.formats.news_dates import NO_DATE, EntryDates
from weekcast.connectors.tables.regions import country_or_region
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import News
from weekcast.schemas.regions import country_of

MOST_FEED_BYTES = 20_000_000
_MOST_TEXT_CHARS = 100_000
"""A longer article is cut, to keep its event under the limit on a record."""
_BLOCKS = frozenset({"p", "br", "div", "li", "tr", "td", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"})
_WEB = re.compile("https?://", re.IGNORECASE)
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
    region = region and country_or_region(region)
    dates = EntryDates(feed.entries, feed.feed.get("language") or "", country_of(region or ""))
    base, shared = _base(feed.feed, source), _shared_links(feed)
    for entry in feed.entries:
        times = [time for time in (dates.time_of(entry), now) if time is not None]
        title = _text(entry.get("title_detail"))
        text = max(map(_text, [entry.get("summary_detail"), *entry.get("content", ())]), key=len)
        if times and (title or text):
            link = _resolved(entry.get("link", ""), base)
            identity = _identity(entry, link, source, title or text, shared)
            yield News(identity, min(times), text or title, title or None, link or None, region)
    for problem, entries in dates.problems.items():
        if now is None or problem != NO_DATE:
            fate = "" if "zone" in problem else "skipped " if now is None else "took the present time for "
            _log.warning("%s: %s%d entries with %s", source, fate, entries, problem)


def _base(channel: Any, source: str) -> str:
    """The address against which links are resolved: the one fetched or, for a file, one that the feed gives."""
    own = sorted(channel.get("links", ()), key=lambda link: link.get("rel") != "self")
    return next((one for one in (source, *(link.get("href", "") for link in own)) if _WEB.match(one)), "")


def _resolved(link: str, base: str) -> str:
    try:
        return urljoin(base, link) if link and not _WEB.match(link) else link
    except ValueError:
        return link


def _shared_links(feed: Any) -> set[str]:
    """The links that do not stand for one article: the site's own, and any that several different entries have."""
    titles = {(entry.get("link", ""), entry.get("title"), entry.get("published")) for entry in feed.entries}
    repeated = Counter(link for link, _, _ in titles)
    return {feed.feed.get("link", ""), *(link for link, entries in repeated.items() if entries > 1)} - {""}


def _identity(entry: Any, link: str, source: str, text: str, shared: set[str]) -> str:
    """An id such as `1234` is unique only within its site, while an address is the same in every feed."""
    own, written = entry.get("id", ""), entry.get("link", "")
    if written in shared and own in ("", written):
        return f"{link}#{xxhash.xxh3_64_hexdigest((text + entry.get('published', '')).encode())}"
    if ":" in own or (link and not own):
        return own or link
    site = written.split("/")[2] if written.count("/") > 1 else source
    return f"{site}#{own or xxhash.xxh3_64_hexdigest(text.encode())}"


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
