"""What a watch finds. A watch is a pure function of the counts and figures: only the book remembers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from weekcast.schemas.outputs import AlertKind
from weekcast.schemas.regions import ALL


@dataclass(frozen=True)
class Episode:
    """One stretch of weeks in which something is wrong or new."""

    region: str
    first: int
    signals: Sequence[str]
    message: str
    evidence: dict[str, Any]
    weeks: range
    members: Collection[str]
    """An alert already sent for one of these weeks and one of these signals is about this episode.
    A signal of a stratum is given by `with_stratum`."""
    witnessed: bool = False
    """It was seen as it happened, so that no later data can undo it."""
    stratum: str | None = None


@dataclass(frozen=True)
class Review:
    """All episodes of one kind in one source, in order of their first week."""

    kind: AlertKind
    source: str
    episodes: Sequence[Episode]
    holds: Callable[[str, Sequence[str], int], bool]
    """Whether an alert for a region, signals and week still has some support. It asks less than raising one does.
    The signals are as in `members`."""


class Watch(Protocol):
    def reviews(self, closed: int) -> Iterator[Review]:
        """A review of each source for which something has changed since the last call."""
        ...


def place(region: str) -> str:
    """For a message."""
    return "" if region == ALL else f" in {region}"


def rounded(value: float) -> float:
    """For the evidence."""
    return int(value) if value == int(value) else float(f"{value:.4g}")


def listed(names: Sequence[str]) -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
