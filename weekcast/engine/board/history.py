"""Build the history that a model is given. The stream and the backtest both do it here."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from weekcast.engine.board.signal_matrix import Panel
from weekcast.models.contract import Column, Figures, History, plain_name
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL
from weekcast.schemas.settings import Target
from weekcast.schemas.strata import shown_signal, split_stratum
from weekcast.schemas.weeks import Calendar

_LEAD_WEEKS = 104
"""No model looks further back than this from the first figure."""


class Input(NamedTuple):
    """The signals of one source in one region."""

    source: str
    region: str
    panel: Panel
    kept: list[int]
    """The panel's columns to use."""
    missing: Collection[int] = ()
    """Weeks whose values are not to be believed."""


def kept_columns(panel: Panel, only: Collection[str] | None, stratum: str | None = None) -> list[int]:
    """The columns that a target's `only` list names, and the denominator. A stratum gets no other stratum's signals."""
    if only is None and not stratum:
        return list(range(len(panel.names)))
    wanted = None if only is None else set(map(plain_name, only))
    return [
        at
        for at, (name, own) in enumerate(map(split_stratum, panel.names))
        if (wanted is None or name == ALL or plain_name(name) in wanted) and (not stratum or own in ("", stratum))
    ]


def build_history(
    calendar: Calendar, target: Target, figures: Figures, inputs: Sequence[Input], last_week: int
) -> History:
    """The figures, with the signals up to `last_week`. The inputs are in order of source and region."""
    earliest = int(figures.week.min(initial=last_week)) - _LEAD_WEEKS
    observed = (weeks for one in inputs for weeks in (one.panel.cells.weeks, one.panel.zero_weeks))
    starts = [int(weeks[at]) for weeks in observed if (at := np.searchsorted(weeks, earliest)) < len(weeks)]
    weeks = range(min([last_week + 1, *starts]), last_week + 1)
    columns = tuple(
        Column(one.source, one.region, shown_signal(one.panel.names[at])) for one in inputs for at in one.kept
    )
    if len(weeks) * len(columns) > limits.CELLS:
        raise WeekcastError(
            f"{len(columns):,} signals in each week since {calendar.label(weeks.start)} is over the "
            f"limit of {limits.CELLS:,} values for one model: choose some with the target's `only` or `sources`"
        )
    values, start = np.full((len(weeks), len(columns)), np.nan), 0
    for one in inputs:
        one.panel.fill(block := values[:, start : start + len(one.kept)], weeks, one.kept)
        block[[week - weeks.start for week in one.missing if week in weeks]] = np.nan
        start += len(one.kept)
    return History(calendar, target, figures, columns, weeks.start, values)
