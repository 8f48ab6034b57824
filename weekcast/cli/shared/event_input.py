"""What commands that read files of events share."""

from collections.abc import Sequence
from pathlib import Path

import click

from weekcast.cli.shared.options import FILE_OR_STDIN
from weekcast.cli.shared.progress import TERMINAL
from weekcast.operations import event_input

event_files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE_OR_STDIN)


class EventInput(event_input.EventInput):
    """Shows its progress and the bad records on the terminal."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(paths, TERMINAL)
