"""Collapsed Gibbs sampling for the polylingual topic model.

A use of word w in document d draws topic k in proportion to (n_dk + α_k) · q_k, where q_k = (n_wk + β) / (n_k + Vβ)
within the word's language, and no count includes the use itself. The draw is exact, and is made cheap in three ways:

- Uses are visited word by word, so q and Σ α_k q_k are computed once per word and then change in two places at most.
- Σ n_dk q_k is a sum over the document's few words, not over all topics.
- Keeping the present topic is tested first. Most draws end there, and write nothing.
"""

from collections.abc import Callable

import numpy as np

from weekcast.compiled import kernel
from weekcast.models.topics.corpus import Corpus
from weekcast.models.topics.model import TopicLanguage, TopicModel
from weekcast.models.topics.priors import optimise_alpha, optimise_beta

INITIAL_BETA = 0.01
BURN_IN = 20
OPTIMISE_EVERY = 10
_PILOT_SWEEPS = 50


def train(
    corpus: Corpus, topics: int, iterations: int, seed: int, advance: Callable[[float], None] = lambda amount: None
) -> TopicModel:
    """Sample with the paper's schedule: α starts at 1/K, and is optimised with β every 10 sweeps from the 20th.

    Unlike the paper's, the chain starts from a short pilot run on the aligned documents alone. From a random start,
    each language settles on its own numbering of topics, which a minority of aligned documents cannot undo.
    """
    pilot = None
    if corpus.aligned.any() and not corpus.aligned.all():
        pilot = Sampler(corpus.aligned_part(), topics, seed)
        for _ in range(_PILOT_SWEEPS):
            pilot.sweep()
    sampler = Sampler(corpus, topics, seed, pilot)
    for iteration in range(1, iterations + 1):
        sampler.sweep()
        if iteration >= BURN_IN and iteration % OPTIMISE_EVERY == 0:
            sampler.optimise()
        advance(1)
    return sampler.model()


class Sampler:
    """The state of one Markov chain: a topic for each use of a word, in `assigned`, and the priors."""

    counts: np.ndarray
    """Words by topics."""

    def __init__(self, corpus: Corpus, topics: int, seed: int, guide: "Sampler | None" = None) -> None:
        """A word's uses start in random topics or, with a `guide`, in those where it has the word."""
        self._corpus, self._ranges = corpus, corpus.ranges()
        self._rng = np.random.default_rng(seed)
        self.alpha = np.full(topics, 1 / topics)
        self.beta = dict.fromkeys(self._ranges, INITIAL_BETA)
        self._lengths = np.bincount(corpus.documents)
        self._bounds = np.r_[0, self._lengths.cumsum()]
        # Within a word, short documents come first, so that the processor can predict the inner loop's length.
        positions = np.lexsort((self._lengths[corpus.documents], corpus.words))
        owners = corpus.documents[positions]
        self._uses = np.stack([positions, self._bounds[owners], self._bounds[owners + 1]], axis=1).astype(np.uint32)
        frequencies = np.bincount(corpus.words, minlength=sum(map(len, corpus.vocabularies.values())))
        self._first_use = np.r_[0, frequencies.cumsum()].astype(np.uint32)
        weights = np.ones((1, topics)) if guide is None else guide.counts + INITIAL_BETA
        self.counts = self._rng.multinomial(frequencies, weights / weights.sum(axis=1, keepdims=True)).astype(np.int32)
        self.assigned = np.empty(len(corpus.words), np.uint8)
        shuffled = np.argsort(corpus.words + self._rng.random(len(corpus.words)) / 2)
        self.assigned[shuffled] = np.tile(np.arange(topics, dtype=np.uint8), len(frequencies)).repeat(
            self.counts.ravel()
        )
        self._sizes = {name: self.counts[words].sum(axis=0, dtype=float) for name, words in self._ranges.items()}

    def sweep(self) -> None:
        draws = self._rng.random(len(self.assigned))
        for name, words in self._ranges.items():
            first_use, counts = self._first_use[words.start : words.stop + 1], self.counts[words]
            _sweep(self._uses, first_use, self.assigned, counts, self._sizes[name], self.alpha, self.beta[name], draws)

    def optimise(self) -> None:
        histograms = np.zeros((len(self.alpha), self._lengths.max() + 1), np.int64)
        _count_documents(self.assigned, self._bounds, histograms)
        self.alpha = optimise_alpha(self.alpha, histograms, np.bincount(self._lengths))
        for name, words in self._ranges.items():
            self.beta[name] = optimise_beta(self.beta[name], self.counts[words], self._sizes[name])

    def model(self) -> TopicModel:
        order = np.argsort(-self.counts.sum(axis=0), kind="stable")
        languages = {}
        for name, vocabulary in self._corpus.vocabularies.items():
            counts = self.counts[self._ranges[name]][:, order]
            words: dict[str, list[tuple[int, int]]] = {word: [] for word in vocabulary}
            for (row, topic), count in zip(np.argwhere(counts).tolist(), counts[counts > 0].tolist(), strict=True):
                words[vocabulary[row]].append((topic, count))
            languages[name] = TopicLanguage(self.beta[name], words)
        return TopicModel(self.alpha[order].tolist(), [""] * len(order), languages)


