"""Pages and the links between them."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_array

from weekcast.models.contract import Floats
from weekcast.schemas.errors import WeekcastError


@dataclass(frozen=True)
class LinkGraph:
    """`links[i, j]` is 1 if page i links to page j. No page links to itself."""

    titles: list[str]
    links: csr_array

    @classmethod
    def of(cls, pairs: Iterable[Iterable[str]], rename: Callable[[str], str] = str) -> "LinkGraph":
        """From (source, target) pairs. Titles that `rename` makes equal are one page, and a repeated link is one link.

        >>> LinkGraph.of([("a", "b"), ("A", "B"), ("b", "B")], str.upper).links.toarray().tolist()
        [[0.0, 1.0], [0.0, 0.0]]
        """
        written: dict[str, int] = defaultdict(count().__next__)
        ends = np.fromiter(map(written.__getitem__, chain.from_iterable(pairs)), np.int32)
        pages: dict[str, int] = defaultdict(count().__next__)
        sources, targets = np.array([pages[rename(title)] for title in written], np.int32)[ends].reshape(-1, 2).T
        apart = sources != targets
        links = csr_array((np.ones(apart.sum()), (sources[apart], targets[apart])), shape=(len(pages), len(pages)))
        links.data[:] = 1
        return cls(list(pages), links)

    def find(self, title: str) -> int:
        """The page with this title or, failing that, the only one that differs from it in letter case."""
        if title in self.titles:
            return self.titles.index(title)
        wanted = title.casefold()
        same = [number for number, other in enumerate(self.titles) if other.casefold() == wanted]
        if len(same) == 1:
            return same[0]
        alike = [other for other in self.titles if other[:2].casefold() == wanted[:2]]
        close = [self.titles[number] for number in same] or difflib.get_close_matches(title, alike)
        advice = f"did you mean {' or '.join(close)}?" if close else "give a title as that language edition spells it"
        raise WeekcastError(f"the seed page {title!r} is not among the {len(self.titles):,} linked pages: {advice}")

    def ranking(self, scores: Floats) -> dict[str, float]:
        """The pages that have a score, best first, and equals in title order."""
        scored = np.flatnonzero(scores > 0)
        return best_first({self.titles[page]: score for page, score in zip(scored, scores[scored], strict=True)})


def best_first(scores: dict[str, float]) -> dict[str, float]:
    """Rounded to ten significant digits, so that the order does not depend on how a sum was taken."""
    rounded = sorted((-float(f"{score:.10g}"), title) for title, score in scores.items())
    return {title: -score for score, title in rounded}
