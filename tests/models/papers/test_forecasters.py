"""What the three methods promise alike."""

from dataclasses import replace

import numpy as np
import pytest

from tests.models.papers.simulated import FIRST, epidemic, history_of, noise
from weekcast.models.registry import make_forecaster

QUICK = {"lasso": {}, "pls-svr": {"repeats": 1}, "news-svm": {"costs": [1.0], "gammas": [0.1]}}
pytestmark = pytest.mark.parametrize("model", QUICK)


def closing(model, figures, signals, *weeks):
    history = history_of(figures, signals, model=model, **QUICK[model])
    return make_forecaster(history.target).closing(history, [FIRST + at for at in weeks])


def test_later_data_and_empty_columns_change_nothing(model):
    figures, random = epidemic(90)
    signals = noise(random, 90, 3) | {"flu": (100 * figures).round()}
    [honest] = closing(model, figures, signals, 70)
    assert not honest.notes
    later = np.arange(90) > 70
    changed = {name: np.where(later, 3 * values, values) for name, values in signals.items()}
    changed |= {"new": 99.0 * later, "unseen": np.where(later, 1, np.nan)}
    assert closing(model, np.where(np.arange(90) >= 70, 3 * figures, figures), changed, 70) == [honest]
    assert closing(model, figures, signals, 60, 65, 70)[-1] == honest


def test_every_horizon_is_given(model):
    figures, _ = epidemic(80)
    history = history_of(figures[:79], {"flu": 100 * figures[:79]}, model=model, **QUICK[model])
    history = replace(history, values=100 * figures[:, None])
    estimates = make_forecaster(history.target).current(history, FIRST + 79, None)
    assert {0, 1, 2, 3, 4} <= {estimate.horizon for estimate in estimates}


@pytest.mark.parametrize(
    ("figures", "signals", "needed"),
    [
        (np.arange(12.0), {"flu": 50 + np.arange(12)}, "weeks with both signals and an official figure, and has 1"),
        (np.full(70, 2.0), {"flu": 50 + np.arange(70)}, "needs official figures that vary"),
        (np.arange(70.0), {"flu": np.full(70, 50)}, "needs a signal that varies"),
        (np.arange(70.0), {}, "needs a signal that varies"),
    ],
    ids=["short", "constant target", "constant signal", "no signal"],
)
def test_what_is_lacking_is_named(model, figures, signals, needed):
    [estimate] = closing(model, figures, signals, len(figures) - 1)
    assert needed in " ".join(estimate.notes)
