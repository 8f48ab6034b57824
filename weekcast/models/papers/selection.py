"""The feature selection of Huang, MacKinlay and Jimeno Yepes (2016): correlation, PLS importance, then elimination.

Everything here takes standardised features, a row for each training week in order, and a standardised target.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.svm import SVR

from weekcast.models.contract import Floats

Indices = NDArray[np.intp]

WEAK_CORRELATION = 0.1
VIP_THRESHOLDS = np.linspace(0.02, 1, 50)
MANY_FEATURES = 200
VIP_CAP = 0.2
MAX_COMPONENTS = 10
KEPT_PER_ROUND = 0.7


@dataclass(frozen=True)
class Fold:
    """What one outer fold chose, and the features left after each stage."""

    components: int
    threshold: float
    correlated: Indices
    important: Indices
    capped: Indices
    kept: Indices


@dataclass(frozen=True)
class ChosenFeatures:
    folds: list[Fold]
    union: Indices
    kept: Indices
    """Empty if nothing is correlated with the target."""


def linear_svr(features: Floats, target: Floats, cost: float) -> tuple[Floats, float]:
    """The weights and intercept. NumPy computes the kernel faster than libsvm does."""
    svr = SVR(kernel="precomputed", C=cost, epsilon=0.1).fit(features @ features.T, target)
    return svr.dual_coef_[0] @ features[svr.support_], float(svr.intercept_[0])


def select(features: Floats, target: Floats, cost: float, repeats: int) -> ChosenFeatures:
    """Select within each outer fold, then eliminate again from the union of what the folds kept."""
    two_years = 100 <= len(target) < 130
    splits = KFold(2 if two_years else 3).split(features)
    folds = [_fold(features, target, train, validation, cost, repeats) for train, validation in splits]
    union = np.unique(np.concatenate([fold.kept for fold in folds]))
    return ChosenFeatures(folds, union, union[eliminate(features[:, union], target, cost, repeats)])


def _fold(features: Floats, target: Floats, train: Indices, validation: Indices, cost: float, repeats: int) -> Fold:
    def validated(chosen: Indices) -> tuple[float, int, PLSRegression]:
        """The best correlation on the validation weeks, and the number of components that gives it."""
        pls = _pls(features[np.ix_(train, chosen)], target[train])
        estimates = np.cumsum(pls.transform(features[np.ix_(validation, chosen)]) * pls.y_loadings_, axis=1)
        scores = correlations(estimates, target[validation]).round(9)
        return float(scores.max()), int(scores.argmax()) + 1, pls

    correlated = np.flatnonzero(np.abs(correlations(features[train], target[train])) >= WEAK_CORRELATION)
    if not len(correlated):
        return Fold(0, 0, correlated, correlated, correlated, correlated)
    _, components, pls = validated(correlated)
    vip = importance(pls, components)
    thresholds = {int((vip >= threshold).sum()): threshold for threshold in VIP_THRESHOLDS[::-1]}
    thresholds.pop(0, None)
    threshold = max(sorted(thresholds.values()), key=lambda threshold: validated(correlated[vip >= threshold])[0])
    important = correlated[vip >= threshold]
    capped = correlated[vip >= max(threshold, VIP_CAP)] if len(important) > MANY_FEATURES else important
    kept = capped[eliminate(features[np.ix_(train, capped)], target[train], cost, repeats)]
    return Fold(components, float(threshold), correlated, important, capped, kept)


def correlations(features: Floats, target: Floats) -> Floats:
    """Pearson's r of each column with the target; 0 where either is constant."""
    features, target = features - features.mean(axis=0), target - target.mean()
    spread = np.linalg.norm(features, axis=0) * np.linalg.norm(target)
    return np.divide(target @ features, spread, out=np.zeros_like(spread), where=spread > 1e-9)


def _pls(features: Floats, target: Floats) -> PLSRegression:
    components = min(MAX_COMPONENTS, np.linalg.matrix_rank(features - features.mean(axis=0)))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y residual is constant")  # The remaining components are zero.
        return PLSRegression(components).fit(features, target)


def importance(pls: PLSRegression, components: int) -> Floats:
    """Each feature's variable importance in projection (VIP). Their mean square is 1."""
    explained = (pls.y_loadings_[0] ** 2 * (pls.x_scores_**2).sum(axis=0))[:components]
    weights = pls.x_weights_[:, :components]
    return np.sqrt(len(weights) * (weights**2 @ explained) / explained.sum())


def eliminate(features: Floats, target: Floats, cost: float, repeats: int) -> Indices:
    """Recursive elimination with a linear SVM, down to the size that repeated ten-fold cross-validation finds best.

    scikit-learn's `RFECV` drops a fixed number a round. This drops a share, so the rounds grow with the logarithm of
    the number of features.
    """
    if features.shape[1] < 2:
        return np.arange(features.shape[1])
    errors = [
        [
            np.square(features[np.ix_(test, kept)] @ weights + intercept - target[test]).sum()
            for kept, weights, intercept in _rounds(features[train], target[train], cost)
        ]
        for train, test in RepeatedKFold(n_splits=10, n_repeats=repeats, random_state=0).split(features)
    ]
    return list(_rounds(features, target, cost))[np.sum(errors, axis=0).argmin()][0]


def _rounds(features: Floats, target: Floats, cost: float) -> Iterator[tuple[Indices, Floats, float]]:
    kept = np.arange(features.shape[1])
    while len(kept):
        weights, intercept = linear_svr(features[:, kept], target, cost)
        yield kept, weights, intercept
        kept = np.sort(kept[np.argsort(-np.abs(weights), kind="stable")[: int(len(kept) * KEPT_PER_ROUND)]])
