"""Take the size of its feed out of each signal, so that a platform's growth is not mistaken for illness."""

import copy
from itertools import groupby
from typing import Any, Self

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Column, Floats
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import kind_of

FEED_VOLUME = "(volume)"
"""The name under which the size of a feed is a signal too."""


class Feeds:
    """The signals of each source and region. Nothing changes an instance."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self.columns = columns
        self._feeds: list[tuple[slice, int | None]] = []
        """Where each feed's signals are, and its denominator among them."""
        volumes, start = [], 0
        for (source, region), members in groupby(columns, key=lambda column: column[:2]):
            names = [column.name for column in members]
            denominator = names.index(ALL) if kind_of(source).counts_texts and ALL in names else None
            self._feeds.append((slice(start, start + len(names)), denominator))
            volumes.append(Column(source, region, FEED_VOLUME))
            start += len(names)
        everything = (*columns, *volumes)
        self.names = tuple(
            ":".join((source, name) if region == ALL else (source, region, name)) for source, region, name in everything
        )
        self.region_of = {name: column.region for name, column in zip(self.names, everything, strict=True)}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def over(self, columns: tuple[Column, ...]) -> "Feeds":
        """Feeds of these columns, without working out again what is the same."""
        if columns is self.columns:
            return self
        if columns != self.columns:
            return Feeds(columns)
        twin = copy.copy(self)
        twin.columns = columns
        return twin

    def shares(self, rows: Floats, usual: Floats) -> Floats:
        """For each row of signals, the values of `names`: each signal over its feed's volume, and then the volumes.

        The volume is the denominator of posts and news. For other feeds it is the median of their busier signals
        against their `usual` values, if there are enough, and otherwise there is none.
        """
        values = np.c_[np.where(rows >= 0, rows, np.nan), np.full((len(rows), len(self._feeds)), np.nan)]
        for place, (where, denominator) in enumerate(self._feeds, len(self.columns)):
            own, typical = values[:, where], usual[where]
            if denominator is not None:
                values[:, place], own[:, denominator] = (
                    np.where(own[:, denominator] > 0, own[:, denominator], np.nan),
                    np.nan,
                )
                own /= values[:, place, None]
                continue
            own[(own == 0) & (typical > tuning.IMPLAUSIBLE_ZERO)] = np.nan
            if (count := int(np.count_nonzero(typical))) >= tuning.CROWD_SIGNALS:
                busy = typical >= np.partition(typical, rank := -max(tuning.CROWD_SIGNALS, count // 2))[rank]
                ratios = np.sort(np.where(own[:, busy] > 0, own[:, busy] / typical[busy], np.nan))
                known = (ratios == ratios).sum(axis=1)
                values[:, place] = np.where(
                    known >= tuning.CROWD_SIGNALS // 2, ratios[np.arange(len(rows)), known // 2], np.nan
                )
                own /= values[:, place, None]
        return values

    def sources(self, values: Floats) -> set[str]:
        """Those that have a signal in a row of `shares`."""
        return {self.columns[where.start].source for where, _ in self._feeds if (values[where] > 0).any()}
