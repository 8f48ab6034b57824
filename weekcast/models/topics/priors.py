"""Fit the Dirichlet priors to the sampler's counts, by Minka's fixed-point iteration on histograms."""

import numpy as np
from scipy.special import digamma

_STEPS = 10
_SMALLEST, _LARGEST = 1e-6, 1e3


def optimise_alpha(alpha: np.ndarray, histograms: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`histograms[k, n]` documents use topic k exactly n times, and `lengths[n]` documents have n words."""
    n = np.arange(len(lengths))
    for _ in range(_STEPS):
        numerators = (histograms * _rise(alpha[:, None], n)).sum(axis=1)
        alpha = np.clip(alpha * numerators / (lengths * _rise(alpha.sum(), n)).sum(), _SMALLEST, _LARGEST)
    return alpha


def optimise_beta(beta: float, counts: np.ndarray, sizes: np.ndarray) -> float:
    """The symmetric prior for `counts`, which is words by topics and whose columns add up to `sizes`."""
    n, cells = np.unique(counts[counts > 0], return_counts=True)
    for _ in range(_STEPS):
        ratio = (cells * _rise(beta, n)).sum() / (len(counts) * _rise(len(counts) * beta, sizes).sum())
        beta = float(np.clip(beta * ratio, _SMALLEST, _LARGEST))
    return beta


def _rise(prior: np.ndarray | float, n: np.ndarray) -> np.ndarray:
    return digamma(prior + n) - digamma(prior)
