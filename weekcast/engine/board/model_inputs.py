"""Gather what a model of one target and region may see."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np

from weekcast.engine.board.collapses import Volumes, source_collapses
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.signal_matrix import Panel, Panels
from weekcast.engine.geography import Geography
from weekcast.engine.messages import NEWS, PAGEVIEW, POST, SIGNAL, UNPLACED
from weekcast.engine.patterns import matches_source
from weekcast.models.contract import Column, History, Running, plain_name
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL, normal_region
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.times import WEEK_SECONDS

NameLists = Mapping[Path, Collection[str]]
"""The content of each file that a target's `only` names."""
SoFar = tuple[Running, float]
"""An open week's signals, and when its newest event starts."""

_LEAD_WEEKS = 104
"""No model looks further back than this from the first figure."""
_LEAST_ELAPSED = 0.05


class ModelInputs:
    def __init__(
        self, settings: Settings, name_lists: NameLists, geography: Geography, counts: Counts, figures: FigureBook
    ) -> None:
        self._settings, self._geography, self._counts, self._figures = settings, geography, counts, figures
        self._name_lists = {path: {plain_name(name) for name in names} for path, names in name_lists.items()}
        self.panels = Panels(counts)
        self._volumes = Volumes(counts)

    def feeds(self, source: str, target: Target) -> bool:
        """Whether the target's model is given this source."""
        if target.sources is not None:
            return matches_source(target.sources, source)
        return self._geography.speaks_for(source, target.region or ALL)

    def history(self, target: Target, last_week: int) -> History:
        """Signals up to `last_week`, and every figure as it was issued."""
        inputs, figures = list(self._inputs(target)), self._figures.as_issued((target.name, target.region or ALL))
        earliest = int(figures.week.min(initial=last_week)) - _LEAD_WEEKS
        active = (week for source, *_ in inputs for week in self._counts.activity[source] if week >= earliest)
        weeks = range(min([last_week + 1, *active]), last_week + 1)
        self._check_size(weeks, sum(len(kept) for *_, kept in inputs))
        columns = [Column(source, region, panel.names[i]) for source, region, panel, kept in inputs for i in kept]
        values, at = np.full((len(weeks), len(columns)), np.nan), 0
        for source, _, panel, kept in inputs:
            panel.fill(block := values[:, at : at + len(kept)], weeks, kept)
            if not source.startswith(SIGNAL):  # A ready-made signal may truly fall to nothing.
                down = source_collapses(source, self._volumes.of(source))
                block[[week - weeks.start for week in down if week in weeks]] = np.nan
            at += len(kept)
        return History(self._settings.calendar, target, figures, tuple(columns), weeks.start, values)

    def running(self, target: Target, week: int) -> SoFar | None:
        """The open week so far. None if nothing has come for it."""
        values, elapsed, newest = [], [], []
        for source, _, panel, kept in self._inputs(target):
            counts, share = np.full(len(kept), np.nan), np.zeros(len(kept))
            if week in self._counts.activity[source]:
                newest.append(self._counts.activity[source][week][1])
                counts, share = panel.row(week, kept)
                if source in (POST, NEWS) or any(tally.hits for tally in self._counts.tallies(source, week)):
                    so_far = (newest[-1] - self._settings.calendar.start(week)) / WEEK_SECONDS
                    share = np.where(share < 1, share, so_far)
            values.append(counts / np.where(share < _LEAST_ELAPSED, np.nan, share))
            elapsed.append(share)
        return (Running(np.concatenate(values), np.concatenate(elapsed)), max(newest)) if newest else None

    def _check_size(self, weeks: range, signals: int) -> None:
        if len(weeks) * signals > limits.CELLS:
            raise WeekcastError(
                f"{signals:,} signals in each week since {self._settings.calendar.label(weeks.start)} is over the "
                f"limit of {limits.CELLS:,} values for one model: choose some with the target's `only` or `sources`"
            )

    def _inputs(self, target: Target) -> Iterator[tuple[str, str, Panel, list[int]]]:
        """Each source and region that feeds the target, in the order of `Column`, with the panel's columns to use."""
        regions = self._geography.signal_regions(target.region or ALL)
        if target.signal_regions is not None:
            regions = list(map(normal_region, target.signal_regions))
        only = self._name_lists[target.only] if target.only else None
        for source in sorted(source for source in self._counts.activity if self.feeds(source, target)):
            for region in [ALL] if source.startswith(PAGEVIEW) else sorted(set(regions), key=lambda name: name or ALL):
                panel = self.panels.get(source, region)
                kept = [
                    i for i, name in enumerate(panel.names) if only is None or name == ALL or plain_name(name) in only
                ]
                if kept:
                    yield source, ALL if region == UNPLACED else region, panel, kept
