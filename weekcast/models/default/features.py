"""Turn raw weekly signals and official figures into the features that `Nowcaster` takes."""

import copy
from itertools import groupby
from typing import Any, Self

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Column, Floats, Past
from weekcast.models.default.pool import HEIGHT_SUFFIX
from weekcast.models.maths.year import middle_day
from weekcast.models.nowcaster import VOLUME
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import kind_of

FEED_VOLUME = f"({VOLUME})"
"""The name under which the move that a feed's signals share is a signal too."""
_BASELINE_WEIGHTS = tuning.BASELINE_MEMORY ** np.arange(tuning.BASELINE_WEEKS)
_LARGEST_MOVES = np.array([[tuning.LARGEST_SIGNAL_CHANGE], [tuning.LARGEST_SIGNAL_HEIGHT]])
"""For a change, then for a height."""


def figure_features(past: Past, week: int, anchor: int) -> dict[str, float]:
    """What the official figures up to the week `anchor` say about `week`."""
    total = weight = 0.0
    for age, share in enumerate(_BASELINE_WEIGHTS.tolist()):
        if (figure := past.figures.get(anchor - age)) is not None:
            total, weight = total + share * figure ** (1 / tuning.BASELINE_ROOT), weight + share
    lags = {name: past.figures.get(anchor - age, np.nan) for age, name in enumerate(("latest", "previous", "earlier"))}
    return {
        "day": middle_day(past.calendar, week),
        "gap": week - anchor,
        "baseline": (total / weight) ** tuning.BASELINE_ROOT,
        **lags,
    }


class SignalFeatures:
    """Two features for each signal, both in logs, less the move that its whole feed shares. It is immutable.

    The change is since the anchor: the newest week with an official figure. The height is above the signal's baseline.
    """

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self.columns = columns
        self._feeds: list[tuple[Column, slice, int | None]] = []
        """For each source and region: the column of its volume, where its signals are, and its denominator."""
        start = 0
        for (source, region), members in groupby(columns, key=lambda column: column[:2]):
            names = [column.name for column in members]
            denominator = names.index(ALL) if kind_of(source).counts_texts and ALL in names else None
            self._feeds.append((Column(source, region, FEED_VOLUME), slice(start, start + len(names)), denominator))
            start += len(names)
        everything = [*columns, *(volume for volume, _, _ in self._feeds)]
        names = [
            ":".join((source, name) if region == ALL else (source, region, name)) for source, region, name in everything
        ]
        self.column_of = dict(zip(names, everything, strict=True))
        self.place_of = {name: place for place, name in enumerate(names[: len(columns)])}
        self._keys = np.array([names, [name + HEIGHT_SUFFIX for name in names]], dtype=object)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def over(self, columns: tuple[Column, ...]) -> "SignalFeatures":
        """Features for these columns, without working out again what is the same."""
        if columns != self.columns:
            return SignalFeatures(columns)
        twin = copy.copy(self)
        twin.columns = columns
        return twin

    def __call__(self, past: Past, week: int, anchor: int) -> tuple[dict[str, float], set[str]]:
        """The features of `week`, with changes measured from `anchor`, and the sources that gave any."""
        if not self.columns:
            return {}, set()
        rows = past.rows([week, *range(anchor, anchor - tuning.BASELINE_WEEKS, -1)])
        moves = np.full(self._keys.shape, np.nan)
        sources = set()
        for number, (volume, where, denominator) in enumerate(self._feeds, len(self.columns)):
            own = _moves(rows[0, where], rows[1:, where])
            if np.isnan(own[0]).all():
                continue
            sources.add(volume.source)
            if denominator is None:
                moves[:, number] = [_shared(view) for view in own]
            else:
                moves[:, number], own[:, denominator] = own[:, denominator], np.nan
            moves[:, where] = own - np.nan_to_num(moves[:, number, None])
        moves[:, np.abs(moves[0]) > _largest_change(week - anchor)] = np.nan
        seen, moves = ~np.isnan(moves), np.clip(moves, -_LARGEST_MOVES, _LARGEST_MOVES)
        features = dict(zip(self._keys[seen].tolist(), moves[seen].tolist(), strict=True))
        volumes = moves[0, len(self.columns) :][seen[0, len(self.columns) :]]
        if len(volumes):
            features[VOLUME] = float(volumes.mean())
        return features, sources

    def heights(self, past: Past, names: list[str], weeks: Floats, gaps: Floats) -> Floats:
        """Logs of signals against their feed's volume. The axes are: the week itself or its anchor, week, signal."""
        places, both = np.array([self.place_of[name] for name in names]), np.concatenate([weeks, weeks - gaps])
        values = past.rows(both, places)
        values[(values < 0) | ((values == 0) & (_means(values) > tuning.IMPLAUSIBLE_ZERO))] = np.nan
        for _, where, denominator in self._feeds:
            if (own := (where.start <= places) & (places < where.stop)).any():
                values[:, own] /= _volumes(past, both, where, denominator)[:, None]
        # A signal's usual value is the square of its mean root, which a spike moves little.
        heights = np.log(values / _means(np.sqrt(values)) ** 2 + tuning.HEIGHT_SHIFT).reshape(2, len(weeks), -1)
        heights[:, np.abs(heights[0] - heights[1]) > _largest_change(gaps)[:, None]] = np.nan
        return heights


