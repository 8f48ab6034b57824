"""The live feeds to follow."""

from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from weekcast.schemas.settings.base import Section
from weekcast.schemas.settings.imports import TableOptions

Seconds = Annotated[float, Meta(gt=0)]
WebAddress = Annotated[str, Meta(pattern="^https?://.")]
SocketAddress = Annotated[str, Meta(pattern="^wss?://.")]

PEOPLE_ONLY_SINCE = date(2020, 5, 1)
"""Before this, Wikimedia counted automated traffic as people's."""

_JETSTREAM = "wss://jetstream.{}.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents"


class BlueskyFeed(Section, frozen=True):
    """The `[feeds.bluesky]` table: every post on Bluesky, from Jetstream."""

    urls: Annotated[tuple[SocketAddress, ...], Meta(min_length=1)] = (
        _JETSTREAM.format("us-east"),
        _JETSTREAM.format("us-west"),
    )
    """Servers to try in turn. An address with `/xrpc/` speaks the second protocol, any other the first."""
    languages: tuple[str, ...] = ()
    """Keep only the posts that their authors' apps mark with one of these. Empty keeps all."""
    silence_seconds: Seconds = 30.0
    """A connection that brings nothing for this long is replaced."""
    name: str = "bluesky"
    """The `feed` of its posts."""


class MastodonFeed(Section, frozen=True):
    """A `[[feeds.mastodon]]` table: one server's public timeline, or one hashtag's."""

    url: WebAddress
    token_env: str | None = None
    """The environment variable with a user token for this server. Without one, the timeline is polled."""
    hashtag: str | None = None
    local: bool = False
    """Only the server's own accounts."""
    bots: bool = False
    """Keep the posts of accounts that say they are automated."""
    silence_seconds: Seconds = 120.0
    """A connection that brings no post for this long is replaced, and the timeline is read for what it missed."""
    interval_seconds: Seconds = 60.0
    """Between polls, when there is no token."""
    name: str | None = None
    """The `feed` of its posts. By default, the server's host name."""
    unsearchable: bool = False
    """Keep the posts of accounts that have not opted in to search. Those that opted out of indexing are never kept."""


class WikimediaFeed(Section, frozen=True):
    """A `[[feeds.wikimedia]]` table: daily views of some pages of one Wikipedia."""

    project: str
    """Such as `it.wikipedia`, or just `it`."""
    pages: tuple[str, ...] = ()
    page_file: Path | None = None
    """More pages: one on each line, or the table that `weekcast pages` writes."""
    since: date = PEOPLE_ONLY_SINCE
    """The first day."""
    redirects: bool = True
    """Add the views of each page's redirects and former titles to its own."""
    interval_seconds: Seconds = 3_600.0
    url: WebAddress = "https://wikimedia.org/api/rest_v1"
    wiki_url: WebAddress | None = None
    """The wiki's `api.php`, if not Wikipedia's own."""

    def __post_init__(self) -> None:
        if not self.pages and not self.page_file:
            raise ValueError("a Wikimedia feed needs `pages` or `page_file`")


class RssFeed(Section, frozen=True):
    """A `[[feeds.rss]]` table: one RSS or Atom feed of news."""

    url: WebAddress
    region: str | None = None
    interval_seconds: Seconds = 900.0


class DelphiFeed(Section, frozen=True):
    """The `[feeds.delphi]` table: CDC's ILINet figures and their revisions, from Delphi Epidata."""

    regions: Annotated[tuple[str, ...], Meta(min_length=1)] = ("US",)
    """`US`, codes such as `US-CA`, `New York City`, HHS regions such as `Region 3`, or all `states` or `hhs`."""
    target: str = "ili"
    key_env: str = "DELPHI_EPIDATA_KEY"
    """The environment variable with an API key. It works without one."""
    interval_seconds: Seconds = 21_600.0
    url: WebAddress = "https://delphi.cmu.edu/epidata/v5"


class TableFeed(TableOptions, frozen=True, kw_only=True):
    """A `[[feeds.table]]` table: a file that its publisher keeps up to date, and the settings that import it."""

    url: WebAddress
    interval_seconds: Seconds = 21_600.0


class FeedSettings(Section, frozen=True):
    """The `[feeds]` table."""

    contact: str | None = None
    """Your mail or web address, sent in the User-Agent. Wikimedia requires it."""
    retry_seconds: Seconds = 1.0
    """The first pause after a failure. It doubles, up to five minutes."""
    wikimedia_per_minute: Annotated[float, Meta(gt=0)] = 180.0
    """Requests, over all Wikimedia feeds. Wikimedia allows 200."""
    bluesky: BlueskyFeed | None = None
    mastodon: tuple[MastodonFeed, ...] = ()
    wikimedia: tuple[WikimediaFeed, ...] = ()
    rss: tuple[RssFeed, ...] = ()
    delphi: DelphiFeed | None = None
    table: tuple[TableFeed, ...] = ()

    @property
    def count(self) -> int:
        return (
            bool(self.bluesky)
            + bool(self.delphi)
            + sum(map(len, (self.mastodon, self.wikimedia, self.rss, self.table)))
        )
