"""A number that tells whether stored results were made under the same settings."""

from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from weekcast.schemas.settings.base import Section

_FORMAT_1_TARGET = (
    "name region unit delay season_start exclude definition_changes model parameters sources signal_regions only "
    "threshold levels"
)


def settings_digest(*parts: object, file_key: Callable[[Path], str] = lambda path: path.name) -> int:
    """A digest of what was chosen in the parts.

    Settings at their defaults are left out, so a release that adds a setting changes no digest. A file counts by its
    name, or by its `file_key`, since its folder differs from one machine to the next.

    >>> from weekcast.schemas.settings import Target
    >>> here, there = (Target("flu", only=Path(folder, "pages.txt")) for folder in ("here", "there"))
    >>> settings_digest(here) == settings_digest(there) != settings_digest(Target("flu"))
    True
    """
    return xxh3_64_intdigest(msgspec.msgpack.encode(_chosen(parts), enc_hook=file_key, order="sorted"))


def format_1_digest(target: Section, groups: object) -> int:
    """The digest that stored nowcasts of format 1 hold: of every setting that a target had then."""
    fields = {name: getattr(target, name) for name in _FORMAT_1_TARGET.split()}
    return xxh3_64_intdigest(msgspec.msgpack.encode((fields, groups), enc_hook=lambda path: path.name))


def _chosen(value: object) -> object:
    if isinstance(value, Section):
        fields = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.name: _chosen(given) for field, given in fields if given != _default(field)}
    if isinstance(value, Mapping):
        return {name: _chosen(inner) for name, inner in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_chosen, value))
    return value


def _default(field: msgspec.structs.FieldInfo) -> object:
    return field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
