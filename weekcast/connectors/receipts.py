"""Receipts through a pipe, so that `weekcast feed | weekcast run -` moves a cursor only past events that are stored.

A pipe carries nothing back, and its content must stay plain events for other readers. But on Linux both ends can lock
bytes of it, and see the other's locks, which end with their process. Locked bytes serve as flags.
"""

import asyncio
import io
import os
import select
import stat
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

if sys.platform == "linux":
    import fcntl
    import termios

if TYPE_CHECKING:
    from weekcast.engine.counting.intake import Batch

_OFFERED = 0
"""The reader gives receipts."""
_STORED = 1
"""The reader has stored all that it has read."""
_WRITERS = 2
"""From here on, a byte for each process that waits for receipts. Several feeds may share a pipe."""
_LOCK = struct.Struct("hhqqi")
_START_SECONDS = 10.0
"""A reader that has neither read nor offered receipts by then is not weekcast."""
_POLL_SECONDS = 0.01


class Printer:
    """Writes events to standard output, and returns once they are as safe as its reader lets one know."""

    def __init__(self) -> None:
        self._out = sys.stdout.buffer
        self._pipe = _flagged_pipe(self._out, _WRITERS + os.getpid())
        self._is_offered, self._offer_by = False, time.monotonic() + _START_SECONDS

    async def deliver(self, records: list[bytes]) -> None:
        self._out.write(b"\n".join(records) + b"\n")
        self._out.flush()
        if stat.S_ISREG(_mode(self._out)):
            os.fsync(self._out.fileno())
        while self._pipe is not None and not self._has_arrived(self._pipe):
            if self._is_offered:
                await asyncio.sleep(_POLL_SECONDS)
            else:  # As with a plain write, a signal must not come between another program's reading and the cursor.
                time.sleep(_POLL_SECONDS)

    def _has_arrived(self, pipe: int) -> bool:
        # In this order: a reader offers receipts before it first reads, and lowers `_STORED` before each read.
        is_read = not _unread_bytes(pipe)
        self._is_offered = self._is_offered or _is_raised(pipe, _OFFERED)
        if is_read and _is_raised(pipe, _STORED):
            return True
        if _events(pipe, select.POLLERR, 0):
            raise BrokenPipeError
        if is_read:
            self._offer_by = 0.0
        return not self._is_offered and time.monotonic() > self._offer_by


class Receipts:
    """The reader's side. Make it before standard input is first read."""

    def __init__(self) -> None:
        self._pipe = _flagged_pipe(sys.stdin.buffer, _OFFERED)

    def given_for(self, batches: Iterator["Batch"], store: Callable[[], None]) -> Iterator["Batch"]:
        """The batches of standard input. The caller deals with each before the next, and `store` makes that safe."""
        pipe = self._pipe
        for batch in batches:
            if pipe is None or not _is_raised(pipe, _WRITERS, or_later=True):
                yield batch
                continue
            yield replace(batch, is_from_feed=True)
            if not _unread_bytes(pipe):
                store()
                fcntl.lockf(pipe, fcntl.LOCK_SH, 1, _STORED)
                _events(pipe, select.POLLIN, None)
                fcntl.lockf(pipe, fcntl.LOCK_UN, 1, _STORED)


def _flagged_pipe(stream: BinaryIO, flag: int) -> int | None:
    """Raise the flag and return the descriptor, if this is a pipe that takes locks."""
    if sys.platform == "linux" and stat.S_ISFIFO(_mode(stream)):
        with suppress(OSError):
            fcntl.lockf(stream, (fcntl.LOCK_EX if stream.writable() else fcntl.LOCK_SH) | fcntl.LOCK_NB, 1, flag)
            return stream.fileno()
    return None


def _mode(stream: BinaryIO) -> int:
    try:
        return os.fstat(stream.fileno()).st_mode
    except io.UnsupportedOperation:  # It is in memory.
        return 0


def _is_raised(pipe: int, flag: int, or_later: bool = False) -> bool:
    """By another process."""
    answer = fcntl.fcntl(pipe, fcntl.F_GETLK, _LOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, flag, 0 if or_later else 1, 0))
    return bool(_LOCK.unpack(answer)[0] != fcntl.F_UNLCK)


def _unread_bytes(pipe: int) -> int:
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


def _events(pipe: int, wanted: int, wait_ms: int | None) -> bool:
    """Whether one of them, an error or a hang-up has come within the wait."""
    poll = select.poll()
    poll.register(pipe, wanted)
    return bool(poll.poll(wait_ms))
