"""The part of `weekcast init` that needs the network: choosing pages, and reading their past views."""

import asyncio
from collections.abc import Iterator
from datetime import date

from msgspec import structs

from weekcast.connectors import settings_draft
from weekcast.connectors.feeds import Deliver, backfill
from weekcast.connectors.feeds.wikimedia import FIRST_DAY, listed_pages
from weekcast.connectors.files import read_text, write_whole
from weekcast.connectors.net.http import HttpClient
from weekcast.connectors.storage.documents import Documents
from weekcast.connectors.wikipedia.api import API_URL
from weekcast.connectors.wikipedia.diseases import disease_pages, seed_pages
from weekcast.connectors.wikipedia.related import RelatedPages
from weekcast.operations.feedback import Feedback
from weekcast.operations.init.settings import Draft, Request
from weekcast.operations.overwriting import refuse_overwriting
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings, parse_settings
from weekcast.schemas.settings.feeds import PEOPLE_ONLY_SINCE, FeedSettings, WikimediaFeed
from weekcast.schemas.wording import counted

_PAGES_PER_STEP = 5
"""A feed reads all its pages before it delivers any, so this many at most are read again after an interruption."""
_ENOUGH_DAYS = 3 * 365


def contact_of(request: Request, settings: Settings, feedback: Feedback) -> str:
    contact = request.contact or settings.feeds.contact
    if not contact:
        question = "Your mail or web address, which Wikimedia requires (or Enter, to do without pageviews)"
        contact = feedback.ask(question)
    if not contact:
        raise WeekcastError("Wikimedia requires a way to reach you: pass --contact with your mail or web address")
    return contact


def first_day(first: date, last: date) -> date:
    """The first day of views to read, for figures that span these days.

    Early views include automated traffic, so they are read only if too few of the figures are later.
    """
    earliest = PEOPLE_ONLY_SINCE if (last - PEOPLE_ONLY_SINCE).days >= _ENOUGH_DAYS else FIRST_DAY
    return max(earliest, first)


def add_feeds(request: Request, draft: Draft, contact: str, since: date, feedback: Feedback) -> Iterator[str]:
    """Give the settings file a feed for each language that lacks one, and yield what went wrong."""
    if not draft.languages and not draft.settings.feeds.wikimedia:
        yield "the region's name does not tell its language: pass --language, such as --language it"
    present = {feed.project.partition(".")[0] for feed in draft.settings.feeds.wikimedia}
    for language in (code for code in draft.languages if code not in present):
        try:
            with feedback.progress(f"Choosing pages of {language}.wikipedia"):
                found = asyncio.run(_choose(request, draft.settings.feeds, language, contact))
        except WeekcastError as error:
            yield str(error).replace("give that edition's title", "give that edition's title with --seed")
            continue
        pages = {found.seed: 1.0} | {page.title: page.score for page in found.pages}
        path = request.config.with_name(f"{request.config.stem}-pages-{language}.csv")
        refuse_overwriting([path], draft.settings, [request.official, request.config])
        write_whole(path, csv_text(["page", "score"], pages.items()).encode())
        feed = {"project": f"{language}.wikipedia", "page_file": path.name, "url": request.views_url}
        text = read_text(request.config)
        text = settings_draft.with_feed(text, contact, feed | {"wiki_url": request.wiki_url, "since": since})
        parse_settings(text, request.config)
        write_whole(request.config, text.encode())
        redirects = sum(len(page.redirects) for page in found.pages)
        chosen = f"{counted(len(pages), 'page')} around {found.seed}, with {counted(redirects, 'redirect')}"
        feedback.say(f"Chose {chosen}: {path}")


async def read_views(
    settings: Settings, contact: str, deliver: Deliver, cursors: Documents, feedback: Feedback
) -> list[str]:
    """Deliver what the Wikimedia feeds have not yet, and return what went wrong."""
    feeds, problems = settings.feeds, []
    alone = FeedSettings(contact, feeds.retry_seconds, feeds.wikimedia_per_minute)
    for feed in feeds.wikimedia:
        try:
            steps = _steps(feed)
            with feedback.progress(f"Reading views of {feed.project}", len(steps)) as advance:
                for step in steps:
                    part = structs.replace(settings, feeds=structs.replace(alone, wikimedia=(step,)))
                    await backfill(part, deliver, cursors)
                    advance(1)
        except WeekcastError as error:
            problems.append(str(error))
    return problems


def _steps(feed: WikimediaFeed) -> list[WikimediaFeed]:
    """The feed split into a few pages at a time. The parts share its cursor, which is kept by page."""
    pages = tuple(listed_pages(feed))
    starts = range(0, len(pages), _PAGES_PER_STEP)
    return [structs.replace(feed, pages=pages[at : at + _PAGES_PER_STEP], page_file=None) for at in starts]


async def _choose(request: Request, feeds: FeedSettings, language: str, contact: str) -> RelatedPages:
    url = request.wiki_url or API_URL
    async with HttpClient(
        contact,
        per_minute=feeds.wikimedia_per_minute,
        attempts=3,
        timeout_seconds=15,
        retry_seconds=feeds.retry_seconds,
    ) as http:
        if request.seed:
            return await seed_pages(http, language, request.seed, request.top, url)
        return await disease_pages(http, language, request.disease, request.top, url)
