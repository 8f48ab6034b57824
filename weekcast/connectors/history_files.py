"""A history from two tables, as the stream would hold it had they come as events."""

from pathlib import Path

import numpy as np

from weekcast.connectors.files import display_name
from weekcast.connectors.tables import Figure, SignalTable, read_names, read_signals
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
    region = None if target.region == ALL else target.region
    table = read_signals(signals, calendar, region) if signals else None
    return history_of(calendar, target, official, table, display_name(signals) if signals else "")


def figures_of(calendar: Calendar, target: Target, official: list[Figure]) -> Figures:
    return Figures.of([(week, target.issue_time(calendar, week, issued), value) for week, issued, value in official])


def history_of(
    calendar: Calendar, target: Target, official: list[Figure], signals: SignalTable | None, source: str
) -> History:
    """The same from a table of signals that has been read. `source` names its file in messages."""
    figures = figures_of(calendar, target, official)
    if signals is None:
        return build_history(calendar, target, figures, [], last_week=-1)
    panel = Panel.of_matrix(signals.names, signals.first_week, signals.values)
    kept = kept_columns(panel, read_names(target.only) if target.only else None)
    if target.only and all(panel.names[at] == ALL for at in kept):
        raise WeekcastError(f"{display_name(target.only)} names no signal of {source}")
    if not np.isin(panel.cells.columns, kept).any():
        raise WeekcastError(f"{source}: the signals have no values")
    inputs = [Input(SIGNAL + (signals.source or "file"), ALL, panel, kept)]
    history = build_history(calendar, target, figures, inputs, signals.first_week + len(signals.values) - 1)
    if np.isnan(history.values).all():
        last, first = (calendar.label(int(week)) for week in (panel.cells.weeks[-1], figures.week.min()))
        raise WeekcastError(
            f"the signals, up to {last}, and the official figures, from {first}, have no week in common"
        )
    return history
