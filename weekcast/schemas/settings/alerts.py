"""When alerts are raised."""

from weekcast.schemas.settings.base import Section


class AlertSettings(Section, frozen=True):
    """The `[alerts]` table."""
