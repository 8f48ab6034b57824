"""What reading a batch of texts gives."""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct

MentionType = Literal["symptom", "disease", "drug"]


class Mention(Struct, frozen=True, gc=False):
    """A medical concept in a text. Offsets count code points of the original text."""

    concept: str
    type: MentionType
    start: int
    end: int
    negated: bool


class Finding(Struct, gc=False):
    """The medical content of one text."""

    mentions: list[Mention]
    illness_report: bool = False
    ill: tuple[str, ...] = ()
    """In an illness report, the symptoms and diseases reported, sorted: these are counted as `concept:ill`."""


NO_FINDING = Finding([])
"""Of a text with no medical content. Do not change it."""


class Reading(Struct):
    """One entry per text in each list. Only the few texts with a finding are in `findings`, by index."""

    langs: list[str]
    regions: list[str | None]
    findings: dict[int, Finding]


Labeller = Callable[[Sequence[str], Sequence[str]], Sequence[tuple[str, ...]]]
"""Given texts and their languages, further signals to count for each, such as `topic:travel`."""

CueFinder = Callable[[Sequence[str], Reading], dict[int, dict[str, float]]]
"""Given texts and their reading, symptom weights for syndrome discovery, by index, for the few that have any."""
