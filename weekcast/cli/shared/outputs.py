"""The files that commands write."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.options import FILE, FILE_OR_STDIN
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.schemas.settings import Settings

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


def check_outputs(settings: "Settings", *outputs: Path | None, updates: Iterable[Path | None] = ()) -> None:
    """Before any work: each has a folder, and passes `refuse_overwriting` with the files that the command was given."""
    protect_inputs(settings, *outputs, updates=updates)
    for path in filter(None, outputs):
        if not path.parent.is_dir():
            raise WeekcastError(f"{path}: there is no folder {path.parent}")


def protect_inputs(settings: "Settings", *outputs: Path | None, updates: Iterable[Path | None] = ()) -> None:
    """As `check_outputs`, for a command that makes the folders it needs."""
    from weekcast.operations.overwriting import refuse_overwriting

    refuse_overwriting(outputs, settings, given_files(), updates)


def given_files() -> list[Path]:
    """Every file that the running command was given to read, its settings among them."""
    context = click.get_current_context()
    inputs = (one for one in context.command.params if _reads(one.type))
    return [path for one in inputs for path in _paths(context.params.get(one.name or ""))]


def _reads(kind: click.ParamType) -> bool:
    return any(map(_reads, kind.types)) if isinstance(kind, click.Tuple) else kind in (FILE, FILE_OR_STDIN)


def _paths(value: object) -> list[Path]:
    if isinstance(value, tuple):
        return [path for inner in value for path in _paths(inner)]
    return [value] if isinstance(value, Path) else []
