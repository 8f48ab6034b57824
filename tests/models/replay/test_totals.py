import numpy as np
import pytest

from tests.histories import FIRST, family, history_of, in_region, regional_counts
from weekcast.models.registry import make_forecaster
from weekcast.models.replay.totals import find_sums
from weekcast.schemas.series import Series

COUNTS = regional_counts(8, 60)


def sums(rows):
    found = find_sums(np.array(rows), [Series("flu", f"Area {at}") for at in range(len(rows))])
    return {whole: sorted(parts) for whole, *parts in found}


def test_parts_are_found_from_the_figures_despite_strangers_and_small_discrepancies():
    whole = np.rint(COUNTS[:6].sum(axis=0) * 1.01)
    assert sums([*COUNTS, whole]) == {8: [0, 1, 2, 3, 4, 5]}


def test_wholes_can_be_parts_in_turn():
    north, south = COUNTS[:4].sum(axis=0), COUNTS[4:].sum(axis=0)
    assert sums([*COUNTS, north, south, north + south]) == {8: [0, 1, 2, 3], 9: [4, 5, 6, 7], 10: [8, 9]}


def test_a_mean_is_no_sum():
    assert sums([*COUNTS, COUNTS.mean(axis=0)]) == {}


@pytest.mark.parametrize("peak", [300, 3])
def test_estimates_add_up_across_regions_and_strata(peak):
    young, old = (regional_counts(3, 30, seed, peak) for seed in (0, 1))
    table = {"young": young, "old": old, None: young + old}
    histories = [
        in_region(history_of(row), f"Area {at}", stratum)
        for stratum, rows in table.items()
        for at, row in enumerate([*rows, rows.sum(axis=0)])
    ]
    found = make_forecaster(histories[0].target).currents(histories, FIRST + 31, [None] * 12)
    estimates = np.array([[one.estimate for one in own] for own in found]).reshape(3, 4, -1)
    np.testing.assert_allclose(estimates[:, :3].sum(axis=1), estimates[:, 3], rtol=0.03)
    np.testing.assert_allclose(estimates[:2].sum(axis=0), estimates[2], rtol=0.03)


def test_a_part_that_lags_is_told_by_the_whole():
    counts = regional_counts(3, 30)
    rows = [*counts, counts.sum(axis=0)]
    histories = family([rows[0][:-1], *rows[1:]], delay=0)
    (lagging, *_), *_ = make_forecaster(histories[0].target).currents(histories, FIRST + 29, [None] * 4)
    assert lagging.estimate == pytest.approx(counts[0, -1], rel=0.01)
