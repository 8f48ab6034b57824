"""DATASUS TabNet's cross tables, in which `-` is zero."""

import re
from dataclasses import replace

import numpy as np

from weekcast.connectors.tables.across import Given
from weekcast.connectors.tables.publishers.publisher import Publisher
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.when.labels import week_number, years
from weekcast.schemas.errors import BadValue
from weekcast.schemas.weeks import Calendar

_SIGN = re.compile(r"tabnet|datasus|sinan|^\W*per[ií]odo ?:|semana epidem\.", re.IGNORECASE)
_NOTES = 60


def _made(table: Table) -> bool:
    """It names its system in the titles or notes, and has weeks written as `Semana 01` along one side."""
    sides = (*table.header[1:3], *table.rows[:2, 0])
    texts = (*table.titles, table.header[0], *table.rows[-_NOTES:, 0])
    return any(re.fullmatch(r"\s*semana \d+\s*", side, re.IGNORECASE) for side in sides) and any(
        map(_SIGN.search, texts)
    )


def _tidy(table: Table, given: Given) -> tuple[Table, Given]:
    """In a table of weeks by years, a dash also fills the weeks that a year lacks or has yet to reach."""
    table = table.only((table.rows[:, 1:] != "").any(axis=1))
    is_dash = np.column_stack([table.coded(at).array("-".__eq__, bool) for at in range(len(table.header))])
    sides = table.texts(0), table.header
    weeks = np.array(
        [[_week(down, across) for across in sides[1]] for down in sides[0]] if _has_years(sides) else np.nan
    )
    is_void = (weeks < 0) | (weeks > np.max(np.nan_to_num(weeks) * ~is_dash))
    return replace(table, rows=np.where(is_dash, np.where(is_void, "", "0").astype(object), table.rows)), given


def _has_years(sides: tuple[list[str], list[str]]) -> bool:
    return any(years(text) for side in sides for text in side[:4])


def _week(one: str, other: str) -> float:
    """The week that a year and a week number give, in either order: -1 if there is none, NaN for other texts."""
    for year, number in ((years(one), week_number(other)), (years(other), week_number(one))):
        if year and number:
            try:
                return Calendar.MMWR.week(year[0], number)
            except BadValue:
                return -1
    return np.nan


TABNET = Publisher("DATASUS TabNet", Calendar.MMWR, None, _made, _tidy, is_always_official=False)
