"""The keywords counted in news."""

from typing import Annotated, Literal

from msgspec import Meta

from weekcast.schemas import limits
from weekcast.schemas.settings.base import Section

KEYWORD_PREFIX = "keyword:"
"""The signal `keyword:flu` counts the articles that hold the word."""

Keyword = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS - len(KEYWORD_PREFIX))]


class NewsSettings(Section, frozen=True):
    """The `[news]` table."""

    keywords: Annotated[tuple[Keyword, ...], Meta(max_length=1_000)] = ()
    """Words or phrases to count articles by, in any letter case. `weekcast keywords` suggests them."""
    hemisphere: Literal["both", "north", "south"] = "both"
    """Count a keyword only in articles whose first named country is not in the other hemisphere."""
