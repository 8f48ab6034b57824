"""The patterns by which settings name sources and signals."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def matches(patterns: Sequence[str], *names: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)


def matches_source(patterns: Sequence[str], source: str) -> bool:
    """A pattern may name the whole source, its kind, or its own name.

    >>> [matches_source([pattern], "pageview/it.wikipedia") for pattern in ("pageview", "it.*", "pageview/de.*")]
    [True, True, False]
    """
    return matches(patterns, source, *source.split("/", 1))
