"""CDC's weekly NNDSS tables: the cases of notifiable diseases notified in each week."""

import re

import numpy as np

from weekcast.connectors.tables.across import CELLS, Given
from weekcast.connectors.tables.publishers.publisher import Publisher, has_headings
from weekcast.connectors.tables.table import Table
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

_CURRENT_WEEK = re.compile(r"(.*?)[\W_]*current[\W_]*week\W*", re.IGNORECASE)
_NO_CASES = "-"
"""Every other flag (not reportable, unavailable, not published) leaves the value missing."""


def _tidy(table: Table, given: Given) -> tuple[Table, Given]:
    current = [at for at, heading in enumerate(table.header) if _CURRENT_WEEK.fullmatch(heading)]
    if not (chosen := [table.require(heading) for heading in given.get("value", ())] or current):
        raise WeekcastError(f"{table.source}: no column holds the current week's cases: choose one with --column")
    targets, values, rows = [], [], len(table.rows)
    for at in chosen:
        heading, cases = table.header[at], table.rows[:, at]
        if (flags := table.find(f"{heading} flag")) is not None:
            cases = np.where(table.coded(flags).array(_NO_CASES.__eq__, bool), "0", cases)
        values.append(cases)
        # Older tables have columns for each disease; newer ones have rows, and name it under `Label`.
        if (label := table.find("label")) is not None:
            targets.append(table.coded(label).array(_target, object))
        else:
            match = _CURRENT_WEEK.fullmatch(heading)
            targets.append(np.full(rows, _target(match[1] if match else heading), object))
    area = table.require("reporting area")
    table = table.with_cells([area], str.title).only(np.tile(np.arange(rows), len(chosen)))
    table = table.with_columns({"(disease)": np.concatenate(targets), CELLS: np.concatenate(values)})
    return table, {"target": ["(disease)"], "region": [table.header[area]]} | given | {"value": [CELLS]}


def _target(disease: str) -> str:
    """
    >>> _target("Lyme disease"), _target("Meningococcal disease, invasive§")
    ('lyme', 'meningococcal-invasive')
    """
    return "-".join(word for word in re.findall(r"[a-z0-9]+|[<≥]", disease.lower()) if word != "disease")


NNDSS = Publisher("CDC NNDSS", Calendar.MMWR, "US", has_headings("reporting area", "mmwr week"), _tidy)
