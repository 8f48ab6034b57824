"""`weekcast pages`: choose Wikipedia pages related to a seed page."""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.options import FILE_OR_STDIN, with_settings
from weekcast.cli.shared.progress import progress

if TYPE_CHECKING:
    from weekcast.connectors.wikipedia.related import RelatedPages
    from weekcast.schemas.settings import Settings

_TOP_FROM_API = 250


@click.command("pages")
@click.argument("links", type=FILE_OR_STDIN, required=False)
@click.option("--seed", required=True, metavar="PAGE", help="The page, or the category, to start from.")
@click.option(
    "--method",
    type=click.Choice(["cyclerank", "pagerank", "categories"], case_sensitive=False),
    default="cyclerank",
    show_default=True,
)
@click.option(
    "--max-length", type=click.IntRange(2, 10), default=4, show_default=True, help="CycleRank's longest cycle."
)
@click.option(
    "--damping",
    type=click.FloatRange(0, 0.99, min_open=True),
    default=0.85,
    show_default=True,
    help="PageRank's chance of following a link.",
)
@click.option("--depth", type=click.IntRange(0, 10), default=1, show_default=True, help="Levels of subcategories.")
@click.option(
    "--top", type=click.IntRange(1), help=f"Print this many pages. [default: all, or {_TOP_FROM_API} with --wiki]"
)
@click.option("--wiki", metavar="LANGUAGE", help="Read this Wikipedia edition, such as it, instead of a file.")
@click.option("--english", is_flag=True, help="With --wiki: the seed is the page's English title.")
@click.option("--redirects", is_flag=True, help="With --wiki: also print each page's redirects, with its score.")
@click.option("--requests", type=int, default=1_000, show_default=True, help="With --wiki: the most requests to make.")
@click.option("--contact", envvar="WEEKCAST_CONTACT", help="With --wiki: your mail or web address, for Wikimedia.")
@click.option("--wiki-url", metavar="URL", help="With --wiki: another api.php. {language} stands for the edition.")
@with_settings
def command(
    settings: "Settings",
    links: Path | None,
    seed: str,
    method: Any,
    max_length: int,
    damping: float,
    depth: int,
    top: int | None,
    wiki: str | None,
    english: bool,
    redirects: bool,
    requests: int,
    contact: str | None,
    wiki_url: str | None,
) -> None:
    """Choose Wikipedia pages related to a seed page, and print `page,score`, best first.

    LINKS has a source and a target page on each row. For --method categories, the targets are categories. The output
    can be given as it is to `backtest --only` and to the pageview feed.

    \b
      weekcast pages links.tsv --seed Influenza --top 200
      weekcast pages --wiki de --seed Influenza --contact you@example.org
    """
    from weekcast.connectors.wikipedia.link_file import read_links
    from weekcast.connectors.wikipedia.titles import Method
    from weekcast.schemas.csv_text import csv_text

    if (links is None) == (wiki is None):
        raise click.UsageError("give either a file of links or --wiki LANGUAGE")
    how = Method(method, max_length, damping, depth)
    with progress("Reading links"):
        if links is not None:
            if english or redirects or wiki_url:
                raise click.UsageError("--english, --redirects and --wiki-url need --wiki")
            rows = list(islice(how.rank(read_links(links, partial(click.echo, err=True)), seed).items(), top))
        else:
            asked = {"language": wiki, "seed": seed, "english": english, "method": how, "requests": requests}
            found = _from_wiki(contact or settings.feeds.contact, wiki_url, top=top or _TOP_FROM_API, **asked)
            rows = [(t, page.score) for page in found.pages for t in [page.title, *(page.redirects * redirects)]]
    click.echo(csv_text(["page", "score"], rows), nl=False)


def _from_wiki(contact: str | None, wiki_url: str | None, **asked: Any) -> "RelatedPages":
    import asyncio

    from weekcast.connectors.net.http import HttpClient
    from weekcast.connectors.wikipedia.api import API_URL, REQUESTS_PER_MINUTE
    from weekcast.connectors.wikipedia.related import related_pages

    if not contact:
        raise click.UsageError("Wikimedia requires a way to reach you: pass --contact with your mail or web address")
    if asked["english"] and wiki_url and "{language}" not in wiki_url:
        raise click.UsageError("--english reads two editions, so --wiki-url must hold {language}")

    async def find() -> "RelatedPages":
        async with HttpClient(contact, per_minute=REQUESTS_PER_MINUTE) as http:
            return await related_pages(http, url=wiki_url or API_URL, **asked)

    found = asyncio.run(find())
    caveat = "" if found.complete else "; the scores rest on the nearest pages only: raise --requests to read more"
    click.echo(f"{len(found.pages)} pages from {found.seed}, in {found.requests} requests{caveat}", err=True)
    return found
