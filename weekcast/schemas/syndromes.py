"""Symptom weights, as the text package makes them and the models read them, and their stored clusters."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Weights = dict[str, float]
"""By symptom. The keys are concept names and the two below, never words of a post."""

ANY_SYMPTOM = "*"
"""Its weight is spread evenly over all symptoms."""
CO_OCCURRENCE = "+"
"""Not a weight: how many posts held more than one health term."""

VAGUE = frozenset({"pain", "malaise", "other symptom", "flu-like illness", "side effect"})
"""Symptom concepts that say only that someone is unwell."""


class Known(Struct, frozen=True, forbid_unknown_fields=True):
    """What is learned from a file of diagnoses."""

    version: Literal[1] = 1
    clusters: dict[str, dict[str, Annotated[float, Meta(ge=0, le=10)]]] = {}
    """By diagnosis, the mean of its patients' vectors, each scaled to length 1."""
    hidden_expressions: tuple[str, ...] = ()
