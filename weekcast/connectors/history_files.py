"""A history from two tables, as the stream would hold it had they come as events."""

from pathlib import Path

import numpy as np

from weekcast.connectors.files import display_name
from weekcast.connectors.tables import Figure, read_names, read_signals
from weekcast.engine.board.history import Input, build_history, kept_columns
from weekcast.engine.board.signal_matrix import Panel
from weekcast.models.contract import Figures, History
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Target
from weekcast.schemas.sources import SIGNAL
from weekcast.schemas.weeks import Calendar


def read_history(calendar: Calendar, target: Target, official: list[Figure], signals: Path | None) -> History:
    """The figures with the signals in a file, which count as one source. The target's `only` picks among them."""
    figures = Figures.of([(week, target.issue_time(calendar, week, issued), value) for week, issued, value in official])
    if signals is None:
        return build_history(calendar, target, figures, [], last_week=-1)
    region = target.region or ALL
    table = read_signals(signals, calendar, None if region == ALL else region)
    panel = Panel.of_matrix(table.names, table.first_week, table.values)
    kept = kept_columns(panel, read_names(target.only) if target.only else None)
    if target.only and all(panel.names[at] == ALL for at in kept):
        raise WeekcastError(f"{display_name(target.only)} names no signal of {display_name(signals)}")
    if not np.isin(panel.cells.columns, kept).any():
        raise WeekcastError(f"{display_name(signals)}: the signals have no values")
    inputs = [Input(SIGNAL + (table.source or "file"), ALL, panel, kept)]
    history = build_history(calendar, target, figures, inputs, table.first_week + len(table.values) - 1)
    if np.isnan(history.values).all():
        last, first = (calendar.label(int(week)) for week in (panel.cells.weeks[-1], figures.week.min()))
        raise WeekcastError(
            f"the signals, up to {last}, and the official figures, from {first}, have no week in common"
        )
    return history
