"""An author's symptom vector for a period, and its likeness to clusters of such vectors."""

from collections import Counter
from collections.abc import Collection, Mapping
from math import sqrt

from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import ANY_SYMPTOM, CO_OCCURRENCE, Weights

SYMPTOMS = 87
"""The paper's I: how many symptoms the weight of `ANY_SYMPTOM` is spread over."""


def author_vector(summed: Mapping[str, float], posts: int, settings: SyndromeSettings) -> Weights:
    """From the sum of an author's posts' weights, and how many posts they wrote in all (the paper's Table 11).

    One post with two health terms gives β to all of the author's posts in the period.
    """
    beta = settings.co_occurrence if CO_OCCURRENCE in summed else 1.0
    most = posts * settings.first_person * settings.co_occurrence
    return {symptom: beta * weight / most for symptom, weight in summed.items() if symptom != CO_OCCURRENCE}


def unit(vector: Weights) -> Weights:
    length = sqrt(_dot(vector, vector))
    return {symptom: weight / length for symptom, weight in vector.items() if weight}


def cluster(vectors: Collection[Weights]) -> Weights:
    """The mean of the vectors at length 1, which is all that average linkage needs of a cluster."""
    total: Counter[str] = Counter()
    for vector in vectors:
        total.update(unit(vector))
    return {symptom: weight / len(vectors) for symptom, weight in sorted(total.items())}


def linkage(vector: Weights, mean: Weights) -> float:
    """The mean cosine similarity of a vector to the members of a `cluster` (the paper's equation 5).

    >>> linkage({"cough": 2}, cluster([{"cough": 1}, {"rash": 1}]))
    0.5
    """
    return _dot(unit(vector), mean)


def _dot(one: Weights, other: Weights) -> float:
    spread, other_spread = one.get(ANY_SYMPTOM, 0.0), other.get(ANY_SYMPTOM, 0.0)
    named = sum(weight * other.get(symptom, 0.0) for symptom, weight in one.items() if symptom != ANY_SYMPTOM)
    return named + (spread * sum(other.values()) + other_spread * (sum(one.values()) - spread)) / SYMPTOMS
