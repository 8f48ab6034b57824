"""Where alerts are delivered."""

from weekcast.schemas.settings.base import Section


class DeliverySettings(Section, frozen=True):
    """The `[delivery]` table."""
