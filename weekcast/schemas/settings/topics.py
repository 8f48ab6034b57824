"""The topic model whose topics are counted."""

from weekcast.schemas.settings.base import Section


class TopicSettings(Section, frozen=True):
    """The `[topics]` table."""
