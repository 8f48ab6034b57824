"""Signals whose counting the settings have changed. Their old weeks cannot be read again, so they are marked."""

from collections.abc import Collection, Mapping

from weekcast.schemas.sources import ILL, TOPIC

Definitions = Mapping[str, int]
"""A digest for each thing that the settings define: a concept, a keyword's signal, `TOPICS` or `PLACES`."""

TOPICS = TOPIC
"""Stands for every topic's signal."""
PLACES = ":places"
"""Stands for no signal. When posts are placed differently, a region's counts move together with its total."""


def differing(old: Definitions, new: Definitions) -> set[str]:
    """
    >>> sorted(differing({"fever": 1, "cough": 2, "rash": 3}, {"fever": 1, "cough": 4, "keyword:flu": 5}))
    ['cough', 'keyword:flu', 'rash']
    """
    return {name for name, _ in old.items() ^ new.items()}


def is_among(signal: str, redefined: Collection[str]) -> bool:
    """
    >>> [is_among(signal, {"fever", TOPICS}) for signal in ("fever:ill", "topic:7", "cough")]
    [True, True, False]
    """
    return (TOPICS if signal.startswith(TOPICS) else signal.removesuffix(ILL)) in redefined


def in_words(redefined: Collection[str]) -> list[str]:
    return [{TOPICS: "the topics", PLACES: "the posts' places"}.get(name, name) for name in sorted(redefined)]
