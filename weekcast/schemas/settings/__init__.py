"""Settings, one module per table of the TOML file."""

from weekcast.schemas.settings.parsing import parse_settings
from weekcast.schemas.settings.root import Settings
from weekcast.schemas.settings.targets import Target

__all__ = ["Settings", "Target", "parse_settings"]
