"""The keywords counted in news."""

from weekcast.schemas.settings.base import Section


class NewsSettings(Section, frozen=True):
    """The `[news]` table."""
