"""How posts and news are read."""

from pathlib import Path

from weekcast.schemas.events import Name
from weekcast.schemas.settings.base import Section


class TextSettings(Section, frozen=True):
    """The `[text]` table."""

    lexicons: tuple[Path, ...] = ()
    """Files of your own medical terms, added to the built-in ones."""
    places_in_text: bool = False
    """Place a post that has no other place by the places its text names. People also name places they are not in."""
    feed_regions: dict[str, Name] = {}
    """By feed name, the region of posts that nothing else places."""
    language_regions: dict[str, Name] = {}
    """By language code, the region of posts that neither their own fields nor their feed place."""

    def __post_init__(self) -> None:
        for code in self.language_regions:
            if not (code.isascii() and code.isalpha() and 2 <= len(code) <= 3):
                raise ValueError(f"in `language_regions`, {code!r} is not a language code such as 'fr'")
