"""How a table was read, for the user to check."""

from collections.abc import Collection
from dataclasses import dataclass

from weekcast.connectors.tables.keys import Key
from weekcast.connectors.tables.regions import is_whole
from weekcast.connectors.tables.selection import KeptRows
from weekcast.connectors.tables.table import listed
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.settings.imports import TableOptions, texts_of
from weekcast.schemas.strata import stratum_order
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import first_few

_SHOWN_ROLES = ("value", "country", "region", "target", "stratum", "issued", "delay", "source", "name")
_SHOWN_NAMES = 12


@dataclass(frozen=True)
class TablePlan:
    source: str
    holds: str
    """Such as `official figures`."""
    calendar: Calendar
    span: tuple[int, int]
    """The first week and the last."""
    columns: dict[str, list[str]]
    """The headings that have each role."""
    where: list[str]
    ignored: list[str]
    keys: list[Key]
    notes: list[str]

    def lines(self) -> list[str]:
        span = " to ".join(dict.fromkeys(map(self.calendar.label, self.span)))
        columns = [f"{role} {listed(headings, 4)}" for role, headings in self.columns.items()]
        regions = sorted({key.region for key in self.keys if key.region})
        strata = sorted({key.stratum or "" for key in self.keys}, key=stratum_order)
        unplaced = [region for region in regions if not country_of(region) and region != ALL]
        details = {
            "Columns": "; ".join(columns),
            "Rows with": ", ".join(self.where),
            "Ignored": listed(self.ignored, 8),
            "Targets": _few(sorted({key.target for key in self.keys if key.target})),
            "Regions": _few([region for region in regions if region not in unplaced]),
            "Regions with no ISO code": _few(unplaced) + _advice(unplaced),
            "Strata": _few([stratum or "the whole population" for stratum in strata]) if any(strata) else "",
        }
        return [
            f"{self.source}: {self.holds}, {self.calendar.name} weeks {span}",
            *(f"  {name}: {text}" for name, text in details.items() if text),
            *(f"  Note: {note}" for note in self.notes),
        ]


def plan_of(
    chosen: KeptRows,
    holds: str,
    calendar: Calendar,
    span: tuple[int, int],
    keys: Collection[Key],
    options: TableOptions,
) -> TablePlan:
    table = chosen.table
    columns = {"week": chosen.when.used} | {role: chosen.roles[role] for role in _SHOWN_ROLES if chosen.roles.get(role)}
    used = {*(at for listed in columns.values() for at in listed), *map(table.require, options.where)}
    return TablePlan(
        table.source,
        holds,
        calendar,
        span,
        columns={role: [table.header[at] for at in its] for role, its in columns.items()},
        where=[f"{heading}={text}" for heading, cells in options.where.items() for text in texts_of(cells)],
        ignored=[heading for at, heading in enumerate(table.header) if heading and at not in used],
        keys=list(keys),
        notes=list(table.notes),
    )


def _few(names: list[str]) -> str:
    return first_few([" ".join(name[:60].split()) for name in names], _SHOWN_NAMES)


def _advice(unplaced: list[str]) -> str:
    return " (--country may give them one)" if any(name.isdecimal() or is_whole(name) for name in unplaced) else ""
