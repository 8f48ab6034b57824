"""The combinations of symptoms in an author's vector that no known illness explains."""

from collections.abc import Collection, Mapping
from itertools import combinations

from weekcast.models.syndromes.illnesses import ILLNESSES
from weekcast.models.syndromes.vectors import cluster, linkage
from weekcast.schemas.syndromes import ANY_SYMPTOM, VAGUE, Weights

Pattern = tuple[str, ...]
"""Two or three symptoms, sorted."""

_MOST_SYMPTOMS = 8
_CLEAR_SHARE = 0.4
_EVERYDAY = frozenset().union(*(illness.possible for illness in ILLNESSES.values()))


class KnownIllness:
    """The built-in profiles, and any clusters from diagnoses."""

    def __init__(self, clusters: Mapping[str, Weights], similarity: float) -> None:
        self._diagnosed, self._similarity = list(clusters.values()), similarity
        self._built_in = [cluster([dict.fromkeys(illness.typical, 1.0)]) for illness in ILLNESSES.values()]

    def unexplained(self, vector: Weights, symptoms: Pattern) -> list[Pattern]:
        """The pairs and triples among an author's `symptoms`, unless their vector is close to a known illness.

        A post names only some of an illness's symptoms, and so is seldom close to its whole profile: a pattern that an
        everyday illness can have is always explained. And no built-in profile explains away a rare symptom.
        """
        patterns = [
            pattern
            for size in (2, 3)
            for pattern in combinations(symptoms, size)
            if not any(illness.possible.issuperset(pattern) for illness in ILLNESSES.values())
        ]
        if not patterns or self._is_close(vector, self._diagnosed):
            return []
        if self._is_close(vector, self._built_in):
            return [pattern for pattern in patterns if not _EVERYDAY.issuperset(pattern)]
        return patterns

    def _is_close(self, vector: Weights, clusters: list[Weights]) -> bool:
        return any(linkage(vector, mean) >= self._similarity for mean in clusters)


def clear_symptoms(vector: Weights, named: Collection[str]) -> Pattern:
    """The symptoms that were named or weigh much, and are not one guess among a body part's many."""
    least = _CLEAR_SHARE * sum(vector.values())
    clear = [name for name, weight in vector.items() if name in named or weight >= least]
    named = sorted(set(clear) - VAGUE - {ANY_SYMPTOM}, key=lambda name: (-vector[name], name))
    return tuple(sorted(named[:_MOST_SYMPTOMS]))
