"""What every section of the settings shares."""

from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the settings file. A field of type `Path` is read relative to that file."""
