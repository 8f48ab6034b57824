"""The series that each row belongs to, and the rows that the user asked for."""

from typing import NamedTuple

import numpy as np

from weekcast.connectors.tables.cells import heading_key, is_missing
from weekcast.connectors.tables.coded import Coded, Mask, zipped
from weekcast.connectors.tables.regions import region_among
from weekcast.connectors.tables.roles import Roles
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.vocabulary import heading_kind, is_total
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of
from weekcast.schemas.settings.imports import Cells, texts_of

Labels = Coded[str | None]

_BOTH_SEXES = ("t", "b")


class Key(NamedTuple):
    """Each part is None if the table does not say."""

    target: str | None
    region: str | None
    stratum: str | None
    source: str | None
    name: str | None


def matching(table: Table, where: dict[str, Cells]) -> Mask:
    """The rows that have, under each heading, one of its texts. Letter case and accents count only to break a tie."""
    kept = np.ones(len(table.rows), bool)
    for heading, cells in where.items():
        texts = table.coded(table.require(heading))
        left, found = texts.only(kept).values, set()
        for wanted in texts_of(cells):
            for form in (str, str.casefold, _plain):
                if same := {text for text in left if form(text) == form(wanted.strip())}:
                    break
            else:
                others = "" if table.is_private else f", only {listed(sorted(left), 30)}"
                raise WeekcastError(
                    f"{table.source}: no row {'' if kept.all() else 'left '}has {heading}={wanted}{others}"
                )
            found |= same
        kept &= texts.array(found.__contains__, bool)
    return kept


def labels(table: Table, roles: Roles, role: str) -> Labels:
    if not roles.get(role):
        return Coded.constant(None, len(table.rows))
    return table.coded(roles[role][0]).map(lambda text: text or None)


def strata(table: Table, columns: list[int]) -> Labels:
    """The publisher's labels, joined if there are several columns, and without those of the whole population."""
    if not columns:
        return Coded.constant(None, len(table.rows))
    parts = [_stratum_parts(table.coded(column), heading_kind(table.header[column])) for column in columns]
    return zipped(*parts).map(lambda texts: ", ".join(filter(None, texts)) or None)


def of_target(table: Table, targets: Labels, wanted: str, heading: str) -> Mask:
    """The rows of one target among several."""
    kept = targets.array(lambda name: heading_key(name or "") == heading_key(wanted), bool)
    if not kept.any():
        names = sorted(filter(None, targets.values))
        others = "" if table.is_private else f", only {listed(names, 30)}"
        advice = f'--where "{heading}={"VALUE" if table.is_private else names[0]}" takes one of them as `{wanted}`'
        raise WeekcastError(f"{table.source}: it has no target `{wanted}`{others}; {advice}")
    return kept


def in_region(table: Table, regions: Labels, columns: list[int], typed: str) -> tuple[Labels, Mask]:
    """The regions, and the rows of the one typed. A table that names none, or one with no code, is put in it."""
    names = list(filter(None, regions.values))
    wanted = region_among(typed, names)
    kept = regions.array(lambda name: heading_key(name or "") == heading_key(wanted), bool)
    for column in columns:
        spelled = table.coded(column).array(lambda text: _plain(text) == _plain(typed), bool)
        if not kept.any() and len(regions.only(spelled).values) == 1:
            kept = spelled
    if kept.any():
        return regions, kept
    if len(regions.values) == 1 and not country_of(regions.values[0] or ""):
        return Coded.constant(wanted, len(kept)), ~kept
    others = "" if table.is_private else f", only {listed(sorted(names), 30)}"
    raise WeekcastError(f"{table.source}: it has no region `{wanted}`{others}")


def check_filled(table: Table, found: Labels, columns: list[int]) -> None:
    """A row with no label, among rows that have one, belongs to no known series."""
    if None in found.values and len(found.values) > 1:
        raise table.error(found.first_row(None), f"column `{table.header[columns[-1]]}` is empty")


def _plain(text: str) -> str:
    """A number without its leading zeros, or words without case and accents. Signs count: `<5` is not `5+`."""
    try:
        return repr(float(text))
    except ValueError:
        return heading_key(text) + "".join(sign for sign in text if sign in "<>≤≥+%")


def _stratum_parts(texts: Coded[str], kind: str | None) -> Labels:
    if all(map(is_missing, texts.values)):
        return Coded.constant(None, len(texts.codes))
    is_sex = kind == "stratum" and {text.lower() for text in texts.values} <= {"m", "f", "unk", *_BOTH_SEXES}
    return texts.map(lambda text: None if is_total(text) or (is_sex and text.lower() in _BOTH_SEXES) else text or None)
