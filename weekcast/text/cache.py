"""Keep what is slow to derive from packaged data, so that only the first start pays for it.

Entries hold plain data, and are replaced in one step. One that is missing, damaged or cannot be written costs only
the time to derive it again.
"""

import os
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import xxhash

_VERSIONS_KEPT = 4
_DAMAGE = (OSError, ValueError, EOFError, NotImplementedError, RuntimeError, BadZipFile, zlib.error)


def cached_arrays(
    name: str, sources: Iterable[bytes | Path], build: Callable[[], Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """What `build` returns. `sources` is all that it depends on, its own source files included."""
    key = xxhash.xxh3_128()
    for source in sources:
        key.update(xxhash.xxh3_128_digest(source.read_bytes() if isinstance(source, Path) else source))
    path = _folder() / f"{name}.{key.hexdigest()}.npz"
    with suppress(*_DAMAGE), path.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
    arrays = dict(build())
    with suppress(OSError):
        _store(path, arrays)
        versions = sorted(path.parent.glob(f"{name}.*"), key=lambda entry: entry.stat().st_mtime)
        for stale in versions[:-_VERSIONS_KEPT]:
            stale.unlink()
    return arrays


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "weekcast")


def _store(path: Path, arrays: dict[str, np.ndarray]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(path)
