import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from weekcast.models.topics.alignment import align
from weekcast.models.topics.corpus import Corpus, Document, build_corpus
from weekcast.models.topics.prevalence import TopicTotals, correlate
from weekcast.models.topics.priors import optimise_alpha, optimise_beta
from weekcast.models.topics.quality import coherence
from weekcast.models.topics.sampler import Sampler


def log_polya(counts, prior):
    return (gammaln(counts + prior).sum(axis=1) - gammaln((counts + prior).sum(axis=1))).sum()


def test_the_sampler_draws_from_the_exact_posterior():
    words, documents = np.array([0, 0, 2, 1, 3]), np.array([0, 0, 0, 1, 1])
    corpus = Corpus({"en": ["a", "b"], "es": ["c", "d"]}, words, documents, np.zeros(5, bool), np.ones(2, bool))
    sampler = Sampler(corpus, 3, seed=1)
    sampler.alpha, sampler.beta = np.array([0.3, 0.6, 1.2]), {"en": 0.2, "es": 0.7}
    exact = {}
    for state in product(range(3), repeat=5):
        by_document, by_word = np.zeros((2, 3)), np.zeros((3, 4))
        np.add.at(by_document, (documents, state), 1)
        np.add.at(by_word, (state, words), 1)
        parts = (by_document, sampler.alpha), (by_word[:, :2], 0.2), (by_word[:, 2:], 0.7)
        exact[state] = math.exp(sum(log_polya(*part) for part in parts))
    seen = Counter()
    for _ in range(100_000):
        sampler.sweep()
        seen[tuple(sampler.assigned.tolist())] += 1
    total = sum(exact.values())
    assert sum(abs(seen[state] / 100_000 - weight / total) for state, weight in exact.items()) / 2 < 0.025


def test_the_priors_that_made_the_counts_are_recovered():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(12, rng.dirichlet([0.1, 0.4, 1.0], 5000))
    histograms = np.array([np.bincount(column, minlength=13) for column in counts.T])
    by_word = rng.multinomial(2000, rng.dirichlet([0.05] * 300, 20)).T
    alpha, beta = np.full(3, 1 / 3), 0.01
    for _ in range(10):
        alpha = optimise_alpha(alpha, histograms, np.bincount(counts.sum(axis=1)))
        beta = optimise_beta(beta, by_word, by_word.sum(axis=0))
    assert alpha == pytest.approx([0.1, 0.4, 1.0], rel=0.1)
    assert beta == pytest.approx(0.05, rel=0.1)


def test_only_words_of_five_authors_in_five_texts_are_kept():
    texts = [(["fever", "the", f"u{n}"], f"author{n}") for n in range(5)]
    texts += [(["mine", f"v{n}"], "one author") for n in range(9)]
    texts += [(["copied", "name"], f"copier{n}") for n in range(9)]
    documents = [Document({"en": ["zika", *words]}, author, "en") for words, author in texts]
    assert build_corpus(documents, {"en": {"the"}}).vocabularies == {"en": ["fever"]}


def test_npmi_by_its_definition_ignoring_translations():
    words, documents = np.array([0, 1, 1, 0, 2, 2, 0, 2]), np.array([0, 0, 0, 1, 2, 3, 4, 4])
    corpus = Corpus({"en": ["a", "b", "c"]}, words, documents, documents == 4, np.zeros(5, bool))
    pair = math.log(0.25 / (0.5 * 0.25)) / -math.log(0.25)
    assert coherence([["a", "b", "c"]], corpus, "en") == pytest.approx(pair / 45)


def test_without_alignment_a_post_keeps_its_original_and_a_parallel_text_splits():
    versions = {"en": ["a"], "es": ["b"]}
    documents = [Document(versions, original="es"), Document(versions)]
    assert [d.versions for d in align(documents, {}, 0, seed=0)] == [{"es": ["b"]}, {"en": ["a"]}, {"es": ["b"]}]
    assert sum(len(d.versions) > 1 for d in align(documents * 5, {}, 3, seed=0)) == 3


def test_volume_is_adjusted_by_each_places_total():
    tally = TopicTotals(2)
    tally.add([1] * 5, ["BR"] * 5, "abcde", np.array([[0.8, 0.2]] * 4 + [[0, 0]]))
    tally.add([3] * 10, ["US"] * 10, "abcdefghij", np.array([[0.5, 0.5]] * 10))
    tally.add([3] * 6, ["VA"] * 6, "aaaaab", np.array([[0.5, 0.5]] * 6))
    found = tally.prevalence({"BR": 10, "US": 100, "VA": 6}, min_posts=5)
    assert found.places == ["US", "BR"]
    np.testing.assert_allclose(found.place_volumes, [0.1, 0.5])
    np.testing.assert_allclose(found.place_shares, [[0.5, 0.5], [0.8, 0.2]])
    np.testing.assert_allclose(found.weekly_volumes, [[0.32, 0.08], [np.nan, np.nan], [0.05, 0.05]])


def test_no_correlation_from_too_few_or_equal_figures():
    incidence = dict(zip("ABCD", range(4), strict=True))
    assert correlate("ABCD", np.array([1, 2, 3, np.nan]), incidence) is None
    assert correlate("ABCD", np.ones(4), incidence) is None
