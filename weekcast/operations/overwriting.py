"""Keep an operation from writing over its inputs, the files that the settings name, or a deployment's state."""

import os
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from msgspec import Struct, structs

from weekcast.connectors.storage.folder import BULLETINS, has_state, is_state_file
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings


def refuse_overwriting(
    outputs: Iterable[Path | None],
    settings: Settings,
    inputs: Iterable[Path | None] = (),
    updates: Iterable[Path | None] = (),
) -> None:
    """Call this before any work. Links are followed, and no two outputs may be the same file.

    `inputs` includes the settings file. `updates` are files in the settings that the operation exists to rewrite, such
    as the topic model for `topics train`.
    """
    renewed = set(updates)
    kept = [(path, "an input or the settings file") for path in inputs if path]
    kept += [(path, "a file that the settings name") for path in _named_files(settings) if path not in renewed]
    kept += [(path, "a file in the inbox") for path in _files_in(settings.inbox)]
    kept += [(path, "a deployment's state") for path in _files_in(settings.state) if is_state_file(path.name)]
    roles = {_input_identity(path): role for path, role in reversed(kept)}
    for output in filter(None, outputs):
        identity = _identity(output)
        if role := roles.get(identity) or ("a deployment's state" if _is_in_state(output) else None):
            raise WeekcastError(f"{output} is {role}, and would be overwritten: choose another name")
        roles[identity] = "named twice"


def refuse_own_files(folder: Path, settings: Settings, inputs: Iterable[Path]) -> None:
    """Call this before a pipeline writes its state and outputs in `folder`."""
    own = {_identity(path) for path in _files_in(folder) if is_state_file(path.name) and path.is_file()}
    for path in (*inputs, *_named_files(settings)):
        if _input_identity(path) in own:
            raise WeekcastError(f"{path} is a file that the run writes in {folder}: copy it, or choose another folder")


def _identity(path: Path) -> Hashable:
    """The same for all names of one file, whether it exists yet or not."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _input_identity(path: Path) -> Hashable:
    """An input may be `-`, and standard input may be a redirected file."""
    if str(path) != "-":
        return _identity(path)
    with suppress(OSError):
        if S_ISREG((status := os.fstat(sys.stdin.fileno())).st_mode):
            return status.st_dev, status.st_ino
    return None


def _is_in_state(output: Path) -> bool:
    """This protects every deployment's folder, whether or not the operation works on it."""
    path = Path(os.path.realpath(output))
    if path.suffix == ".json" and path.parent.parent.name == BULLETINS and has_state(path.parents[2]):
        return True  # An archived bulletin. Users may keep their own pages beside the archive.
    return any(is_state_file(part.name) and has_state(part.parent) for part in (path, *path.parents))


def _named_files(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Struct | tuple):
        for inner in structs.astuple(value) if isinstance(value, Struct) else value:
            yield from _named_files(inner)


def _files_in(folder: Path | None) -> list[Path]:
    return list(folder.iterdir()) if folder and folder.is_dir() else []
