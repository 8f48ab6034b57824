"""The case study of Lim et al. (2017): learn clusters from earlier diagnoses, and predict the later ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from weekcast.models.syndromes.validation import Case, Score, learn_clusters, score
from weekcast.models.syndromes.vectors import author_vector
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Post
from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import Known, Weights
from weekcast.text.reader import Reader
from weekcast.text.reading import NO_FINDING, Finding
from weekcast.text.symptoms import Weigher, hidden_expressions

_LEARNING_SHARE = 0.6
_BATCH = 5_000


class _Read(NamedTuple):
    case: Case
    text: str
    language: str
    finding: Finding


@dataclass(frozen=True)
class Study:
    known: Known
    last_learned: int
    """The last period that the clusters were learned from."""
    scores: list[Score]


def study(
    settings: SyndromeSettings,
    reader: Reader,
    posts: list[Post],
    diagnoses: Mapping[tuple[str, float], set[str]],
    period_of: Callable[[float], int],
    last_learned: int | None = None,
    hidden: int = 0,
) -> Study:
    """By default the first six tenths of the periods are learned from, as in the paper. Posts need an author."""
    read = _read(reader, [post for post in posts if post.author], period_of)
    diagnosed: dict[Case, set[str]] = defaultdict(set)
    for (author, time), names in diagnoses.items():
        diagnosed[author, period_of(time)] |= names
    if diagnosed.keys().isdisjoint(one.case for one in read):
        raise WeekcastError("no diagnosis has a post by its author in its period: authors must be spelled the same")
    periods = sorted({one.case[1] for one in read})
    last = periods[max(round(_LEARNING_SHARE * len(periods)) - 1, 0)] if last_learned is None else last_learned

    plain = Weigher(settings)
    about_health = ((one.case[0], *one[1:]) for one in read if one.case[1] <= last and plain.weigh(*one[1:]))
    expressions = hidden_expressions(about_health, hidden)
    vectors = _vectors(read, Weigher(settings, expressions), settings)
    clusters = learn_clusters({case: one for case, one in vectors.items() if case[1] <= last}, diagnosed)
    if not any(case[1] <= last and case in vectors for case in diagnosed):
        raise WeekcastError("no one wrote of their health when diagnosed in the periods learned from: end those later")

    if last >= periods[-1] and last_learned is None:
        raise WeekcastError("the posts cover one period only, so none is left to score")
    later = {case: vector for case, vector in vectors.items() if case[1] > last}
    truth = {case: names for case, names in diagnosed.items() if last < case[1] <= periods[-1]}
    scores = score(clusters, later, truth, settings.similarity)
    return Study(Known(clusters=clusters, hidden_expressions=expressions), last, scores)


def _read(reader: Reader, posts: list[Post], period_of: Callable[[float], int]) -> list[_Read]:
    read = []
    for start in range(0, len(posts), _BATCH):
        reading = reader.read_posts(batch := posts[start : start + _BATCH])
        for i, post in enumerate(batch):
            case = (post.author or "", period_of(post.time))
            read.append(_Read(case, post.text, reading.langs[i], reading.findings.get(i, NO_FINDING)))
    return read


def _vectors(read: list[_Read], weigher: Weigher, settings: SyndromeSettings) -> dict[Case, Weights]:
    sums: dict[Case, Counter[str]] = defaultdict(Counter)
    for one in read:
        if weights := weigher.weigh(*one[1:]):
            sums[one.case].update(weights)
    written = Counter(one.case for one in read)
    return {case: author_vector(summed, written[case], settings) for case, summed in sums.items()}
