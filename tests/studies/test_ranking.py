import numpy as np
import pytest
import scoringrules
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.outputs import PROBABILITIES
from weekcast.studies.ranking import SCORES, forecast_scores, relative_skill, standings


def scored(quantiles, figures, levels=PROBABILITIES):
    found = forecast_scores(list(levels), np.array(quantiles, float), np.array(figures, float), 1)
    return dict(zip(SCORES, found.T, strict=True))


@given(st.integers(0, 10**6), st.sampled_from([PROBABILITIES, (0.025, 0.25, 0.5, 0.75, 0.975), (0.1, 0.9), (0.5,)]))
def test_wis_is_that_of_scoringrules(seed, levels):
    random = np.random.default_rng(seed)
    quantiles, figures = np.sort(random.poisson(20, (9, len(levels))) * 1.5), random.integers(0, 60, 9) * 1.0
    ours = scored(quantiles, figures, levels)
    for prefix, scale in {"": np.asarray, "log_": np.log1p}.items():
        theirs = scoringrules.crps_quantile(scale(figures), scale(quantiles), np.array(levels), backend="numpy")
        parts = [ours[prefix + name] for name in ("dispersion", "overprediction", "underprediction")]
        assert ours[f"{prefix}wis"] == pytest.approx(theirs)
        assert sum(parts) == pytest.approx(theirs) and np.min(parts) >= 0


def test_the_parts_follow_from_scoringrules_interval_scores():
    quantiles, figures = np.array([np.arange(23.0) ** 1.5] * 3), np.array([-1, 30, 200.0])
    alphas, ours = 2 * np.array(PROBABILITIES[:11]), scored(quantiles, figures)
    low, median, high = quantiles[:, :11], quantiles[:, 11], quantiles[:, :11:-1]

    def intervals(observed):
        return scoringrules.interval_score(observed, low, high, alphas, backend="numpy") @ (alphas / 2) / 11.5

    missed = intervals(figures) - intervals(median) + abs(figures - median) / 23
    assert ours["dispersion"] == pytest.approx(intervals(median))
    assert ours["overprediction"] == pytest.approx(missed * (figures < median))
    assert ours["underprediction"] == pytest.approx(missed * (figures > median))


def test_a_figure_on_an_intervals_end_is_inside_and_an_interval_that_is_not_given_has_no_coverage():
    ours = scored([[1, 2, 3]] * 3, [1, 3, 3.1], (0.25, 0.5, 0.75))
    assert ours["coverage_50"].tolist() == [1, 1, 0]
    assert np.isnan(ours["coverage_95"]).all()


@given(st.integers(0, 10**6))
def test_relative_skill_is_the_pairwise_tournament(seed):
    random = np.random.default_rng(seed)
    table, done = random.gamma(2, size=(4, 12)), random.random((4, 12)) < 0.6
    done[:, 0] = True
    ratios = [
        [table[a, done[a] & done[b]].mean() / table[b, done[a] & done[b]].mean() for b in range(4)] for a in range(4)
    ]
    assert relative_skill(*np.nonzero(done), table[done]) == pytest.approx(np.prod(ratios, axis=1) ** 0.25)


def test_skipping_hard_tasks_gains_nothing_and_sharing_none_comes_last():
    models, tasks, wis = np.array([[0, 0, 1, 2], [0, 1, 0, 2], [1, 99, 2, 0.1]])
    ranked = standings(models.astype(int), tasks.astype(int), np.tile(wis[:, None], len(SCORES)), baseline=1)
    assert [one.model for one in ranked] == [0, 1, 2]
    assert [one.relative_wis for one in ranked] == pytest.approx([0.5, 1, np.nan], nan_ok=True)
