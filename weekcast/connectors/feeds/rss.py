"""News from an RSS or Atom feed."""

import asyncio
import logging
import time

import xxhash

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.formats.news_feeds import MOST_FEED_BYTES, parse_news
from weekcast.connectors.net.http import HttpClient, HttpError, Reply, public_address
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import News
from weekcast.schemas.settings.feeds import RssFeed

_REMEMBERED = 5_000
"""Entries that have left the feed, and are known if they return."""
_log = logging.getLogger(__name__)


class Rss:
    def __init__(self, settings: RssFeed, http: HttpClient) -> None:
        self._settings, self._http = settings, http
        self.name = public_address(settings.url).partition("://")[2]
        self.identity = f"rss {settings.url}"
        self.interval_seconds = settings.interval_seconds

    async def fetch(self, outlet: Outlet) -> None:
        reply = await self._http.get(self._settings.url, headers=outlet.cursor.get("ask"), most_bytes=MOST_FEED_BYTES)
        if reply.status == 304:
            return
        articles = {xxhash.xxh3_64_hexdigest(article.id.encode()): article for article in await self._articles(reply)}
        seen = dict.fromkeys(outlet.cursor.get("seen", ()))
        new = sorted(
            (article for key, article in articles.items() if key not in seen), key=lambda article: article.time
        )
        if seen and len(new) == len(articles) > 1:
            _log.warning("%s: every entry is new, so some may have come and gone: poll it more often", self.name)
        gone = [key for key in seen if key not in articles]
        await outlet.send(new, {"ask": reply.conditions(), "seen": [*gone[-_REMEMBERED:], *articles]})

    async def check(self) -> str:
        reply = await self._http.get(self._settings.url, most_bytes=MOST_FEED_BYTES)
        return f"{len(await self._articles(reply))} entries"

    async def _articles(self, reply: Reply) -> list[News]:
        source = public_address(self._settings.url)
        entries = parse_news(reply.body, source, self._settings.region, time.time(), reply.headers.get("Content-Type"))
        try:
            return await asyncio.to_thread(list, entries)
        except WeekcastError as error:
            raise HttpError(source, str(error).removeprefix(f"{source}: ")) from None
