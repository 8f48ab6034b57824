"""The MediaWiki Action API of one language edition, within a budget of requests."""

import re
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from weekcast.connectors.net.http import HttpClient, HttpError
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.wiki_names import edition_code, page_name

API_URL = "https://{language}.wikipedia.org/w/api.php"
REQUESTS_PER_MINUTE = 180
"""Wikimedia allows 200 to a client that gives a contact."""

TITLES_PER_REQUEST = 50
_TITLE_BYTES_PER_REQUEST = 6_000
"""Once percent-encoded. Servers refuse addresses over about 8,000 bytes."""
_LAG_ATTEMPTS = 5
_PROPERTIES: dict[str, dict[str, str]] = {
    "links": {"plnamespace": "0", "pllimit": "max"},
    "redirects": {"rdnamespace": "0", "rdlimit": "max", "rdprop": "title"},
    "categories": {"cllimit": "max", "clshow": "!hidden"},
}
_CATEGORY_NAMESPACE = 14


@dataclass
class Budget:
    """How many more requests may be made."""

    left: int
    ran_out: bool = False
    """Something was left unread."""


@dataclass
class TitleLinks:
    """What was read about some titles. Titles have underscores."""

    pages: dict[str, list[str]] = field(default_factory=dict)
    """For each page that exists, the titles it lists."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The page that a title stands for, where that has another title."""


class Wiki:
    """`url` may hold `{language}`."""

    def __init__(self, http: HttpClient, language: str, url: str = API_URL) -> None:
        self.language = edition_code(language)
        if not re.fullmatch(r"[a-z]{2,12}(-[a-z]{1,12}){0,2}", self.language):
            raise WeekcastError(f"{language!r} is not the code of a Wikipedia edition, such as it or de")
        self._http, self._url = http, url.replace("{language}", self.language)

    async def listing(self, kind: str, titles: Sequence[str], budget: Budget) -> TitleLinks:
        """Each page's `links`, `redirects` or `categories`. A title that redirects is followed."""
        found = TitleLinks()
        for batch in _batches(titles):
            asked = {"prop": kind, "titles": "|".join(batch), "redirects": "1"} | _PROPERTIES[kind]
            async for reply in self._query(asked, budget):
                for change in (*reply.get("redirects", ()), *reply.get("normalized", ())):
                    new = page_name(change["to"])
                    found.renamed[page_name(change["from"])] = found.renamed.get(new, new)
                for page in _existing(reply):
                    listed = found.pages.setdefault(page_name(page["title"]), [])
                    listed += [page_name(item["title"]) for item in page.get(kind, ())]
        return found

    async def links_to(self, titles: Sequence[str], budget: Budget) -> set[str]:
        """The articles that link to any of exactly these titles."""
        asked = {"prop": "linkshere", "lhnamespace": "0", "lhlimit": "max", "lhprop": "title", "lhshow": "!redirect"}
        return {
            page_name(item["title"])
            for batch in _batches(titles)
            async for reply in self._query({**asked, "titles": "|".join(batch)}, budget)
            for page in _existing(reply)
            for item in page.get("linkshere", ())
        }

    async def members(self, category: str, budget: Budget) -> list[str]:
        """The articles and subcategories in a category."""
        asked = {"list": "categorymembers", "cmtitle": category, "cmlimit": "max"}
        replies = self._query(asked | {"cmnamespace": f"0|{_CATEGORY_NAMESPACE}", "cmprop": "title"}, budget)
        return [page_name(item["title"]) async for reply in replies for item in reply.get("categorymembers", ())]

    async def title_in(self, language: str, title: str, budget: Budget) -> str | None:
        """The title of the same article in another edition."""
        asked = {"prop": "langlinks", "titles": title, "redirects": "1", "lllang": language}
        pages = [page async for reply in self._query(asked, budget) for page in _existing(reply)]
        titles = [link["title"] for page in pages for link in page.get("langlinks", ())]
        return page_name(titles[0].partition("#")[0]) if titles else None

    async def _query(self, asked: dict[str, str], budget: Budget) -> AsyncIterator[dict[str, Any]]:
        """Each part of the answer, for as long as the budget lasts."""
        asked = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"} | asked
        continuation: dict[str, str] = {}
        lagged = 0
        while budget.left > 0:
            budget.left -= 1
            body = (await self._http.get(self._url, asked | continuation)).json()
            if not isinstance(body, dict) or not body.keys() & {"query", "error", "batchcomplete", "continue"}:
                raise HttpError(self._url, "the reply is not from a MediaWiki API: its address ends in api.php")
            if error := body.get("error"):
                lagged += 1
                if not isinstance(error, dict) or error.get("code") != "maxlag" or lagged == _LAG_ATTEMPTS:
                    raise HttpError(self._url, f"the wiki refused: {str(error)[:200]}")
                continue  # The client waits as long as this reply's Retry-After says.
            lagged = 0
            yield body.get("query", {})
            if not (continuation := body.get("continue", {})):
                return
        budget.ran_out = True


def _existing(reply: dict[str, Any]) -> list[dict[str, Any]]:
    return [page for page in reply.get("pages", ()) if not page.keys() & {"missing", "invalid", "special"}]


def _batches(titles: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for title in titles:
        more = len(quote(title)) + 3
        if len(batch) == TITLES_PER_REQUEST or size + more > _TITLE_BYTES_PER_REQUEST:
            yield batch
            batch, size = [], 0
        batch.append(title)
        size += more
    if batch:
        yield batch
