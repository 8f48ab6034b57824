"""What each column is for. The user's word comes first, then a known heading, then what the cells prove."""

import re
from collections.abc import Collection

from weekcast.connectors.tables.cells import heading_key, is_missing, looks_like_number
from weekcast.connectors.tables.places import column as places
from weekcast.connectors.tables.regions import Clues
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.vocabulary import (
    entries,
    heading_kind,
    is_age_group,
    is_total,
    preference,
    stage,
    words,
)
from weekcast.connectors.tables.when.columns import WhenColumns, timed_columns
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions

Roles = dict[str, list[int]]
"""The columns that have each role."""

_LEADING_COLUMNS = 6
_MOST_NAMES = 20_000
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")


def taken(roles: Roles) -> set[int]:
    return {column for columns in roles.values() for column in columns}


def case_dates(table: Table, roles: Roles) -> Roles:
    """In a line list or a long triangle, the earliest date in a case's course and the latest of its report."""
    timed = {at: form for at, form in timed_columns(table, taken(roles)).items() if form in ("date", "label")}
    events = {at: rank for at in timed if (rank := stage(table.header[at], "event")) is not None}
    reports = {at: rank for at in timed.keys() - events if (rank := _report_rank(table.header[at])) is not None}
    plain = [at for at in timed if at not in events and at not in reports]
    found: Roles = {}
    if not roles.keys() & {"week", "date", "start", "end"}:
        unknown = [at for at in plain if not heading_kind(table.header[at]) and timed[at] == "date"]
        if not events and len(unknown) == len(plain) > 1:
            headings = [table.header[at] for at in unknown]
            raise WeekcastError(
                f"{table.source}: say which date is the case's own, with --map date=COLUMN, and perhaps which is its "
                f"report's, with --map issued=COLUMN: {listed(headings)}"
            )
        if ranks := events or ({} if plain else reports):
            own = min(ranks, key=lambda at: (ranks[at], timed[at] != "date"))
            found["date"] = [own]
            reports = {at: rank for at, rank in reports.items() if own in events or rank > reports[own]}
    if reports and "issued" not in roles:
        found["issued"] = [max(reports, key=lambda at: (timed[at] == "date", reports[at]))]
    return found


def label_roles(table: Table, when: WhenColumns, given: Roles, options: TableOptions, is_official: bool) -> Roles:
    """The columns that tell series apart, beside those `given`."""
    used = taken(given) | when.all
    weeks_repeat = len(table.coded(when.used[0]).values) <= 0.75 * len(table.rows)
    kinds: dict[str | None, list[int]] = {}
    for at in sorted(set(range(len(table.header))) - used, key=lambda at: preference(table.header[at])):
        kind = heading_kind(table.header[at])
        # A signal may itself be called `region` or `age`: it holds numbers, one a week.
        may_be_numbers = (is_official and kind != "stratum") or (weeks_repeat and at < _LEADING_COLUMNS)
        if table.is_text(at) or (kind and may_be_numbers and _holds_codes(table, at)):
            kinds.setdefault(kind, []).append(at)
    unknown = [at for at in sorted(kinds.get(None, [])) if len(table.coded(at).values) <= _MOST_NAMES]
    if options.cases:
        unknown = []
    found = {"region": sorted(at for kind in places.KINDS for at in kinds.get(kind, []))}
    if not found["region"] and "region" not in given:
        clues = Clues(country=options.country and options.country.upper(), asked=options.region)
        found["region"] = [at for at in unknown if places.names_places(table.coded(at).values, clues)]
        found["region"] = found["region"] or [at for at in unknown if _is_headed_as_places(table, at)][:1]
    if not options.cases:
        found["stratum"] = sorted(kinds.get("stratum", []) + [at for at in unknown if _are_ages(table, at)])
    if is_official:
        found["target"] = kinds.get("target", [])[:1]
    else:
        found |= {"source": kinds.get("source", [])[:1], "name": kinds.get("name", [])[:1]}
    found["subject"] = [at for at in kinds.get("subject", []) + kinds.get("target", [])[1:] if table.is_text(at)]
    if "country" in given and "region" not in given:
        found["region"] = [at for at in found["region"] if heading_kind(table.header[at]) != "country"]
    return {role: columns for role, columns in found.items() if columns and role not in given}


