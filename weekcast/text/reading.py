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


UNEXPLAINED = "unexplained illness"
"""The disease of an article about an illness whose cause is not known."""


SKETCH_HASHES = 32
"""The length of the sketch by which copies of an article are known."""


class Story(Struct, frozen=True, array_like=True, gc=False):
    """What a news article is about. None is unknown."""

    disease: str | None = None
    place: str | None = None
    """The country or region where its text puts the cases."""
    cases: int | None = None
    deaths: int | None = None
    """The outbreak's totals."""
    local: tuple[int | None, int | None] = (None, None)
    """The cases and deaths without any totals of the world or of several countries."""
    happening: bool = False
    """It reports the disease as present: it is not about an anniversary, a drill, research, a risk or a denial."""
    fatal: bool = False
    """It speaks of deaths, with or without a number."""
    first: bool = False
    """It says itself that this is the first case or outbreak, or that the disease is back."""
    in_animals: bool = False


class Reading(Struct):
    """One entry per text in each list. Only the few texts with a finding are in `findings`, by index."""

    langs: list[str]
    regions: list[str | None]
    findings: dict[int, Finding]
    stories: list[Story] = []
    """Of articles only."""


Labeller = Callable[[Sequence[str], Sequence[str]], Sequence[tuple[str, ...]]]
"""Given texts and their languages, further signals to count for each, such as `topic:travel`."""

CueFinder = Callable[[Sequence[str], Reading], dict[int, dict[str, float]]]
"""Given texts and their reading, symptom weights for syndrome discovery, by index, for the few that have any."""
