"""How new syndromes are looked for."""

from weekcast.schemas.settings.base import Section


class SyndromeSettings(Section, frozen=True):
    """The `[syndromes]` table."""
