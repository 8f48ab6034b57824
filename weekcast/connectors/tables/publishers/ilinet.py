"""CDC FluView's ILINet.csv: the percentage of visits that were for influenza-like illness."""

import re

import numpy as np

from weekcast.connectors.tables.across import Given
from weekcast.connectors.tables.coded import Coded
from weekcast.connectors.tables.publishers.publisher import Publisher, has_headings
from weekcast.connectors.tables.table import Table
from weekcast.schemas.weeks import Calendar

TARGET = "ili"


def _tidy(table: Table, given: Given) -> tuple[Table, Given]:
    is_national = table.coded(table.require("region type")).array(lambda kind: kind.lower() == "national", bool)
    regions = np.where(is_national, "US", table.rows[:, table.require("region")])
    weighted, unweighted = (table.require(*given.get("value") or [name]) for name in ("weighted ili", "unweighted ili"))
    # States have only the unweighted rate. A region never gets some of each.
    has_weighted = set(regions[table.coded(weighted).array(lambda rate: re.search("[1-9]", rate) is not None, bool)])
    is_weighted = Coded.of(regions.tolist()).array(has_weighted.__contains__, bool)
    rates = np.where(is_weighted, table.rows[:, weighted], table.rows[:, unweighted])
    # A week in which no provider sent data is written as a row of zeros.
    rates[table.coded(table.require("total patients")).array(lambda count: not count.strip("0.,"), bool)] = "X"
    value = "(weighted or else unweighted ILI)" if weighted != unweighted else f"({table.header[weighted]}, if any)"
    table = table.with_columns({"(ILI)": [TARGET] * len(rates), "(region or nation)": regions, value: rates})
    return table, {"target": ["(ILI)"], "region": ["(region or nation)"]} | given | {"value": [value]}


ILINET = Publisher(
    "CDC ILINet", Calendar.MMWR, "US", has_headings("region type", "unweighted ili", "total patients"), _tidy
)
