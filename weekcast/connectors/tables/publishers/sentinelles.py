"""The French Sentinelles network's weekly incidence, per 100,000 people."""

from unicodedata import normalize

from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.series import Figure, Key, long_series
from weekcast.connectors.tables.table import heading_key
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.weeks import Calendar

_TARGETS = {"3": "ili", "6": "diarrhoea", "7": "chickenpox", "25": "ari"}
_REGIONS = {
    "FR": "FR",
    "11": "FR-IDF",
    "24": "FR-CVL",
    "27": "FR-BFC",
    "28": "FR-NOR",
    "32": "FR-HDF",
    "44": "FR-GES",
    "52": "FR-PDL",
    "53": "FR-BRE",
    "75": "FR-NAQ",
    "76": "FR-OCC",
    "84": "FR-ARA",
    "93": "FR-PAC",
    "94": "FR-20R",
}
"""By INSEE code. The regions that were merged in 2016 have no ISO code, and keep their names."""


def _read(when: Weeks, column: str | None) -> dict[Key, list[Figure]]:
    table = when.table
    indicators = [f"{number:g}" for number in table.numbers(table.require("indicator"))]
    codes = table.texts(table.require("geo insee"))
    names = table.texts(table.require("geo name", "geo insee"))
    keys = [
        (_TARGETS.get(indicator, f"sentinelles-{indicator}"), _REGIONS.get(_code(code), name))
        for indicator, code, name in zip(indicators, codes, names, strict=True)
    ]
    return long_series(when, Calendar.ISO, keys, table.numbers(table.require(column or "inc100")))


def _code(text: str) -> str:
    return heading_key(normalize("NFKC", text).partition(".")[0]).upper()


SENTINELLES = Publisher("Sentinelles", Calendar.ISO, ("geo insee", "indicator", "inc100"), _read)
