"""What is looked for in news."""

from typing import Annotated, Literal

from msgspec import Meta

from weekcast.schemas import limits
from weekcast.schemas.events import Name
from weekcast.schemas.settings.base import Section

KEYWORD_PREFIX = "keyword:"
"""The signal `keyword:flu` counts the articles that hold the word."""

Keyword = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS - len(KEYWORD_PREFIX))]

PRIORITY_DISEASES = (
    "avian influenza", "cholera", "covid-19", "crimean-congo hemorrhagic fever", "ebola", "hendra virus infection",
    "lassa fever", "marburg virus disease", "mers", "mpox", "nipah", "plague", "polio", "rift valley fever", "sars",
    "smallpox", "west nile fever", "yellow fever", "zika",
)  # fmt: skip
"""WHO's priority diseases, those named in Annex 2 of the International Health Regulations, and mpox."""


class NewsSettings(Section, frozen=True):
    """The `[news]` table."""

    keywords: Annotated[tuple[Keyword, ...], Meta(max_length=1_000)] = ()
    """Words or phrases to count articles by, in any letter case. `weekcast keywords` suggests them."""
    hemisphere: Literal["both", "north", "south"] = "both"
    """Count a keyword only in articles whose first named country is not in the other hemisphere."""
    priority_diseases: tuple[Name, ...] = PRIORITY_DISEASES
    """The concepts whose first report from a country in a year raises an alert."""
    unexplained_deaths: bool = True
    """Raise an alert for a report of an unexplained illness with deaths."""
