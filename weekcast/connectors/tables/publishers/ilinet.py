"""CDC FluView's ILINet.csv: the percentage of visits that were for influenza-like illness."""

import numpy as np

from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.regions import iso_regions
from weekcast.connectors.tables.series import Figure, Key, long_series
from weekcast.connectors.tables.week_column import Weeks
from weekcast.schemas.weeks import Calendar

TARGET = "ili"


def _read(when: Weeks, column: str | None) -> dict[Key, list[Figure]]:
    table = when.table
    kinds = [kind.lower() for kind in table.texts(table.require("region type"))]
    names = table.texts(table.require("region"))
    codes = iso_regions(set(names), country="US")
    if column:
        values = table.numbers(table.require(column))
    else:
        weighted, unweighted = table.matrix([table.require("weighted ili"), table.require("unweighted ili")]).T
        values = np.where([kind == "states" for kind in kinds], unweighted, weighted)
    # A week in which no provider reported is written as a row of zeros.
    patients = table.texts(table.require("total patients"))
    values[[not count.strip("0.,") for count in patients]] = np.nan
    keys = [(TARGET, "US" if kind == "national" else codes[name]) for kind, name in zip(kinds, names, strict=True)]
    return long_series(when, Calendar.MMWR, keys, values)


ILINET = Publisher("CDC ILINet", Calendar.MMWR, ("region type", "unweighted ili", "total patients"), _read)
