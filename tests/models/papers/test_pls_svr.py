import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from tests.models.papers.simulated import epidemic, history_of, noise, past_at
from weekcast.models.papers import pls_svr, selection
from weekcast.schemas.errors import WeekcastError


def fitted(history, at):
    past = past_at(history, at)
    return pls_svr.fit(pls_svr.PlsSvrParameters(repeats=1), past, dict(past.figures))


def test_shares_are_selected_for_this_week_and_the_next():
    figures, random = epidemic(125)
    posts = random.integers(1_000, 9_000, 125)
    shares = {"fever": figures / 100, "gelato": (6 - figures) / 100, "sniffle": np.roll(figures, -1) / 100}
    counts = {name: (share * posts).round() for name, share in shares.items()}
    rare = figures > np.sort(figures)[-20]
    history = history_of(figures, counts | noise(random, 125, 10) | {"all": posts, "rare": rare})
    model = fitted(history, 104)
    assert {"fever", "gelato"} <= set(model.current.names)
    assert not {"rare", "all"} & set(model.current.names)
    assert model.ahead.names[model.ahead.weights.argmax()] == "sniffle"
    points = [model.estimate(past_at(history, at)) for at in range(104, 124)]
    assert [point.value for point in points] == pytest.approx(figures[104:124], abs=0.3)
    assert [point.next_week for point in points] == pytest.approx(figures[105:], abs=0.3)
    assert "14 signals, 13 frequent\nfold 1:" in model.details()
    assert "fold 3" not in model.details()


def test_rare_concepts_alone_are_not_enough():
    figures, _ = epidemic(60)
    with pytest.raises(WeekcastError, match="in 30 posts"):
        fitted(history_of(figures, {"rare": figures > 4.9}), 59)


def test_vip_of_one_component_is_the_scaled_correlation():
    random = np.random.default_rng(0)
    features, target = random.normal(size=(50, 6)), random.normal(size=50)
    pls, strength = PLSRegression(3).fit(features, target), np.abs(selection.correlations(features, target))
    assert selection.importance(pls, 1) == pytest.approx(strength / np.sqrt(np.mean(strength**2)))
    assert np.mean(selection.importance(pls, 3) ** 2) == pytest.approx(1)


def test_many_features_are_capped_by_importance(monkeypatch):
    monkeypatch.setattr(selection, "VIP_THRESHOLDS", np.array([0.02]))
    monkeypatch.setattr(selection, "VIP_CAP", 0.9)
    random = np.random.default_rng(0)
    features = random.normal(size=(45, 500))
    for fold in selection.select(features, features[:, 0], cost=0.1, repeats=1).folds:
        assert len(fold.important) > 200 > len(fold.capped) >= len(fold.kept)
        assert 0 in fold.kept
