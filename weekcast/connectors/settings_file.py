"""Load the settings file."""

from pathlib import Path

from msgspec import structs

from weekcast.connectors.files import read_text
from weekcast.schemas.settings import Settings, parse_settings
from weekcast.schemas.weeks import Calendar


def load_settings(path: Path | None, calendar: str | None = None) -> Settings:
    """The settings in `path`, or the defaults. A `calendar` overrides the file's."""
    settings = parse_settings(read_text(path), path) if path else Settings()
    return structs.replace(settings, calendar=Calendar(calendar)) if calendar else settings
