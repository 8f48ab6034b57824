"""The files that commands write."""

from collections.abc import Iterable
from pathlib import Path

import click

from weekcast.schemas.errors import WeekcastError

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work: each has a folder, and is neither an input, the settings file nor another output."""
    taken = [path for path in (*inputs, click.get_current_context().params.get("config")) if path]
    for path in filter(None, outputs):
        if any(_is_same(path, other) for other in taken):
            raise WeekcastError(f"{path} is named twice, and would be overwritten")
        if not path.parent.is_dir():
            raise WeekcastError(f"{path}: there is no folder {path.parent}")
        taken.append(path)


def _is_same(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
