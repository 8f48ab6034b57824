"""Read files of events with progress, and give an account of the bad records."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from weekcast.connectors.receipts import Receipts
from weekcast.operations.feedback import Feedback
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import counted

if TYPE_CHECKING:
    from weekcast.engine.counting.intake import Batch
    from weekcast.schemas.events import Event
    from weekcast.schemas.outputs import Rejected

_SHOWN = 10
_CALENDAR = re.compile(rb'"calendar":\s*"(iso|mmwr)"')
_NOT_EVENTS = re.compile(r"\.(csv|tsv|xml|rss|atom)(\.gz)?$", re.IGNORECASE)


class EventInput:
    """Hands out the batches of some files. The caller says what became of each, and calls `finish` at the end."""

    def __init__(self, paths: Sequence["Path | Batch"], feedback: Feedback) -> None:
        """Records that are in memory already come as a batch, in the place of a file."""
        self._paths, self._feedback = paths, feedback
        self._receipts: Receipts | None = None
        self.store: Callable[[], None] = lambda: None
        """Makes safe what has been handed out. See `give_receipts`."""
        self._rejected = 0
        self._usable = 0
        self._first_problem: Rejected | None = None
        self._unusable: list[str] = []

    def give_receipts(self) -> None:
        """Let a feed that writes to standard input wait until its events are safe. The caller has to set `store`."""
        self._receipts = Receipts() if Path("-") in self._paths else None

    @property
    def is_whole(self) -> bool:
        """No file so far was damaged or of no use."""
        return not self._unusable

    def files(self) -> Iterator[Iterator["Batch"]]:
        """Each file's batches."""
        from weekcast.connectors.files import display_name
        from weekcast.connectors.formats.event_files import total_bytes

        size = total_bytes([path for path in self._paths if isinstance(path, Path)])
        with self._feedback.progress("Reading", size) as advance:
            for path in self._paths:
                self._usable, self._first_problem, unusable = 0, None, len(self._unusable)
                yield self._read(path, advance)
                if not self._usable and len(self._unusable) == unusable:
                    first = self._first_problem
                    cause = f"line {first.line}: {first.reason}" if first else "it is empty"
                    name = display_name(path) if isinstance(path, Path) else path.source
                    advice = ": `weekcast import` turns it into events" * bool(_NOT_EVENTS.search(name))
                    self._unusable.append(f"{name} has no usable record ({cause}){advice}")

    def files_with_calendar(self) -> tuple[Iterator[Iterator["Batch"]], Calendar | None]:
        """As `files`, with the calendar that the first batch says its weeks are in. This waits for that batch."""
        files = self.files()
        batches = next(files)
        ahead = list(islice(batches, 1))
        stamps = (_CALENDAR.search(record) for batch in ahead for record in batch.records)
        stamp = next(filter(None, stamps), None)
        return chain([chain(ahead, batches)], files), Calendar(stamp[1].decode()) if stamp else None

    def batches(self) -> Iterator["Batch"]:
        for batches in self.files():
            yield from batches

    def events(self, calendar: Calendar) -> Iterator[list["Event"]]:
        """The batches decoded, for a caller that rejects nothing more."""
        from weekcast.engine.counting.intake import decode_batch

        for batch in self.batches():
            events, rejected = decode_batch(batch, calendar)
            self.account(batch.usable(events, rejected), rejected)
            yield events

    def account(self, usable: int, rejected: Sequence["Rejected"]) -> None:
        """Note what became of the last batch."""
        self._usable += usable
        self._first_problem = self._first_problem or next(iter(rejected), None)
        if self._usable:
            for one in rejected[: max(0, _SHOWN - self._rejected)]:
                self._feedback.say(f"{one.source}, line {one.line}: {one.reason}")
        self._rejected += len(rejected)

    def finish(self) -> None:
        """Say how many records were skipped, and fail if a file was of no use."""
        if self._unusable:
            raise WeekcastError("; ".join(self._unusable))
        if self._rejected:
            self._feedback.say(f"{counted(self._rejected, 'bad record')} skipped")

    def _read(self, path: "Path | Batch", advance: Callable[[float], None]) -> Iterator["Batch"]:
        from weekcast.connectors.formats.event_files import read_batches

        try:
            batches = read_batches(path, advance) if isinstance(path, Path) else iter([path])
            if self._receipts and path == Path("-"):
                batches = self._receipts.given_for(batches, lambda: self.store())
            yield from batches
        except WeekcastError as error:  # What came before the damage is kept, and so are the other files.
            self._unusable.append(str(error))
