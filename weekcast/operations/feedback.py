"""How an operation tells its caller what it is doing. By default it says nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

T = TypeVar("T")


class Feedback:
    """Subclass this to show remarks and progress, as the command line does."""

    def say(self, remark: str) -> None:
        """Take a sentence for the user, which is not part of the result."""

    def progress(self, description: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        """Enclose a slow step. The function that it gives is told how much more of `total` is done."""
        return nullcontext(lambda amount: None)

    def ask(self, question: str) -> str:
        """The user's answer, which is empty if nobody is there to give one."""
        return ""

    def each(self, description: str, things: Sequence[T]) -> Iterator[T]:
        """The things one by one, with progress."""
        with self.progress(description, len(things)) as advance:
            for thing in things:
                yield thing
                advance(1)


SILENT = Feedback()
