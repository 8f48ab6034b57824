"""Compile the few loops that run once per character or per word."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import xxhash

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile with numba, and keep the machine code if there is a folder that can be written."""
    import numba

    # numba notices changes only in a kernel's own file, but builds in the constants and functions of its neighbours.
    # It files the machine code under this name.
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(_Function, numba.njit(nogil=True, error_model="numpy")(function))


@cache
def _fingerprint(folder: Path) -> str:
    return xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