def _volumes(past: Past, weeks: Floats, where: slice, denominator: int | None) -> Floats:
    """A feed's size in each week: its denominator, or else the median of a sample of its signals against this week."""
    if denominator is not None:
        totals = past.rows(weeks, [where.start + denominator])[:, 0]
        return np.where(totals > 0, totals, np.nan)
    now = past.rows([past.week])[0, where]
    busiest = np.argsort(-now, kind="stable")[: np.count_nonzero(now > 0)]
    if len(busiest) < tuning.CROWD_SIGNALS:
        return np.ones(len(weeks))
    # From the busier half, where there are enough: small counts are too coarse.
    sample = busiest[:: max(len(busiest) // (2 * tuning.VOLUME_SAMPLE), 1)][: tuning.VOLUME_SAMPLE]
    ratios = past.rows(weeks, where.start + sample) / now[sample]
    ratios = np.sort(np.where(ratios > 0, ratios, np.nan))
    known = (~np.isnan(ratios)).sum(axis=1)
    return np.where(known >= tuning.CROWD_SIGNALS // 2, ratios[np.arange(len(weeks)), known // 2], np.nan)


def _largest_change(gap: float | Floats) -> Any:
    return tuning.NEWS_SPIKE * np.sqrt(np.maximum(gap / 2, 1))


def _means(values: Floats) -> Floats:
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1) + 1e-100


def _moves(now: Floats, earlier: Floats) -> Floats:
    """One feed's changes and heights in logarithms, from its row now and its rows from the anchor backwards."""
    before, moves = earlier[0], np.full((2, len(now)), np.nan)
    larger, smaller = np.maximum(now, before), np.minimum(now, before)
    totals = sorted(np.nansum(row) for row in (now, before))
    if totals[0] == 0 and totals[1] > tuning.IMPLAUSIBLE_ZERO:
        return moves
    moved = (larger > 0) & ((smaller > 0) | ((smaller == 0) & (larger <= tuning.IMPLAUSIBLE_ZERO)))
    shift = _shift(larger[moved])
    moves[0, moved] = np.log((now[moved] + shift) / (before[moved] + shift))
    present = now > 0
    usual, shift = earlier[:, present], _shift(now[present])
    weights = (usual > 0) * _BASELINE_WEIGHTS[:, None]
    heights = np.log((now[present] + shift) / (np.fmax(usual, 0.0) + shift))
    moves[1, present] = (heights * weights).sum(axis=0) / (weights.sum(axis=0) + tuning.HEIGHT_DOUBT)
    return moves


def _shift(values: Floats) -> Floats:
    """What to add before taking logarithms: one for counts, and in proportion for shares."""
    return np.minimum(values / tuning.SIGNAL_SHIFT_DIVISOR, 1.0) + 1e-30


def _shared(moves: Floats) -> float:
    known = np.sort(moves[~np.isnan(moves)])
    return (
        float(known[len(known) // 2] + known[(len(known) - 1) // 2]) / 2
        if len(known) >= tuning.CROWD_SIGNALS
        else np.nan
    )
