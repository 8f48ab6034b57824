"""Strata: the parts of a population, such as age groups. The whole population has no stratum."""

import re
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize

_SEPARATOR = "\x1f"
"""ASCII's unit separator, which no signal's name holds."""


@lru_cache(maxsize=16_384)
def normal_stratum(label: str | None) -> str | None:
    """The publisher's own spelling, or None for any label of the whole population.

    >>> [normal_stratum(label) for label in (" 65 ans ou plus", "00+", "TOUS ÂGES", "")]
    ['65 ans ou plus', None, None, None]
    """
    label = " ".join(normalize("NFC", label or "").split())
    return None if not label or _plain(label) in _whole_labels() else label


def stratum_order(stratum: str) -> list[tuple[int, int | str]]:
    """A key that sorts the whole population first, age groups by age, and groups with no number last.

    >>> sorted(["15-64", "unknown", "5-14", "", "<5"], key=stratum_order)
    ['', '<5', '5-14', '15-64', 'unknown']
    """
    if stratum and not any(map(str.isdigit, stratum)):
        return [(2, stratum)]
    return [(1, int(digits)) if digits else (0, text) for digits, text in re.findall(r"(\d{1,9})|(\D+)", stratum)]


def with_stratum(name: str, stratum: str | None) -> str:
    """A signal's name and stratum as one key. Users see it through `split_stratum` or `shown_signal`."""
    return f"{name}{_SEPARATOR}{stratum}" if stratum else name


def split_stratum(key: str) -> tuple[str, str]:
    """The name and the stratum, which is empty for the whole population."""
    name, _, stratum = key.partition(_SEPARATOR)
    return name, stratum


def shown_signal(key: str) -> str:
    """
    >>> shown_signal(with_stratum("calls", "0-4")), shown_signal("calls")
    ('calls (0-4)', 'calls')
    """
    name, stratum = split_stratum(key)
    return f"{name} ({stratum})" if stratum else name


def _plain(label: str) -> str:
    """Without case, accents, spaces or joining punctuation."""
    return re.sub(r"[\s_.:()\u0300-\u036f]|(?<=\D)-(?=\D)", "", normalize("NFKD", label.casefold()))


@cache
def _whole_labels() -> frozenset[str]:
    lines = Path(__file__).with_name("whole_population.txt").read_text("utf-8").splitlines()
    return frozenset(_plain(label) for line in lines if not line.startswith("#") for label in line.split(",") if label)
