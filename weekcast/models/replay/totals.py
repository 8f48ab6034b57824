"""Find the series whose figures are the sum of others', and make their estimates add up too."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from weekcast.models import tuning
from weekcast.models.contract import Floats
from weekcast.models.maths.gaps import or_zero
from weekcast.schemas.series import Series

Sum = list[int]
"""The row of a whole, and then the rows of its parts."""


def find_sums(figures: Floats, series: Sequence[Series]) -> list[Sum]:
    """Among the regions of each stratum, and among the strata of each region. `figures` are by series and week."""
    groups: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for row in np.flatnonzero((figures > 0).any(axis=1)).tolist():
        groups[True, series[row].stratum].append(row)
        groups[False, series[row].region].append(row)
    return [found for rows in groups.values() if len(rows) > 2 for found in _sums_among(figures, rows, series)]


def adds_up(figures: Floats, whole: int, parts: Sequence[int]) -> bool:
    """Whether the parts' figures come to the whole's, but for small discrepancies, in weeks where most are known."""
    own, theirs = figures[whole], figures[parts]
    known = (own == own) & ((theirs == theirs).mean(axis=0) > tuning.SUM_LEAST_KNOWN)
    missed = np.abs(own - or_zero(theirs).sum(axis=0))[known].sum()
    enough = len(parts) > 1 and (own[known] > 0).sum() >= tuning.SUM_LEAST_WEEKS
    return bool(enough and missed <= tuning.SUM_TOLERANCE * own[known].sum())


def reconciled(sums: Sequence[Sum], medians: Floats, variances: Floats) -> Floats:
    """The nearest medians that add up, by series and week. Each moves in proportion to its variance."""
    signs = np.zeros((len(sums), len(medians)))
    for at, (whole, *parts) in enumerate(sums):
        signs[at, whole], signs[at, parts] = 1, -1
    medians = medians.copy()
    for week in np.flatnonzero(variances.any(axis=0)):
        moves = signs * variances[:, week]
        products = moves @ signs.T
        # Regions and strata can imply the same sum twice, and a sum of settled figures cannot move at all.
        products[np.diag_indices(len(sums))] += 1e-6 * products.diagonal() + (products.diagonal() == 0)
        medians[:, week] -= np.linalg.solve(products, signs @ medians[:, week]) @ moves
    return np.maximum(medians, 0)


def _sums_among(figures: Floats, rows: list[int], series: Sequence[Series]) -> Iterator[Sum]:
    """Small wholes first, so that a nation is found to be the sum of its states, and those of their districts."""
    sizes = np.nanmean(figures[rows], axis=1)
    ordered, free = [rows[at] for at in np.argsort(sizes, kind="stable")], list[int]()
    for place, whole in enumerate(ordered):
        prefix = f"{series[whole].region}-"  # Codes such as DE-BY are only a first guess, which saves the search.
        named = [row for row in free if series[row].region.startswith(prefix)]
        parts = named if named and adds_up(figures, whole, named) else None
        if parts is None and len(ordered) - place <= tuning.SUM_SEARCHED_WHOLES:
            parts = _search(figures, whole, free)
            parts = parts or (_search(figures, whole, ordered[:place]) if len(free) < place else None)
        if parts:
            yield [whole, *parts]
        free = [*(row for row in free if row not in (parts or ())), whole]


def _search(figures: Floats, whole: int, rows: list[int]) -> list[int] | None:
    """All the series that never exceed the whole or, if those are too many, the ones that a regression picks."""
    own = figures[whole]
    excess = or_zero(np.maximum(figures[rows] - own, 0)).sum(axis=1)
    allowed = tuning.SUM_TOLERANCE / 10 * np.nansum(own)
    rows = [row for row, over in zip(rows, excess, strict=True) if over <= allowed]
    if len(rows) < 2:
        return None
    if adds_up(figures, whole, rows):
        return rows
    known = own == own
    theirs = or_zero(figures[rows][:, known])
    if len(rows) < 3 or theirs.sum() < own[known].sum() or known.sum() < max(len(rows) / 2, 8):
        return None
    from scipy.optimize import nnls  # It takes long to import, and most targets never need it.

    weights = 1 / np.sqrt(own[known] + own[known].mean())
    try:
        shares = nnls((theirs * weights).T, own[known] * weights)[0]
    except RuntimeError:
        return None
    picked = [row for row, share in zip(rows, shares, strict=True) if share > 0.5]
    return picked if picked and adds_up(figures, whole, picked) else None
