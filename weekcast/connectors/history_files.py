"""A history from two tables, as the stream would hold it had they come as events."""

from pathlib import Path

import numpy as np

from weekcast.connectors.files import display_name
from weekcast.connectors.tables import Figure, read_names, read_signals
from weekcast.models.contract import Column, Figures, History, plain_name
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Target
from weekcast.schemas.weeks import Calendar


def read_history(calendar: Calendar, target: Target, official: list[Figure], signals: Path | None) -> History:
    """The figures with the signals in a file, which count as one source. The target's `only` picks among them."""
    figures = Figures.of(
        [
            (week, calendar.end(week + (target.delay or 0)) if issued is None else calendar.dated_issue(issued), value)
            for week, issued, value in official
        ]
    )
    if signals is None:
        return History(calendar, target, figures, (), 0, np.empty((0, 0)))
    region = target.region or ALL
    table = read_signals(signals, calendar, None if region == ALL else region)
    kept = sorted(range(len(table.names)), key=table.names.__getitem__)
    if target.only:
        wanted = set(map(plain_name, read_names(target.only)))
        kept = [at for at in kept if plain_name(table.names[at]) in wanted]
        if not kept:
            raise WeekcastError(f"{display_name(target.only)} names no signal of {display_name(signals)}")
    if np.isnan(values := np.ascontiguousarray(table.values[:, kept])).all():
        raise WeekcastError(f"{display_name(signals)}: the signals have no values")
    columns = tuple(Column(f"signal/{table.source or 'file'}", ALL, table.names[at]) for at in kept)
    return History(calendar, target, figures, columns, table.first_week, values)
