"""The kinds of source, and all that differs between them.

A source is named `post`, `news`, `pageview/<project>`, `signal/<name>` or `official`. Code asks `kind_of(source)` for
a property, and does not test the name, so a new kind of source is one more row here.
"""

from dataclasses import dataclass
from typing import Literal

POST = "post"
NEWS = "news"
PAGEVIEW = "pageview/"
SIGNAL = "signal/"
OFFICIAL = "official"

ILL = ":ill"
"""Ends the name of a signal that counts illness reports, as in `fever:ill`."""
TOPIC = "topic:"
"""Starts the name of a signal that counts the posts of a topic."""


@dataclass(frozen=True, kw_only=True)
class SourceKind:
    """One row of the table. In `title` and `rise`, `{own}` is the part of the source's name after the slash."""

    title: str
    """What a page calls the source."""
    rise: str
    """How an alert words a high value."""
    counts_texts: bool = False
    """Each signal counts some of the texts, and `all` counts them all. A signal that no text had is zero."""
    has_authors: bool = False
    """Its texts may be people's reports of their own illness."""
    covers_every_region: bool = False
    """A region with no articles counts as zero, and each region's are a share of all articles. In contrast, a region
    with no posts counts as missing, since we may simply have no users there."""
    counts_pages: bool = False
    """Its signals are pages. They have no region, and their views may come an hour or a day at a time."""
    ready_made: bool = False
    """Its values measure illness, and not traffic. They may truly fall to nothing, and a value for a whole region
    already includes that region's parts."""
    follows_attention: bool = False
    """It jumps with every story in the media, so only an unusually large jump is an outbreak."""
    least_setting: Literal["min_count", "min_views"] | None = None
    """The setting under `[alerts]` with the least value that can be an outbreak."""
    collapse_share: float = 0.2
    """A sudden fall to under this share of the usual volume is a fault of the feed."""
    relearn_weeks: int = 26
    """After this many weeks a lower volume becomes the usual one. That can be soon for texts, which are used as shares.
    With raw values, the feed's recovery would then look like an outbreak."""


KINDS = {
    POST: SourceKind(
        title="Posts",
        rise="{count} posts{where} were about {name}",
        counts_texts=True,
        has_authors=True,
        least_setting="min_count",
        relearn_weeks=6,
    ),
    NEWS: SourceKind(
        title="News",
        rise="{count} articles mentioned {name}{where}",
        counts_texts=True,
        covers_every_region=True,
        follows_attention=True,
        least_setting="min_count",
        relearn_weeks=6,
    ),
    PAGEVIEW: SourceKind(
        title="Page views, {own}",
        rise="the page {name} on {own} had {count} views",
        counts_pages=True,
        follows_attention=True,
        least_setting="min_views",
    ),
    SIGNAL: SourceKind(
        title="{own}", rise="{signal}{where} was {count}", ready_made=True, follows_attention=True, collapse_share=0.02
    ),
    OFFICIAL: SourceKind(
        title="Official figures", rise="the official figure for {signal}{where} was {count}", ready_made=True
    ),
}


def kind_of(source: str) -> SourceKind:
    """A name of no known kind, which only a Python caller can give, stands for ready-made values.

    >>> kind_of("pageview/it.wikipedia").counts_pages, kind_of("signal/news").counts_texts
    (True, False)
    """
    kind, slash, _ = source.partition("/")
    return KINDS.get(kind + slash, KINDS[SIGNAL])


def own_name(source: str) -> str:
    """
    >>> own_name("pageview/it.wikipedia"), own_name("news")
    ('it.wikipedia', 'news')
    """
    return source.split("/", 1)[-1]


def shown_source(source: str) -> str:
    """A source as the table of counts names it: ready-made signals by their own name, unless that is a kind's.

    >>> shown_source("pageview/it.wikipedia"), shown_source("signal/trends"), shown_source("signal/news")
    ('pageview', 'trends', 'signal/news')
    """
    if not kind_of(source).ready_made:
        return source.partition("/")[0]
    return source if own_name(source) in (POST, NEWS, PAGEVIEW.rstrip("/")) else own_name(source)
