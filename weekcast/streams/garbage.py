"""Keep the pauses of Python's garbage collector short, and freed memory in use.

A full collection goes through every object, with all threads stopped: half a second on ten years of state, which is
long-lived and has no cycles. So what survives one is left out of the next ones. It is still freed when its last
reference goes, and a cycle in it is found by the complete collection made every 15 minutes.
"""

import ctypes
import gc
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_FULL = 2
_YOUNG_OBJECTS = 20_000
"""More than a batch has alive at once, so that counting one starts no collection. Python's default is 700 or 2,000."""
_COMPLETE_EVERY_SECONDS = 900.0
_M_ARENA_MAX = -8


def share_freed_memory() -> None:
    """glibc gives each thread a heap of its own, and each would keep the memory of the largest job that it has run."""
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, 1)


async def return_freed_memory() -> None:
    """Python's small objects are not kept on that heap, and cannot use the gaps that a model's arrays leave in it."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


@contextmanager
def short_collections() -> Iterator[None]:
    completed_at = time.monotonic()

    def on_collection(phase: str, info: dict[str, int]) -> None:
        nonlocal completed_at
        if info["generation"] == _FULL and phase == "stop":
            gc.freeze()
        elif info["generation"] == _FULL and time.monotonic() - completed_at > _COMPLETE_EVERY_SECONDS:
            gc.unfreeze()
            completed_at = time.monotonic()

    thresholds = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.callbacks.append(on_collection)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(on_collection)
        gc.unfreeze()
