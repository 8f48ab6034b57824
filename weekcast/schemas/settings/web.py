"""Where the web views listen."""

from weekcast.schemas.settings.base import Section


class WebSettings(Section, frozen=True):
    """The `[web]` table."""
