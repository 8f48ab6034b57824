"""Which of a week's illness reports are someone's own account, and which only repeat another.

The result depends on which reports there are, and not on their order or their partitions.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum

import numpy as np

from weekcast.engine.messages import IllnessReport
from weekcast.text.reports.lists import SHORT

_AUTHORS_OF_A_SHORT_TEXT = 3
_AUTHORS_OF_A_NAME = 4
"""A person whom this many authors name with one illness in one week is one case, which they have all heard of."""
_WRITTEN_AS_A_NAME = 0.25
_MOST_OF_THE_TALK = 0.5


class Independence(Enum):
    INDEPENDENT = "independent"
    ECHO = "echo"
    """A few words that several others typed too. It counts, but is no ground for an alert."""
    COPY = "copy"
    HEARSAY = "hearsay"
    """About a person whom another report has counted."""

    @property
    def counts(self) -> bool:
        return self is Independence.INDEPENDENT or self is Independence.ECHO


def standings(reports: Iterable[IllnessReport]) -> list[tuple[IllnessReport, Independence]]:
    """Each report with its standing. Of those that repeat one another, the lowest in rank stands."""
    ordered = sorted(reports, key=lambda report: (report.rank, report.region))
    found = [Independence.INDEPENDENT] * len(ordered)
    authors_of: dict[int, set[int]] = defaultdict(set)
    for i, key, is_short in _shared_keys(ordered):
        authors, author = authors_of[key], ordered[i].author
        if author not in authors and len(authors) >= (_AUTHORS_OF_A_SHORT_TEXT if is_short else 1):
            found[i] = Independence.ECHO if is_short and found[i].counts else Independence.COPY
        else:
            authors.add(author)
    for i in _hearsay(ordered):
        found[i] = Independence.HEARSAY if found[i].counts else found[i]
    return list(zip(ordered, found, strict=True))


def _shared_keys(reports: Sequence[IllnessReport]) -> Iterator[tuple[int, int, bool]]:
    """Each key that several reports have, in their order: the report's index, the key, and whether it is short."""
    near = np.frombuffer(b"".join(report.near for report in reports), "<u8")
    keys = np.concatenate([np.array([report.text for report in reports], np.uint64), near])
    short = np.concatenate([np.array([report.short for report in reports], bool), (near & SHORT).astype(bool)])
    numbers = np.arange(len(reports), dtype=np.int32)
    owners = np.concatenate([numbers, numbers.repeat([len(report.near) // near.itemsize for report in reports])])
    order = np.argsort(keys)
    repeats = np.flatnonzero(np.diff(keys[order]) == 0)
    shared = np.union1d(order[repeats], order[repeats + 1])
    shared = shared[np.argsort(owners[shared], kind="stable")]
    return zip(owners[shared].tolist(), keys[shared].tolist(), short[shared].tolist(), strict=True)


def _hearsay(reports: Sequence[IllnessReport]) -> Iterator[int]:
    """All but the first of the reports about each much-named person.

    Where such people make up most of the talk about others with an illness, "get well soon" is about them too.
    """
    about_others: dict[str, list[tuple[int, tuple[int, ...], tuple[int, ...]]]] = defaultdict(list)
    for i, report in enumerate(reports):
        if report.names is not None:
            for concept in report.ill:
                about_others[concept].append((i, *report.names))
    for talk in about_others.values():
        sure = Counter(name for name, _ in {(name, reports[i].author) for i, names, _ in talk for name in names})
        every = sure + Counter(name for name, _ in {(one, reports[i].author) for i, _, names in talk for one in names})
        famous = {name for name in sure if _AUTHORS_OF_A_NAME <= every[name] <= sure[name] / _WRITTEN_AS_A_NAME}
        named = {i: own for i, names, possible in talk if (own := famous.intersection((*names, *possible)))}
        counted: set[int] = set()
        for i, own in named.items():
            if not counted.isdisjoint(own):
                yield i
            counted |= own
        if len(named) >= _MOST_OF_THE_TALK * len(talk):
            yield from (i for i, _, _ in talk if i not in named)