def issue_roles(table: Table, when: WhenColumns, roles: Roles, options: TableOptions) -> Roles:
    """The column with a known heading for the date of issue or, in a triangle, for the delay."""
    if roles.keys() & {"issued", "delay"}:
        return {}
    timed = timed_columns(table, {*taken(roles), *when.used})
    dated = [at for at, form in timed.items() if form in ("date", "label")]
    dated.sort(key=lambda at: timed[at] != "date")
    if issued := [at for at in dated if heading_kind(table.header[at]) == "issued"]:
        return {"issued": issued[:1]}
    if not options.increments:
        return {}
    if delays := [at for at, heading in enumerate(table.header) if heading_kind(heading) == "delay"]:
        return {"delay": delays[:1]}
    if len(dated) != 1:
        raise WeekcastError(
            f"{table.source}: --increments needs a column for each delay, headed such as `value_0w` and `value_1w`, or "
            f"--map issued=COLUMN or --map delay=COLUMN; it has {listed(table.header)}"
        )
    return {"issued": dated}


def other_dates(table: Table, used: Collection[int]) -> list[int]:
    """The columns of dates that differ from row to row, first those with a heading such as `report_date`."""
    timed = timed_columns(table, used)
    found = [at for at, form in timed.items() if form in ("date", "label") and len(table.coded(at).values) > 1]
    return sorted(found, key=lambda at: stage(table.header[at], "report") is None)


def number_columns(table: Table, used: Collection[int]) -> list[int]:
    """The other columns with a heading that hold numbers or nothing."""
    free = (at for at, heading in enumerate(table.header) if at not in used and not _UNNAMED.fullmatch(heading))
    return [at for at in free if not table.is_text(at)]


def value_columns(table: Table, used: Collection[int]) -> list[int]:
    """Those of `number_columns` that may hold the figures."""
    filled = [at for at in number_columns(table, used) if table.sample(at)]
    return [at for at in filled if heading_kind(table.header[at]) not in ("other", "delay", "issued")] or filled


def value_column(table: Table, candidates: list[int], target: str | None) -> int:
    """The one headed `value` in some language or by the target's name, or else the only one."""
    named = [at for at in candidates if heading_kind(table.header[at]) == "value"]
    named = named or [at for at in candidates if target and heading_key(table.header[at]) == heading_key(target)]
    if len(found := named or candidates) == 1:
        return found[0]
    if (value := table.find("value")) is not None:
        return value
    if not found:
        raise WeekcastError(f"{table.source}: no column holds numbers; it has {listed(table.header)}")
    raise WeekcastError(
        f"{table.source}: choose the values with --column: {listed([table.header[at] for at in found], 40)}"
    )


def _report_rank(heading: str) -> int | None:
    return 1_000 if heading_kind(heading) == "issued" else stage(heading, "report")


def _holds_codes(table: Table, column: int) -> bool:
    """Whole numbers, perhaps among words."""
    cells = table.sample(column)
    return bool(cells) and all(re.fullmatch(r"\d+(\.0)?", cell) or not looks_like_number(cell) for cell in cells)


def _is_headed_as_places(table: Table, column: int) -> bool:
    """By a long heading such as `Região de Saúde (CIR)`, over names that differ."""
    heading = table.header[column]
    is_kind_of_place = not entries("words", "kinds").keys().isdisjoint(words(heading))
    return stage(heading, "place") is not None and not is_kind_of_place and len(table.coded(column).values) > 1


def _are_ages(table: Table, column: int) -> bool:
    names = [name for name in table.coded(column).values[:200] if not is_missing(name) and not is_total(name)]
    return len(table.coded(column).values) > 1 and bool(names) and sum(map(is_age_group, names)) >= 0.7 * len(names)
