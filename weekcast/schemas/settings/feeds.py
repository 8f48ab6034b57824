"""The live feeds to follow."""

from weekcast.schemas.settings.base import Section


class FeedSettings(Section, frozen=True):
    """The `[feeds]` table."""

    contact: str | None = None
    """Your mail or web address, sent in the User-Agent. Wikimedia requires it."""
