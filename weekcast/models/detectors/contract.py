"""What a detector is given, and what it gives back."""

from dataclasses import dataclass
from typing import NamedTuple

from weekcast.models.contract import Floats
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class Weekly:
    """Series side by side: a row for each week from `first_week` on. NaN is missing."""

    calendar: Calendar
    first_week: int
    counts: Floats
    exposure: Floats
    """What each count would grow with if nothing had happened, such as the number of posts. It is above zero."""


class Judgement(NamedTuple):
    """A row for each week judged. NaN where a week is missing or has too little history."""

    expected: Floats
    z: Floats
    """How far the count lies above what was expected, on the scale of a standard normal variable."""
