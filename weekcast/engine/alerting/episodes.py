"""What a watch finds. A watch is a pure function of the counts and figures: only the book remembers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from weekcast.schemas.countries import name_and_code
from weekcast.schemas.outputs import Alert, AlertKind
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import ILL
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.wording import amount

QUIET_WEEKS = 2
"""An episode ends after more weeks than this in which nothing is seen of it, unless its watch says otherwise."""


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
    ends: int | None = None
    """The week whose closing ends it, if it goes no further. By default that follows from `QUIET_WEEKS`."""

    @property
    def ending(self) -> int:
        return self.weeks[-1] + QUIET_WEEKS + 1 if self.ends is None else self.ends

    def relapse(self, last: int) -> "Episode | None":
        """What to raise if it is going on, though its alerts have ended with the week `last`."""
        return self if self.weeks[-1] > last else None


@dataclass(frozen=True)
class Review:
    """All episodes of one kind in one source, in order of their first week."""

    kind: AlertKind
    source: str
    episodes: Sequence[Episode]
    holds: Callable[[str, Sequence[str], int], bool]
    """Whether an alert for a region, signals and week still has some support. It asks less than raising one does.
    The signals are as in `members`."""
    is_over: Callable[[Alert], bool] = lambda alert: False
    """Whether an ongoing alert ends at once, whatever its episode does."""
    details: Callable[[Alert, int], dict[str, Any]] = lambda alert, until: {}
    """More of an alert's evidence, with its series up to a week. It is costly, so it is asked for few alerts."""


class Watch(Protocol):
    def reviews(self, closed: int) -> Iterator[Review]:
        """A review of each source for which something has changed since the last call."""
        ...


def place(region: str) -> str:
    """For a message."""
    return "" if region == ALL else f" in {name_and_code(region)}"


def plain_name(signal: str) -> str:
    """
    >>> plain_name("fever:ill"), plain_name("news/dengue")
    ('fever', 'news/dengue')
    """
    return shown_signal(signal).removesuffix(ILL)


def usual(expected: float, counts_things: bool = True) -> str:
    """For a message.

    >>> usual(0.0679), usual(12.4), usual(0.0679, counts_things=False)
    ('fewer than 1 would be usual', 'about 12 would be usual', 'about 0.0679 would be usual')
    """
    if counts_things and expected < 1:
        return "fewer than 1 would be usual"
    return f"about {amount(round(expected) if counts_things else expected)} would be usual"


def members(alert: Alert) -> list[str]:
    """Its signals, as `Episode.members` names them."""
    return [with_stratum(signal, alert.stratum) for signal in alert.signals]


def rounded(value: float) -> float:
    """For the evidence."""
    return int(value) if value == int(value) else float(f"{value:.4g}")


def listed(names: Sequence[str]) -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
