"""Gather what a model of one target and region may see."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from xxhash import xxh3_64

from weekcast.engine.board.collapses import Collapses
from weekcast.engine.board.counts import Counts
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.history import Input, build_history, kept_columns
from weekcast.engine.board.signal_matrix import Panels
from weekcast.engine.geography import Geography
from weekcast.engine.messages import UNPLACED
from weekcast.engine.patterns import matches_source
from weekcast.models.contract import History, Running
from weekcast.models.families import related_targets
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import ALL, normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.sources import kind_of
from weekcast.schemas.times import WEEK_SECONDS

NameLists = Mapping[Path, Collection[str]]
"""The content of each file that a target's `only` names."""
SoFar = tuple[Running, float]
"""An open week's signals, and when its newest event starts."""

_RELEASE = version("weekcast")
_LEAST_ELAPSED = 0.05
"""A signal seen for less than this share of the running week is too noisy to scale up to a whole one."""


class ModelInputs:
    """Chooses the signals of each series from a board's counts."""

    def __init__(
        self,
        settings: Settings,
        name_lists: NameLists,
        geography: Geography,
        counts: Counts,
        collapses: Collapses,
        figures: FigureBook,
    ) -> None:
        self._settings, self._geography, self._counts, self._figures = settings, geography, counts, figures
        self._name_lists = name_lists
        self.panels = Panels(counts)
        self._collapses = collapses

    def feeds(self, source: str, target: Target) -> bool:
        """Whether the target's model is given this source."""
        if target.sources is not None:
            return matches_source(target.sources, source)
        return self._geography.speaks_for(source, target.region or ALL)

    def history(self, target: Target, last_week: int) -> History:
        """Signals up to `last_week`, and every figure as it was issued."""
        (history,), problems = self.histories([target], last_week)
        if problems:
            raise WeekcastError(*problems.values())
        return history

    def histories(self, targets: Sequence[Target], last_week: int) -> tuple[list[History], dict[Series, str]]:
        """The same for several series. One whose signals cannot be had gets none, and the reason is returned too."""
        calendar, everything = self._settings.calendar, set(self._figures.series())
        names, built, found, problems = {series.target for series in everything}, dict[object, History](), [], {}
        for target in targets:
            figures, inputs = self._figures.as_issued(target.series), list(self._inputs(target, last_week))
            # Regions that have only their country's signals share one table of them.
            alike = (figures.week.min(initial=last_week), *((*one[:2], *one.kept) for one in inputs))
            try:
                history = built.get(alike) or built.setdefault(
                    alike, build_history(calendar, target, figures, inputs, last_week)
                )
            except WeekcastError as error:
                history, problems[target.series] = build_history(calendar, target, figures, [], last_week), str(error)
            others = (target.series._replace(target=name) for name in related_targets(target, names))
            related = {other.target: self._figures.as_issued(other) for other in others if other in everything}
            found.append(replace(history, target=target, figures=figures, related=related))
        return found, problems

    def corrected(self, history: History) -> History:
        """With the figures as corrected, or the very same history if none was."""
        series = history.target.series
        figures = self._figures.as_corrected(series)
        related = {name: self._figures.as_corrected(series._replace(target=name)) for name in history.related}
        same = figures is history.figures and all(related[name] is history.related[name] for name in related)
        return history if same else replace(history, figures=figures, related=related)

    def running(self, target: Target, week: int) -> SoFar | None:
        """The open week so far. None if nothing has come for it."""
        values, elapsed, newest = [], [], []
        for source, _, panel, kept, _ in self._inputs(target, week):
            counts, share = np.full(len(kept), np.nan), np.zeros(len(kept))
            if week in self._counts.activity[source]:
                newest.append(self._counts.activity[source][week][1])
                counts, share = panel.row(week, kept)
                if kind_of(source).counts_texts or any(tally.hits for tally in self._counts.tallies(source, week)):
                    so_far = (newest[-1] - self._settings.calendar.start(week)) / WEEK_SECONDS
                    share = np.where(share < 1, share, so_far)
            values.append(counts / np.where(share < _LEAST_ELAPSED, np.nan, share))
            elapsed.append(share)
        return (Running(np.concatenate(values), np.concatenate(elapsed)), max(newest)) if newest else None

    def _inputs(self, target: Target, last_week: int) -> Iterator[Input]:
        """Each source and region that feeds the target, in the order of `Column`."""
        regions = self._geography.signal_regions(target.region or ALL)
        if target.signal_regions is not None:
            regions = list(map(normal_region, target.signal_regions))
        only = self._name_lists[target.only] if target.only else None
        for source in sorted(source for source in self._counts.activity if self.feeds(source, target)):
            for region in [ALL] if kind_of(source).counts_pages else sorted(set(regions), key=lambda name: name or ALL):
                panel = self.panels.get(source, region)
                if kept := kept_columns(panel, only, target.stratum):
                    missing = self._collapses.missing(source, last_week)
                    yield Input(source, ALL if region == UNPLACED else region, panel, kept, missing)


def inputs_digest(
    labels: object, histories: Sequence[History], corrected: Sequence[History], so_far: Sequence[SoFar | None]
) -> int:
    """Of all that a family's nowcasts are made from."""
    digest, shared = xxh3_64(msgspec.msgpack.encode((_RELEASE, labels))), set()
    for history, other, running in zip(histories, corrected, so_far, strict=True):
        figures = (history.figures, other.figures, *history.related.values(), *other.related.values())
        arrays = [array for one in (*figures, *(running or ())[:1]) for array in vars(one).values()]
        if id(history.values) not in shared:
            shared.add(id(history.values))
            arrays.append(history.values)
            digest.update(msgspec.msgpack.encode((history.first_week, history.columns)))
        digest.update(repr(([*history.related], [len(array) for array in arrays], running and running[1])).encode())
        for array in arrays:
            digest.update(array.ravel().data)
    return digest.intdigest()
