"""How good topics are: coherent within a language (NPMI) and consistent across languages (MTA)."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct
from scipy import sparse

from weekcast.models.topics.alignment import Dictionaries
from weekcast.models.topics.corpus import Corpus
from weekcast.models.topics.model import TOP_WORDS, TopicModel

Topics = Sequence[Sequence[str]]


class Quality(Struct, frozen=True):
    """Means over languages, and over pairs of them. A figure that cannot be computed is None."""

    npmi: float | None
    mta: float | None
    mta_chance: float | None

    @property
    def mta_ratio(self) -> float | None:
        return self.mta / self.mta_chance if self.mta is not None and self.mta_chance else None


def measure(model: TopicModel, corpus: Corpus, dictionaries: Dictionaries) -> Quality:
    """MTA is taken over the pairs of languages with a dictionary or, if there is none, over all pairs."""
    top = {language: model.top_words(language) for language in model.languages}
    pairs = list(combinations(top, 2))
    accuracies = [
        translation_accuracy(top[source], top[target], dictionaries.get((source, target), {}))
        for source, target in [pair for pair in pairs if pair in dictionaries] or pairs
    ]
    return Quality(
        _mean([coherence(topics, corpus, language) for language, topics in top.items()]),
        _mean([matched for matched, _ in accuracies]),
        _mean([chance for _, chance in accuracies]),
    )


def coherence(topics: Topics, corpus: Corpus, language: str) -> float | None:
    """The mean NPMI of pairs of a topic's words, from the language's documents without translations of posts.

    A pair that never occurs together scores 0, as in the implementation that the paper uses (Lau et al. 2014).
    """
    span = corpus.ranges()[language]
    used = (corpus.words >= span.start) & (corpus.words < span.stop) & ~corpus.translated
    if not used.any():
        return None
    documents, rows = np.unique(corpus.documents[used], return_inverse=True)
    shape = (len(documents), span.stop - span.start)
    holds = sparse.csc_array((np.ones(len(rows)), (rows, corpus.words[used] - span.start)), shape=shape).sign()
    column_of = {word: n for n, word in enumerate(corpus.vocabularies[language])}
    scores = []
    for words in topics:
        columns = holds[:, [column_of[word] for word in words]]
        joint = (columns.T @ columns).toarray() / len(documents)
        first, second = np.nonzero(np.triu((joint > 0) & (joint < 1), 1))
        both = joint[first, second]
        npmi = np.log(both / (joint[first, first] * joint[second, second])) / -np.log(both)
        scores.append(npmi.sum() / (TOP_WORDS * (TOP_WORDS - 1) / 2))
    return float(np.mean(scores))


def translation_accuracy(
    source: Topics, target: Topics, dictionary: Mapping[str, Sequence[str]]
) -> tuple[float, float]:
    """How many of a topic's words have a translation, or the same spelling, among its words in the other language.

    The second figure is what chance gives: the same count between different topics.

    >>> translation_accuracy([["fever", "rash"], ["trip"]], [["fiebre", "rash"], ["fiebre"]], {"fever": ["fiebre"]})
    (1.0, 0.5)
    """
    meanings = [[{word, *dictionary.get(word, ())} for word in words] for words in source]
    matches = np.array([[sum(not word.isdisjoint(other) for word in words) for other in target] for words in meanings])
    same = np.eye(len(source), dtype=bool)
    return float(matches[same].mean()), float(matches[~same].mean())


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
