"""From a table as it came to the rows that were asked for, each with its series and its week."""

from dataclasses import dataclass, replace

import numpy as np

from weekcast.connectors.tables import keys, roles
from weekcast.connectors.tables.across import Given, labels_down, time_down
from weekcast.connectors.tables.cells import is_missing
from weekcast.connectors.tables.coded import Coded, Indexes, Mask, zipped
from weekcast.connectors.tables.keys import Key, Labels
from weekcast.connectors.tables.places.column import read_regions
from weekcast.connectors.tables.regions import Clues
from weekcast.connectors.tables.roles import Roles
from weekcast.connectors.tables.table import Table, listed
from weekcast.connectors.tables.when.columns import WhenColumns, timed_columns, when_columns, with_year, without_notes
from weekcast.connectors.tables.when.labels import form_of
from weekcast.connectors.tables.when.weeks import Weeks, weeks_in
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import country_of, normal_region
from weekcast.schemas.settings.imports import TableOptions, texts_of
from weekcast.schemas.weeks import Calendar


@dataclass(frozen=True)
class KeptRows:
    weeks: Weeks
    """With the table of these rows. A row's week is NaN if it has none."""
    keys: Coded[Key]
    roles: Roles
    when: WhenColumns
    whole: Table
    """With the rows that were not asked for."""
    is_one_of_several: bool
    """Whether the target was picked among several."""

    @property
    def table(self) -> Table:
        return self.weeks.table

    @property
    def used(self) -> set[int]:
        return roles.taken(self.roles) | self.when.all

    def only(self, rows: Indexes | Mask) -> "KeptRows":
        return replace(self, weeks=self.weeks.only(rows), keys=self.keys.only(rows))


def given_by(options: TableOptions) -> Given:
    given = {role: list(filter(None, texts_of(headings))) for role, headings in options.map.items()}
    return given | ({"value": [options.column]} if options.column else {})


def select(table: Table, calendar: Calendar, options: TableOptions, given: Given, is_official: bool) -> KeptRows:
    """Only the rows that were asked for are read, but all rows' names help to tell which places they are."""
    if options.cases:
        table = _private(table, given)
    else:
        table, given = time_down(table, given, options.increments, is_official)
    table, given = _with_year(table, given)
    table, known, when = _laid_out(table, calendar, given, options, is_official)
    if is_official and "value" not in known and not options.cases:
        candidates = roles.value_columns(table, roles.taken(known) | when.all)
        long, given = labels_down(table, given, candidates, Clues(country=_country(options), asked=_asked(options)))
        if long is not table:
            table, known, when = _laid_out(long, calendar, given, options, is_official)
    whole, asked = table, keys.matching(table, options.where)
    regions = _regions(whole, known, options).only(asked)
    table = whole.only(asked)
    known = _with_subject(table, known, "target" if is_official else "name")
    targets = keys.labels(table, known, "target")
    kept = np.ones(len(table.rows), bool)
    has_several = len(targets.values) > 1
    if options.target and has_several:
        kept = keys.of_target(table, targets, options.target, table.header[known["target"][0]])
    table, targets, regions = table.only(kept), targets.only(kept), regions.only(kept)
    if options.region and options.cases and _is_all_inside(regions, options.region):
        regions, known["region"] = Coded.constant(_asked(options), len(table.rows)), []
    elif options.region:
        regions, kept = keys.in_region(table, regions, known.get("region", []), options.region)
        table, targets, regions = table.only(kept), targets.only(kept), regions.only(kept)
    _check_one_subject(table, known.pop("subject", []), targets if is_official else keys.labels(table, known, "name"))
    parts = {"target": targets, "region": regions, "stratum": keys.strata(table, known.get("stratum", []))}
    parts |= {role: keys.labels(table, known, role) for role in ("source", "name")}
    for role in ("target", "source", "name") + ("region",) * (not options.cases):
        keys.check_filled(table, parts[role], known.get(role) or known.get("country", []))
    weeks = weeks_in(table, when, calendar, are_days=options.cases or bool(options.days))
    if weeks.days is None:  # The dates turned out to be of something else.
        when = replace(when, dates=[])
    return KeptRows(weeks, zipped(*parts.values()).map(Key._make), known, when, whole, has_several)


