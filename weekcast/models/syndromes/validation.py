"""Score the vectors against diagnoses, as in the paper's case study."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from weekcast.models.syndromes.vectors import cluster, linkage, unit
from weekcast.schemas.syndromes import Weights

Case = tuple[str, int]
"""An author and a period."""

NO_DISEASE = "no disease"


class Score(NamedTuple):
    """Of one diagnosis, in authors and periods. A ratio is None where it would divide by zero."""

    diagnosis: str
    diagnosed: int
    predicted: int
    precision: float | None
    recall: float | None
    f1: float | None


def learn_clusters(vectors: Mapping[Case, Weights], diagnoses: Mapping[Case, set[str]]) -> dict[str, Weights]:
    """A cluster for each diagnosis. As in the paper, having none counts as one."""
    members = defaultdict(list)
    for case, vector in vectors.items():
        for diagnosis in diagnoses.get(case) or [NO_DISEASE]:
            members[diagnosis].append(vector)
    return {diagnosis: cluster(own) for diagnosis, own in sorted(members.items())}


def score(
    clusters: Mapping[str, Weights],
    vectors: Mapping[Case, Weights],
    diagnoses: Mapping[Case, set[str]],
    similarity: float,
) -> list[Score]:
    """A disease is predicted where a vector's cosine with its centroid reaches `similarity` (the paper's section 5)."""
    scores = []
    for name in sorted(set(clusters).union(*diagnoses.values()) - {NO_DISEASE}):
        centroid = unit(clusters.get(name, {}))
        predicted = {case for case, vector in vectors.items() if linkage(vector, centroid) >= similarity}
        diagnosed = {case for case, names in diagnoses.items() if name in names}
        right, sizes = len(predicted & diagnosed), (len(predicted), len(diagnosed))
        ratios = (round(right / size, 3) if size else None for size in (*sizes, sum(sizes) / 2))
        scores.append(Score(name, len(diagnosed), len(predicted), *ratios))
    return scores
