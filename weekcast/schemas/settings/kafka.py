"""How to reach the broker."""

from weekcast.schemas.settings.base import Section


class KafkaSettings(Section, frozen=True):
    """The `[kafka]` table."""
