"""What analysts say of an alert. It changes neither the alert's state nor what is delivered."""

from collections.abc import Iterable, Mapping
from typing import Literal, Protocol

from msgspec import Struct

from weekcast.schemas.errors import BadValue

NOTE_CHARS, NAME_CHARS = 2_000, 100

Verdict = Literal["true", "false"]


class Mark(Struct, frozen=True):
    """One act of an analyst. Every mark acknowledges the alert, unless `acknowledged` is false."""

    time: float
    """In Unix seconds."""
    acknowledged: bool = True
    verdict: Verdict | Literal["open"] | None = None
    """`open` takes back an earlier verdict, and None leaves it."""
    note: str = ""
    by: str = ""

    def __post_init__(self) -> None:
        if self.verdict not in ("true", "false", "open", None):
            raise BadValue("a verdict is true, false or open")
        for what, text, most in (("note", self.note, NOTE_CHARS), ("name", self.by, NAME_CHARS)):
            if len(text) > most:
                raise BadValue(f"the {what} is over the limit of {most:,} characters")
            if any("\ud800" <= char <= "\udfff" for char in text):
                raise BadValue(f"the {what} is not UTF-8 text")


class Assessment(Struct, frozen=True):
    """What an alert's marks come to."""

    acknowledged: bool = False
    verdict: Verdict | None = None
    entries: list[Mark] = []
    """Oldest first."""

    @classmethod
    def of(cls, marks: Iterable[Mark]) -> "Assessment":
        """
        >>> Assessment.of([Mark(3, note="Lab results are due"), Mark(2, verdict="true")]).verdict
        'true'
        """
        entries = sorted(marks, key=lambda mark: mark.time)
        verdict = next((mark.verdict for mark in reversed(entries) if mark.verdict), None)
        return cls(bool(entries) and entries[-1].acknowledged, None if verdict == "open" else verdict, entries)


class Desk(Protocol):
    """How a view reads and adds marks, from the event loop of a worker or an embedded run."""

    async def assessments(self) -> Mapping[str, Assessment]:
        """By alert id, for the alerts that have marks. Another process's marks may take a few seconds to show."""

    async def mark(self, alert_id: str, mark: Mark) -> None:
        """It is stored once this returns. An unknown id is a `BadValue`."""
