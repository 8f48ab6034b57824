"""The region of each row, from one column or from several, such as a country, a state, its code and a town."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from weekcast.connectors.tables.cells import heading_key, is_missing
from weekcast.connectors.tables.coded import Coded, zipped
from weekcast.connectors.tables.places.index import main_parts
from weekcast.connectors.tables.regions import Clues, UnclearPlaces, is_of_parts, is_whole, iso_codes
from weekcast.connectors.tables.table import Table
from weekcast.connectors.tables.vocabulary import heading_kind, is_label, is_total
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of, normal_region

KINDS = ("country", "region", "district", "town")
"""Of headings, from the largest places to the smallest."""

_LONG_NUMBER = re.compile(r"\d{4,}(\.0)?")
_Cells = tuple[str, ...]
"""A row's texts in the columns of places."""


@dataclass
class _Place:
    region: str | None = None
    within: str | None = None
    is_final: bool = False
    """A column said that the row is a total, so columns of smaller places say nothing of it."""


def read_regions(
    table: Table, headings: Mapping[int, str], country: str | None, asked: str | None
) -> Coded[str | None]:
    """The smallest place that each row names. `headings` has the columns, each with the heading to read it by."""
    kinds = {at: KINDS.index(kind) if (kind := heading_kind(name)) in KINDS else 1 for at, name in headings.items()}
    columns = list(headings)
    if any(kinds[at] > 1 and table.is_text(at) for at in columns):  # Small places have names, so need no long numbers.
        columns = [at for at in columns if not any(_LONG_NUMBER.fullmatch(cell) for cell in table.coded(at).values)]
    rows = zipped(*map(table.coded, columns))
    places = {cells: _Place() for cells in rows.values}

    def size(at: int) -> tuple[int, int, int]:
        """A `region` may be larger than a country or smaller, which the number of its names shows."""
        kind = kinds[columns[at]]
        if kind == 0 and any(map(is_of_parts, headings.values())):
            return 0, 0, 0
        return max(kind, 1), len(table.coded(columns[at]).values) * (kind <= 1), kind

    levels = [list(level) for _, level in groupby(sorted(range(len(columns)), key=size), size)]
    for level in levels:
        by_country: dict[str | None, dict[_Cells, _Place]] = defaultdict(dict)
        for cells, place in places.items():
            if not place.is_final:
                by_country[country or country_of(place.region or "")][cells] = place
        for within, members in by_country.items():
            clues = {at: Clues(headings[columns[at]], within, asked) for at in level}
            try:
                _read_level(members, clues, country)
            except UnclearPlaces as error:
                if level is levels[-1]:
                    heading, problem = table.header[columns[level[0]]], _unquoted(table, error)
                    raise WeekcastError(f"{table.source}: in column `{heading}`, {problem}") from None
    _tell_namesakes_apart(places.values())
    return rows.map(lambda cells: places[cells].region)


def names_places(names: Collection[str], clues: Clues) -> bool:
    """Whether texts under a heading that says nothing are, in the main, known places."""
    names = [name for name in names if not is_missing(name) and not is_whole(name)]
    if not names or any(name.isdecimal() for name in names):
        return False
    try:
        codes = iso_codes(names, clues)
    except UnclearPlaces:
        return len(names) > 1
    if all(len(name) < 4 for name in names):  # Such as A, B or NO, YES.
        return len(codes) == len(names) > 1
    return len(codes) >= 0.6 * len(names) and (len(codes) > 1 or not any("-" in code for code in codes.values()))


def _read_level(places: dict[_Cells, _Place], clues: dict[int, Clues], country: str | None) -> None:
    """The columns of one level are names and codes of the same places. Any of them may give the ISO code."""
    # Names first: they are surer than numbers, show whose numbers these are, and read better.
    order = sorted(clues, key=lambda at: sum(any(map(str.isdigit, cells[at])) for cells in places))
    codes: dict[int, dict[str, str]] = {}
    failures, shown = [], None
    for at in order:
        names = dict.fromkeys(cells[at] for cells in places if not _is_blank(cells[at], clues[at]))
        try:
            clue = replace(clues[at], country=clues[at].country or shown)
            codes[at] = iso_codes([name for name in names if not is_whole(name)], clue)
            shown = shown or _one_country(set(codes[at].values()))
        except UnclearPlaces as error:
            failures.append(error)
    if not codes:
        raise failures[0]
    known = {code for found in codes.values() for code in found.values()}
    for cells, place in places.items():
        filled = [at for at in codes if not _is_blank(cells[at], clues[at])]
        if not filled:
            continue
        name = cells[filled[0]]
        if is_whole(name):
            place.is_final = not is_label(name, "continent")
            place.region = place.region or _whole(name, known, clues[filled[0]], country) or normal_region(name)
        else:
            code = next((codes[at][cells[at]] for at in filled if cells[at] in codes[at]), None)
            place.within, place.region = place.region, code or _as_written(name, clues[filled[0]], shown)


def _is_blank(cell: str, clues: Clues) -> bool:
    is_code = cell.upper() == "ND" or (cell == "NA" and heading_kind(clues.heading) == "country")
    return is_missing(cell) and not is_code  # North Dakota and Namibia.


def _as_written(name: str, clues: Clues, shown: str | None) -> str:
    """Two letters would be taken for a country."""
    if len(name) == 2 and country_of(name) and (country := clues.country or shown):
        return f"{country}-{name.upper()}"
    is_small = len(name) == 2 and country_of(name) and heading_kind(clues.heading) in KINDS[2:]
    return f"{name} ({clues.heading})" if is_small else normal_region(name)


def _one_country(codes: set[str]) -> str | None:
    """The country whose parts these are, if they are of one."""
    countries = {code[:2] for code in codes}
    return countries.pop() if len(countries) == 1 and any("-" in code for code in codes) else None


def _whole(name: str, known: set[str], clues: Clues, country: str | None) -> str | None:
    """The country that a total is of. A plain total of a few parts, or of towns, may be of less than a country."""
    if is_label(name, "world", "continent"):
        return None
    shown = None if any("-" not in code for code in known) else _one_country(known)
    if country or not is_total(name):
        return country or shown or (None if known else country_of(clues.asked or ""))
    if shown and 2 * len(known) >= len(main_parts()[shown]):
        return shown
    is_asked = not known and heading_kind(clues.heading) in ("region", None) and "-" not in (clues.asked or "")
    return country_of(clues.asked or "") if is_asked else None


def _tell_namesakes_apart(places: Collection[_Place]) -> None:
    """Two towns of one name in two states get their states' codes. Spellings of one name become one."""
    around, spellings = defaultdict(set), dict[str, str]()
    for place in places:
        if place.region and not country_of(place.region):
            place.region = spellings.setdefault(heading_key(place.region) or place.region, place.region)
            around[place.region].add(place.within)
    for place in places:
        if place.within and len(around.get(place.region or "", ())) > 1:
            place.region = f"{place.region}, {place.within}"


def _unquoted(table: Table, error: UnclearPlaces) -> str:
    return "the regions do not show their country: give --country" if table.is_private else str(error)
