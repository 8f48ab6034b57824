"""The live feeds to follow."""

from weekcast.schemas.settings.base import Section


class FeedSettings(Section, frozen=True):
    """The `[feeds]` table."""
