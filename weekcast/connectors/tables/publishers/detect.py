"""Tell whose table this is."""

from weekcast.connectors.tables.publishers.ilinet import ILINET
from weekcast.connectors.tables.publishers.nndss import NNDSS
from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.publishers.sentinelles import SENTINELLES
from weekcast.connectors.tables.publishers.tabnet import TABNET
from weekcast.connectors.tables.table import Table

_PUBLISHERS = (ILINET, NNDSS, SENTINELLES, TABNET)


def official_publisher(table: Table) -> Publisher | None:
    return next((publisher for publisher in _PUBLISHERS if len(table.rows) and publisher.made(table)), None)
