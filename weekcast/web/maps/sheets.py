"""The ready-made maps, and the choice of those that show some regions. `training/map_shapes.py` makes them."""

import gzip
from collections.abc import Collection
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

SHEETS_FILE = Path(__file__).with_name("sheets.msgpack.gz")
_LEAST_REGIONS = 2
"""A map of one region compares nothing."""


class Shape(Struct, array_like=True, gc=False):
    """A region as an SVG path, and the box around its largest piece."""

    path: str
    left: int
    top: int
    right: int
    bottom: int


class Sheet(Struct, array_like=True):
    """The world, Europe, or one level of a country's subdivisions."""

    width: int
    height: int
    shapes: dict[str, Shape]
    """By ISO 3166 code."""
    rest: str
    """The land that has no code."""


@cache
def all_sheets() -> dict[str, Sheet]:
    """By name: `world`, `Europe`, or a country and a level, such as `FR/1`."""
    return msgspec.msgpack.decode(gzip.decompress(SHEETS_FILE.read_bytes()), type=dict[str, Sheet])


def sheets_for(regions: Collection[str], most: int) -> dict[str, set[str]]:
    """The sheets that show the most of these regions, each with those that no sheet before it shows.

    >>> list(sheets_for(["US-TX", "US-CA", "US-OH", "FR", "IT", "New York City"], 4))
    ['US/1', 'Europe']
    >>> list(sheets_for(["FR", "IT", "BR"], 4)), sheets_for(["IT"], 4)
    (['world'], {})
    """
    sheets, left, chosen = all_sheets(), set(regions), dict[str, set[str]]()
    while len(chosen) < most:
        # Of sheets that show as many, the first is taken: Europe comes before the world.
        name = max(sheets, key=lambda name: len(sheets[name].shapes.keys() & left))
        if len(shown := sheets[name].shapes.keys() & left) < _LEAST_REGIONS:
            break
        chosen[name] = shown
        left -= shown
    return chosen