@kernel
def _sweep(
    uses: np.ndarray,
    first_use: np.ndarray,
    assigned: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    alpha: np.ndarray,
    beta: float,
    draws: np.ndarray,
) -> None:
    """Redraw one language. A row of `uses` is a position in `assigned`, then its document's start and end."""
    topics = len(alpha)
    beta_sum = beta * len(counts)
    q = np.empty(topics)
    for word in range(len(counts)):
        row = counts[word]
        prior_mass = 0.0
        for topic in range(topics):
            q[topic] = (row[topic] + beta) / (sizes[topic] + beta_sum)
        for topic in range(topics):
            prior_mass += alpha[topic] * q[topic]
        for use in range(first_use[word], first_use[word + 1]):
            position, start, end = uses[use, 0], uses[use, 1], uses[use, 2]
            old = assigned[position]
            q_with, q_without = q[old], (row[old] - 1 + beta) / (sizes[old] - 1 + beta_sum)
            q[old] = 0.0  # so that the sums below cover only the other topics
            document_mass, companions = 0.0, -1
            for other in range(start, end):
                document_mass += q[assigned[other]]
                companions += assigned[other] == old
            stay_mass = (companions + alpha[old]) * q_without
            other_prior_mass = prior_mass - alpha[old] * q_with
            left = draws[use] * (stay_mass + document_mass + other_prior_mass) - stay_mass
            if left < 0:
                q[old] = q_with
                continue
            new = old
            if left < document_mass:
                for other in range(start, end):
                    left -= q[assigned[other]]
                    if left < 0:
                        new = assigned[other]
                        break
            else:
                left -= document_mass
                for topic in range(topics):
                    left -= alpha[topic] * q[topic]
                    if left < 0:
                        new = np.uint8(topic)
                        break
            assigned[position] = new
            row[old] -= 1
            sizes[old] -= 1
            q[old] = q_without
            row[new] += 1
            sizes[new] += 1
            q_new = (row[new] + beta) / (sizes[new] + beta_sum)
            prior_mass = other_prior_mass + alpha[old] * q_without + alpha[new] * (q_new - q[new])
            q[new] = q_new


@kernel
def _count_documents(assigned: np.ndarray, bounds: np.ndarray, histograms: np.ndarray) -> None:
    """Add to `histograms[k, n]`, for n above 0, the documents that use topic k exactly n times."""
    tally = np.zeros(len(histograms), np.uint32)
    for document in range(len(bounds) - 1):
        topics = assigned[bounds[document] : bounds[document + 1]]
        for topic in topics:
            tally[topic] += 1
        for topic in topics:
            histograms[topic, tally[topic]] += 1
            tally[topic] = 0
    histograms[:, 0] = 0
