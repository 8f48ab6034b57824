"""How posts and news are read."""

from weekcast.schemas.settings.base import Section


class TextSettings(Section, frozen=True):
    """The `[text]` table."""