def _laid_out(
    table: Table, calendar: Calendar, given: Given, options: TableOptions, is_official: bool
) -> tuple[Table, Roles, WhenColumns]:
    """The table without its notes, and its columns' roles."""
    known = {role: [table.require(heading) for heading in headings] for role, headings in given.items()}
    for role, columns in known.items():
        if len(columns) > 1 and role not in ("stratum", "region"):
            raise WeekcastError(f"{table.source}: only one column can be the {role}")
    if options.cases or (options.increments and "delay" not in known):
        known |= roles.case_dates(table, known)
    when = when_columns(table, calendar, known)
    table = without_notes(table, when.used[0])
    if is_official:
        known |= roles.issue_roles(table, when, known, options)
    return table, known | roles.label_roles(table, when, known, options, is_official), when


def _private(table: Table, given: Given) -> Table:
    """Messages list headings, so these must not be somebody's row."""
    dated = [table.header[at] for at, form in timed_columns(table).items() if form in ("date", "label", "number")]
    dated += [heading for heading in given.get("date", []) + given.get("week", []) if table.find(heading) is not None]
    if all(map(is_missing, dated)) or any(form_of([heading]) in ("date", "label") for heading in table.header):
        raise WeekcastError(f"{table.source}: a line list needs a header and dates, such as onset_date,report_date")
    return replace(table, is_private=True)


def _with_year(table: Table, given: Given) -> tuple[Table, Given]:
    weeks = [table.require(heading) for heading in given.get("week", ())]
    table, heading = with_year(table, next(iter(given.get("year", ())), None), weeks)
    return table, given | ({"year": [heading]} if heading else {})


def _country(options: TableOptions) -> str | None:
    return options.country and normal_region(options.country)


def _asked(options: TableOptions) -> str | None:
    return options.region and normal_region(options.region)


def _regions(table: Table, known: Roles, options: TableOptions) -> Labels:
    """A table that names no region is of the whole country. A line list's places count only if they have ISO codes."""
    headings = dict.fromkeys(known.get("country", []), "country")
    headings |= {at: table.header[at] for at in known.get("region", [])}
    nowhere = Coded.constant(None if options.region else _country(options), len(table.rows))
    if not options.cases or options.map.get("region"):
        found = read_regions(table, headings, _country(options), _asked(options)) if headings else nowhere
        return nowhere if found.values == [None] else found
    known["region"] = []
    while headings:
        found = read_regions(table, headings, _country(options), _asked(options))
        if 2 * np.sum(found.array(lambda name: country_of(name or "") is not None, bool)) > len(table.rows):
            known["region"] = list(headings)
            return found.map(lambda name: name if country_of(name or "") else None)
        del headings[max(headings, key=lambda at: len(table.coded(at).values))]
    return nowhere


def _is_all_inside(regions: Labels, typed: str) -> bool:
    """Whether a line list's cases are all from parts of the country that was asked for."""
    return {country_of(code or "") for code in regions.values} - {None} == {normal_region(typed)}


def _with_subject(table: Table, known: Roles, role: str) -> Roles:
    """A column such as `pathogen` or `indicator` names the series if its rows differ in it and nothing else does."""
    subjects = [at for at in known.get("subject", []) if len(table.coded(at).values) > 1]
    if role in known or not subjects:
        return known | {"subject": subjects}
    return known | {role: subjects[:1], "subject": subjects[1:]}


def _check_one_subject(table: Table, columns: list[int], names: Labels) -> None:
    for column in () if table.is_private else columns:
        if len(zipped(names, texts := table.coded(column)).values) > len(names.values):
            heading = table.header[column]
            raise WeekcastError(
                f"{table.source}: column `{heading}` has {listed(sorted(texts.values), 30)}: "
                f'choose with --where "{heading}={min(texts.values)}"'
            )
