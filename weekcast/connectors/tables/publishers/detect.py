"""Tell whose table this is."""

from weekcast.connectors.tables.publishers.ilinet import ILINET
from weekcast.connectors.tables.publishers.nndss import NNDSS
from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.publishers.sentinelles import SENTINELLES
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.week_column import WEEK_HEADINGS

_PUBLISHERS = (ILINET, NNDSS, SENTINELLES)

HEADINGS = (*WEEK_HEADINGS, "value", *(heading for publisher in _PUBLISHERS for heading in publisher.headings))
"""Headings that mark the header of any weekly table."""


def official_publisher(table: Table) -> Publisher | None:
    return next((publisher for publisher in _PUBLISHERS if publisher.made(table)), None)
