"""What the views need from the process that serves them."""

from typing import Protocol

from msgspec import Struct

from weekcast.engine.board.board import Board
from weekcast.schemas.assessments import Desk


class Status(Struct):
    """What one process is doing."""

    ready: bool
    """It has joined the deployment, holds the state of its partitions and is reading them."""
    partitions: list[int]
    leads: bool
    """It runs the models."""
    lag: dict[str, int] = {}
    """By partition, how many records wait."""
    loading: bool = False
    """It is loading files or an import, which the views show only once that is done."""


class Source(Protocol):
    """What views show."""

    board: Board

    @property
    def desk(self) -> Desk: ...

    def status(self) -> Status: ...


def reference_time(board: Board, now: float) -> float:
    """What ages are counted from: the wall clock in a live deployment, and event time in one that holds history."""
    clock = board.closing.clock
    return now if board.closing.live or clock is None else clock


def records_read(board: Board) -> int:
    return sum(progress.offset for progress in board.closing.progress.values())
