"""Daily views of Wikipedia pages, from Wikimedia's REST API.

The API leaves out days with no views, and answers 404 both for those and for days it has not loaded. So a zero is
written only for a page that exists, on a day for which the whole project has a count.
"""

import logging
import sys
import time
from datetime import date
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray
from yarl import URL

from weekcast.connectors.feeds.outlet import Outlet
from weekcast.connectors.formats.pageview_items import parse_items
from weekcast.connectors.net.http import HttpClient, HttpError, Unavailable
from weekcast.connectors.tables import read_names
from weekcast.connectors.wikipedia.api import API_URL, Budget, Wiki
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Pageview
from weekcast.schemas.settings.feeds import WikimediaFeed
from weekcast.schemas.times import DAY_SECONDS, to_datetime
from weekcast.schemas.wiki_names import page_name

RECHECK_DAYS = 2
"""Delivered days that are asked for again, in case they were still being loaded. A repeat replaces."""
FIRST_DAY = date(2015, 7, 1)
_DAYS_PER_DELIVERY = 28
_log = logging.getLogger(__name__)


class Wikimedia:
    """Days are counted from 1970. The cursor holds each page's last delivered day, so a new page is backfilled."""

    def __init__(self, settings: WikimediaFeed, http: HttpClient) -> None:
        self._settings, self._http = settings, http
        self._wiki = Wiki(http, settings.project, settings.wiki_url or API_URL)
        self.name = f"{self._wiki.language}.wikipedia"
        self.identity = f"wikimedia {self.name} {settings.since} {settings.redirects}"
        self.interval_seconds = settings.interval_seconds
        self._pages = listed_pages(settings)
        self._since = (max(settings.since, FIRST_DAY) - date(1970, 1, 1)).days
        self._finished_day: int | None = None

    async def fetch(self, outlet: Outlet) -> None:
        delivered: dict[str, int] = outlet.cursor
        starts = {page: max(self._since, delivered.get(page, 0) + 1 - RECHECK_DAYS) for page in self._pages}
        first = min(starts.values())
        loaded = await self._loaded_days(first)
        last = max(loaded, default=None)
        behind = [page for page in self._pages if last is not None and delivered.get(page, 0) < last]
        if last is None or last == self._finished_day or not behind:
            return
        titles = await self._titles()
        titles = {page: titles[page] for page in behind if page in titles}
        _log.info("%s: reading %d pages under %d titles", self.name, len(titles), sum(map(len, titles.values())))
        # Every page is read before any is delivered, so that weeks close with all their pages.
        views = np.full((last - first + 1, len(titles)), -1, dtype=np.int64)
        for column, (page, its_titles) in enumerate(titles.items()):
            views[starts[page] - first :, column] = await self._page_views(
                its_titles, starts[page], loaded, is_new=page not in delivered
            )
        # The project's total can be loaded before its pages are. Until one page has the newest day, it is not zeros.
        if (views[-1] > 0).any() or max(delivered.values(), default=0) >= last:
            await self._deliver(views, list(titles), first, outlet)
            self._finished_day = last
        elif any(delivered.get(page, 0) < last - 1 for page in titles):
            await self._deliver(views[:-1], list(titles), first, outlet)

    async def check(self) -> str:
        loaded = await self._loaded_days(_today() - 7)
        if not loaded:
            raise Unavailable(self._settings.url, f"it has no views of {self.name} for the last seven days")
        return f"{len(self._pages)} pages listed; views are loaded up to {_stamp(max(loaded), '%Y-%m-%d')}"

    async def _titles(self) -> dict[str, list[str]]:
        """For each listed page that exists, every title under which it is read."""
        listing = await self._wiki.listing("redirects", self._pages, Budget(sys.maxsize))
        titles, missing, seen = {}, [], set()
        for page in self._pages:
            current = listing.renamed.get(page, page)
            if current not in listing.pages:
                missing.append(page)
            elif current not in seen:
                seen.add(current)
                titles[page] = [current, *listing.pages[current]] if self._settings.redirects else [current]
        if not titles:
            raise HttpError(self._settings.url, f"{self.name} has none of the pages, such as {missing[0]!r}")
        if missing:
            _log.warning("%s: left out %d pages that do not exist: %s", self.name, len(missing), " ".join(missing[:10]))
        return titles

    async def _page_views(self, titles: list[str], first: int, loaded: set[int], is_new: bool) -> NDArray[np.int64]:
        """For each day from `first` on; -1 where it is not known, as before a page's first view ever."""
        last = max(loaded)
        views = np.zeros(max(last - first + 1, 0), dtype=np.int64)
        for title in titles:
            path = f"per-article/{self.name}/all-access/user/{quote(title, safe='')}"
            for day, count in (await self._daily(path, first, last)).items():
                views[day - first] += count
        known = (views > 0) | np.array([day in loaded for day in range(first, last + 1)], dtype=bool)
        return np.where(known & (views.cumsum() > 0) if is_new else known, views, -1)

    async def _loaded_days(self, first: int) -> set[int]:
        return set(await self._daily(f"aggregate/{self.name}/all-access/user", first, _today()))

    async def _daily(self, path: str, first: int, last: int) -> dict[int, int]:
        if first > last:
            return {}
        address = f"{self._settings.url.rstrip('/')}/metrics/pageviews/{path}/daily/{_stamp(first)}/{_stamp(last)}"
        reply = await self._http.get(URL(address, encoded=True), accept=(404,))
        try:
            items = [] if reply.status == 404 else parse_items(reply.json())
        except BadValue as error:
            raise HttpError(address, str(error)) from None
        return {day: item.views for item in items if first <= (day := int(item.time // DAY_SECONDS)) <= last}

    async def _deliver(self, views: NDArray[np.int64], pages: list[str], first: int, outlet: Outlet) -> None:
        for start in range(0, len(views), _DAYS_PER_DELIVERY):
            block = views[start : start + _DAYS_PER_DELIVERY].tolist()
            events = [
                Pageview(float(day * DAY_SECONDS), self.name, page, count, "day")
                for day, counts in enumerate(block, first + start)
                for page, count in zip(pages, counts, strict=True)
                if count >= 0
            ]
            reached = first + start + len(block) - 1
            # A page has no cursor until it has had a view, or its days before that would later be taken for zeros.
            moved = {event.page for event in events} | (outlet.cursor.keys() & pages)
            await outlet.send(
                events, outlet.cursor | {page: max(outlet.cursor.get(page, 0), reached) for page in moved}
            )


def listed_pages(feed: WikimediaFeed) -> list[str]:
    """Those of the settings and of the file that they name, each once."""
    listed = (*feed.pages, *(read_names(feed.page_file) if feed.page_file else ()))
    return list(dict.fromkeys(page_name(page.strip()) for page in listed))


def _today() -> int:
    return int(time.time() // DAY_SECONDS)


def _stamp(day: int, form: str = "%Y%m%d00") -> str:
    return to_datetime(day * DAY_SECONDS).strftime(form)
