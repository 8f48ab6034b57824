"""The watched series of one source. Most are zero in most weeks, so a week holds only what it had."""

from collections.abc import Mapping
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weekcast.models.contract import Floats
from weekcast.schemas.regions import ALL

Columns = NDArray[np.intp]


class WatchedKey(NamedTuple):
    region: str
    signal: str
    definition: int = 0
    """Figures under a new case definition are a new series."""


class _Row(NamedTuple):
    columns: Columns
    values: Floats
    volumes: Mapping[str, float]


class WatchTable:
    """With `tallied`, a series that is absent from a week is zero if its region has a volume, and not missing.

    With `one_volume`, every region has the volume of `all`.
    """

    def __init__(self, tallied: bool, one_volume: bool = False) -> None:
        self.tallied, self._one_volume = tallied, one_volume
        self.keys: list[WatchedKey] = []
        self.rows: dict[int, _Row] = {}
        self._columns: dict[WatchedKey, int] = {}
        self._lifts: tuple[tuple[Floats, int], ...] = ()

    def column(self, key: WatchedKey) -> int:
        if key not in self._columns:
            self._columns[key] = len(self.keys)
            self.keys.append(key)
        return self._columns[key]

    def find(self, key: WatchedKey) -> int | None:
        return self._columns.get(key)

    def put(self, week: int, values: Mapping[int, float], volumes: Mapping[str, float]) -> None:
        """Set a week's values, by column, and its denominators, by region."""
        self.rows[week] = _Row(np.fromiter(values, np.intp), np.fromiter(values.values(), float), volumes)

    def lifted(self, amounts: Floats, before: int) -> "WatchTable":
        """A view in which each column has an amount added, in the weeks before one."""
        view = copy(self)
        view._lifts = (*self._lifts, (amounts, before))
        return view

    def dense(self, weeks: range, columns: Columns) -> tuple[Floats, Floats]:
        """The values and the volumes of some columns. NaN is missing."""
        own = [ALL if self._one_volume else self.keys[column].region for column in columns]
        regions, of_column = np.unique(own, return_inverse=True)
        names, places = regions.tolist(), np.full(len(self.keys), len(columns))
        places[columns] = np.arange(len(columns))
        values = np.full((len(weeks), len(columns) + 1), 0.0 if self.tallied else np.nan)  # The last takes the rest.
        volumes = np.full((len(weeks), len(names)), np.nan)
        for i, week in enumerate(weeks):
            if row := self.rows.get(week):
                values[i, places[row.columns]] = row.values
                if row.volumes:
                    volumes[i] = [row.volumes.get(region, np.nan) for region in names]
        values, volumes = values[:, :-1], volumes[:, of_column]
        for amounts, before in self._lifts:
            values[: max(before - weeks.start, 0)] += amounts[columns]
        return np.where(np.isnan(volumes), np.nan, values) if self.tallied else values, volumes
