"""The French Sentinelles network's weekly incidence, per 100,000 people."""

from unicodedata import normalize

from weekcast.connectors.tables.across import Given
from weekcast.connectors.tables.coded import zipped
from weekcast.connectors.tables.places.index import numberings
from weekcast.connectors.tables.publishers.publisher import Publisher, has_headings
from weekcast.connectors.tables.table import Table
from weekcast.schemas.weeks import Calendar

_TARGETS = {"3": "ili", "6": "diarrhoea", "7": "chickenpox", "25": "ari"}


def _tidy(table: Table, given: Given) -> tuple[Table, Given]:
    places = zipped(table.coded(table.require("geo insee")), table.coded(table.require("geo name", "geo insee")))
    targets = table.coded(table.require("indicator")).map(_whole)
    columns = {
        "(disease)": targets.array(lambda number: _TARGETS.get(number, f"sentinelles-{number}"), object),
        "(INSEE code or name)": places.array(lambda place: _region(*place), object),
    }
    roles = {"target": ["(disease)"], "region": ["(INSEE code or name)"], "value": ["inc100"]}
    return table.with_columns(columns), roles | given


def _region(code: str, name: str) -> str:
    """The regions that were merged in 2016 have no ISO code, and keep their names."""
    number = _whole(code)
    return numberings("FR")[0].get(int(number), name) if number.isdecimal() else number.upper()


def _whole(text: str) -> str:
    return normalize("NFKC", text).lstrip("'").replace(",", ".").partition(".")[0]


SENTINELLES = Publisher("Sentinelles", Calendar.ISO, "FR", has_headings("geo insee", "indicator", "inc100"), _tidy)
