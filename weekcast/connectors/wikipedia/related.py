"""The pages related to a seed page in one language edition, each with its redirects."""

from dataclasses import dataclass

from weekcast.connectors.net.http import HttpClient
from weekcast.connectors.wikipedia.api import API_URL, TITLES_PER_REQUEST, Budget, Wiki
from weekcast.connectors.wikipedia.crawl import crawl_categories, crawl_links
from weekcast.connectors.wikipedia.titles import Method, normal_title
from weekcast.schemas.errors import WeekcastError

LEAST_REQUESTS = 20
_PAGERANK_HOPS = 3


@dataclass(frozen=True)
class RelatedPage:
    title: str
    score: float
    redirects: list[str]
    """Wikimedia counts views per title, so these have their own."""


@dataclass(frozen=True)
class RelatedPages:
    seed: str
    """As that edition titles it."""
    pages: list[RelatedPage]
    """Best first. They all exist, and none is a redirect."""
    requests: int
    complete: bool
    """False if the budget ran out, so that the scores rest on the nearest pages only."""


async def related_pages(
    http: HttpClient,
    language: str,
    seed: str,
    *,
    english: bool = False,
    method: Method = Method(),  # noqa: B008
    top: int = 100,
    requests: int = 300,
    url: str = API_URL,
) -> RelatedPages:
    """The best `top` pages, found in at most `requests` requests. With `english`, the seed is an English title."""
    if requests < LEAST_REQUESTS:
        raise WeekcastError(f"finding pages needs at least {LEAST_REQUESTS} requests")
    wiki, seed = Wiki(http, language, url), normal_title(seed)
    kept_back = min(top // 20 + 2, requests // 4)
    budget = Budget(requests - kept_back)
    if "|" in seed:
        raise WeekcastError(f"{seed!r} is not a page title: give one seed, without |")
    if english and wiki.language != "en":
        seed = await _translated(Wiki(http, "en", url), wiki.language, seed, budget)
    found = await wiki.listing("redirects", [seed], budget)
    if not found.pages:
        raise WeekcastError(
            f"{wiki.language}.wikipedia has no page {seed!r}: give that edition's title, with its letter case"
        )
    [(seed, aliases)] = found.pages.items()
    if method.name == "categories":
        graph = await crawl_categories(wiki, seed, method.depth, budget)
    else:
        hops = method.max_length - 1 if method.name == "cyclerank" else _PAGERANK_HOPS
        graph = await crawl_links(wiki, seed, aliases, hops, budget)
    scores = method.rank(graph, seed)
    budget.left += kept_back
    pages = await _checked(wiki, scores, top, budget)
    return RelatedPages(seed, pages, requests - budget.left, not budget.ran_out)


async def _translated(english: Wiki, language: str, title: str, budget: Budget) -> str:
    if translated := await english.title_in(language, title, budget):
        return translated
    raise WeekcastError(
        f"the English Wikipedia has no page {title!r} that links to {language}.wikipedia: give that edition's own title"
    )


async def _checked(wiki: Wiki, scores: dict[str, float], top: int, budget: Budget) -> list[RelatedPage]:
    """Links are stored as written, so a title that was never read may be missing or a redirect."""
    titles = list(scores)
    pages: dict[str, RelatedPage] = {}
    while titles and len(pages) < top:
        batch, titles = titles[:TITLES_PER_REQUEST], titles[TITLES_PER_REQUEST:]
        found = await wiki.listing("redirects", batch, budget)
        for title in batch:
            page = found.renamed.get(title, title)
            if page in found.pages:
                pages.setdefault(page, RelatedPage(page, scores[title], found.pages[page]))
    return list(pages.values())[:top]
