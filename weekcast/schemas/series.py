"""The key of an official series."""

from typing import NamedTuple


class Series(NamedTuple):
    """What is measured, and where. Each has its own figures, nowcasts and thresholds."""

    target: str
    region: str
