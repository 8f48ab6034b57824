"""The key of an official series."""

from typing import NamedTuple


class Series(NamedTuple):
    """What is measured, where, and in whom. Each has its own figures, nowcasts and thresholds."""

    target: str
    region: str
    stratum: str = ""
    """Such as an age group. It is empty for the whole population."""

    @property
    def parts(self) -> tuple[str, ...]:
        """For an id or a file name. The whole population has no third part."""
        return self if self.stratum else self[:2]
