"""A folder's files of outputs: whole lines only, and a bounded size."""

import os
from collections.abc import Iterable
from pathlib import Path

_LONGEST_LINE_BYTES = 1 << 22
ROTATE_BYTES = 100_000_000
_OLDER_FILES = 4


def rotate_if_full(path: Path) -> None:
    """`nowcasts.jsonl` becomes `nowcasts.1.jsonl`, that one `nowcasts.2.jsonl`, and so on. The oldest is dropped."""
    if path.exists() and path.stat().st_size >= ROTATE_BYTES:
        _drop_cut_line(path)
        files = [path, *(path.with_suffix(f".{age}.jsonl") for age in range(1, _OLDER_FILES + 1))]
        # After a crash half way, a name is free, and only the newer files move up.
        free = next((age for age, file in enumerate(files) if not file.exists()), _OLDER_FILES)
        for age in range(free, 0, -1):
            files[age - 1].replace(files[age])
    path.touch(mode=0o600)


def _drop_cut_line(path: Path) -> int:
    """Remove a last line that a crash cut short, and return the file's size."""
    with open(path, "a+b") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_LINE_BYTES))
        return file.truncate(start + file.read().rfind(b"\n") + 1)


def append_lines(path: Path, lines: Iterable[bytes]) -> None:
    """Add whole lines or none."""
    whole = _drop_cut_line(path)
    try:
        with open(path, "ab") as file:
            file.writelines(line + b"\n" for line in lines)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        os.truncate(path, whole)
        raise
