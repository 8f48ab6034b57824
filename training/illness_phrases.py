"""Fit the logistic regression of `weekcast.text.medical.illness_phrases`."""

import numpy as np
from illness_vectors import Vectors
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from weekcast.text.medical import illness
from weekcast.text.medical.illness_phrases import TEMPLATES, features
from weekcast.text.medical.illness_signs import SIGNS, Signed
from weekcast.text.medical.keys import combine
from weekcast.text.medical.weights import Weights

INVERSE_PENALTY = 1.5
RARITY_SCALE, SIGN_SCALE, MEANING_SCALE, ENCODING_SCALE = 6.0, 0.18, 1.5, 2.0
KIND_SCALES = {"lasting condition": 0.7, "infection": 0.7, "symptom": 0.5, "flu": 1.0, "other language": 0.7}
"""The smaller a kind of column, the more its weights are penalised."""
SMALLEST_WEIGHT = 0.07


class Design:
    """A matrix with columns for the keys, for the sum of the words' vectors, and for the signs in each zone.

    The model is linear in the vectors, so their part of it folds into one weight for each word. The columns come once
    for all texts, and again for each kind of text, to hold how it differs (Daumé 2007).
    """

    def __init__(self, words: Signed, kinds: np.ndarray, vectors: Vectors) -> None:
        keys, scales, zones = features(words)
        owners = np.repeat(np.arange(len(kinds)), np.diff(words.bounds))
        word_keys = combine(combine(vectors.keys, 0), 0)
        self._keys = np.union1d(keys[keys != 0], word_keys)
        self._embedded, self._vectors = np.searchsorted(self._keys, word_keys), vectors.values * MEANING_SCALE
        used = np.flatnonzero(keys) // TEMPLATES
        cells = (scales[used], (owners[used], np.searchsorted(self._keys, keys[keys != 0])))
        counts = sparse.csr_matrix(cells, shape=(len(kinds), len(self._keys)))
        texts = counts.getnnz(axis=0)
        self._shared = np.flatnonzero(texts > 1)
        self._rarity = np.log(len(kinds) / (texts[self._shared] + 1)) / RARITY_SCALE
        signs = (zones[:, :, None] >> np.arange(SIGNS) & 1).reshape(len(kinds), -1)
        parts = (
            counts[:, self._shared] @ sparse.diags(self._rarity),
            counts[:, self._embedded] @ self._vectors,
            np.column_stack((signs, np.ones(len(kinds)))) * SIGN_SCALE,
        )
        common = sparse.hstack(parts, "csr")
        self._scales = np.array([KIND_SCALES[name] for name in illness.KINDS])
        own = [sparse.diags((kinds == kind) * scale) @ common for kind, scale in enumerate(self._scales)]
        self._matrix = sparse.hstack((common, *own), "csr")

    def teach(self, shares: np.ndarray, importance: np.ndarray, encodings: np.ndarray) -> np.ndarray:
        """Per text, the probability of a report by a model that also sees an encoder's vector of the whole text."""
        matrix = sparse.hstack((self._matrix, encodings * ENCODING_SCALE), "csr")
        return _regression(matrix, shares, importance).predict_proba(matrix)[:, 1]

    def fit(self, shares: np.ndarray, importance: np.ndarray) -> Weights:
        common, *own = _regression(self._matrix, shares, importance).coef_.reshape(len(self._scales) + 1, -1)
        ends = np.cumsum([len(self._shared), self._vectors.shape[1]])
        of_shared, of_meanings, of_signs = np.split(common[:, None] + np.transpose(own) * self._scales, ends)
        of_keys = np.zeros((len(self._keys), len(own)))
        of_keys[self._shared] = of_shared * self._rarity[:, None]
        of_keys[self._embedded] += self._vectors @ of_meanings
        kept = np.abs(of_keys).max(axis=1) >= SMALLEST_WEIGHT
        # Rounded weights compress to half the size.
        return Weights(self._keys[kept], np.round(of_keys[kept] * 64) / 64, of_signs * SIGN_SCALE)


def _regression(matrix: sparse.csr_matrix, shares: np.ndarray, importance: np.ndarray) -> LogisticRegression:
    """Fit labels between 0 and 1, on the rows that have some importance."""
    both = np.concatenate((importance * (1 - shares), importance * shares))
    labels, rows = np.divmod(np.flatnonzero(both), len(shares))
    model = LogisticRegression(
        C=INVERSE_PENALTY, fit_intercept=False, solver="liblinear", dual=True, tol=0.05, random_state=0
    )
    return model.fit(matrix[rows], labels, both[both > 0])
