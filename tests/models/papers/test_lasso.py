import numpy as np
import pytest

from tests.models.papers.simulated import epidemic, history_of, noise, past_at
from weekcast.models.papers import lasso


def fitted(history, at):
    past = past_at(history, at)
    return lasso.fit(lasso.LassoParameters(), past, dict(past.figures))


def test_it_finds_the_page_that_matters(monkeypatch):
    monkeypatch.setattr(lasso, "MOST_SIGNALS", 10)
    figures, random = epidemic(130)
    history = history_of(figures, noise(random, 130, 30) | {"views of flu": 100 * figures})
    model = fitted(history, 100)
    points = [model.estimate(past_at(history, at)) for at in range(100, 130)]
    assert [point.value for point in points] == pytest.approx(figures[100:], abs=0.1)
    assert points[0].drivers[0].signal == "views of flu"
    assert model.details().splitlines()[2].endswith("views of flu")


def test_a_missing_view_is_not_zero():
    figures, random = epidemic(80)
    views = np.where(np.arange(80) < 78, 100 * figures, np.nan)
    history = history_of(figures, {"flu": views, "other": np.r_[random.poisson(50, 79), np.nan]})
    model = fitted(history, 77)
    assert model.estimate(past_at(history, 78)).value == pytest.approx(figures[:77].mean(), abs=0.1)
    assert model.estimate(past_at(history, 79)) is None


def test_a_spike_is_damped_but_still_a_record():
    figures, _ = epidemic(80)
    history = history_of(figures, {"flu": np.r_[100 * figures[:79], 50_000]})
    assert figures.max() < fitted(history, 78).estimate(past_at(history, 79)).value < 4 * figures.max()
