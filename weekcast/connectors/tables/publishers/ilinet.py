"""CDC FluView's ILINet.csv: the percentage of visits that were for influenza-like illness."""

from itertools import compress

import numpy as np

from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.series import Figure, Key, long_series
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.weeks import Calendar

TARGET = "ili"


def _read(when: Weeks, column: str | None) -> dict[Key, list[Figure]]:
    table = when.table
    kinds, names = (table.texts(table.require(heading)) for heading in ("region type", "region"))
    codes = iso_regions(set(names), country="US")
    regions = ["US" if kind.lower() == "national" else codes[name] for kind, name in zip(kinds, names, strict=True)]
    values = table.matrix([table.require(column or heading) for heading in ("weighted ili", "unweighted ili")])
    # A week in which no provider sent data is written as a row of zeros.
    values[[not count.strip("0.,") for count in table.texts(table.require("total patients"))]] = np.nan
    weighted, unweighted = values.T
    # States have only the unweighted rate. A region never gets some of each.
    has_weighted = set(compress(regions, weighted > 0))
    rates = np.where([region in has_weighted for region in regions], weighted, unweighted)
    return long_series(when, Calendar.MMWR, [(TARGET, region) for region in regions], rates)


ILINET = Publisher("CDC ILINet", Calendar.MMWR, ("region type", "unweighted ili", "total patients"), _read)
