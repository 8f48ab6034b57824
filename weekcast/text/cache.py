"""Keep what is slow to derive from packaged data, so that only the first start pays for it.

Entries hold plain data, and are replaced in one step. One that is missing, damaged or cannot be written costs only
the time to derive it again.
"""

import io
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

_CHECKSUM_BYTES = 8
_VERSIONS_KEPT = 4


def cached_bytes(name: str, sources: Iterable[bytes | Path], build: Callable[[], bytes]) -> bytes:
    """What `build` returns. `sources` is all that it depends on, its own source files included."""
    key = xxhash.xxh3_128()
    for source in sources:
        key.update(xxhash.xxh3_128_digest(source.read_bytes() if isinstance(source, Path) else source))
    path = _folder() / f"{name}.{key.hexdigest()}"
    with suppress(OSError), path.open("rb", buffering=0) as file:
        checksum, content = file.read(_CHECKSUM_BYTES), file.readall()
        if checksum == xxhash.xxh3_64_digest(content):
            return content
    content = build()
    with suppress(OSError):
        _store(path, content)
    return content


def cached_arrays(
    name: str, sources: Iterable[bytes | Path], build: Callable[[], Mapping[str, np.ndarray]]
) -> dict[str, np.ndarray]:
    """As `cached_bytes`, for named arrays."""

    def pack() -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **build())
        return buffer.getvalue()

    return dict(np.load(io.BytesIO(cached_bytes(name, sources, pack)), allow_pickle=False))


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "weekcast")


def _store(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "entry")
        draft.write_bytes(xxhash.xxh3_64_digest(content) + content)
        draft.replace(path)
    versions = sorted(path.parent.glob(f"{path.stem}.*"), key=lambda entry: entry.stat().st_mtime)
    for stale in versions[:-_VERSIONS_KEPT]:
        stale.unlink()
