"""Remarks and progress bars on standard error. The bars are shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from weekcast.operations.feedback import Feedback


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Give a function that moves the bar forward by an amount."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)


class _Terminal(Feedback):
    def say(self, remark: str) -> None:
        click.echo(remark, err=True)

    def progress(self, description: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        return progress(description, total)

    def ask(self, question: str) -> str:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return ""
        return click.prompt(question, default="", show_default=False, err=True).strip()


TERMINAL = _Terminal()
