"""How close each page is to a seed page, by CycleRank or personalized PageRank.

De Toni, Consonni and Montresor (2021), "A general method for estimating the prevalence of influenza-like-symptoms with
Wikipedia data", use both to choose pages without an expert.
"""

from collections.abc import Iterator
from math import exp

import numpy as np
from scipy.sparse import csr_array, sparray

from weekcast.models.contract import Floats
from weekcast.models.papers.link_graph import LinkGraph
from weekcast.schemas.errors import WeekcastError

WORK_LIMIT = 3e10
"""The most link visits that CycleRank will start on: a few minutes."""


def cyclerank(graph: LinkGraph, seed: str, max_length: int = 4) -> dict[str, float]:
    """Each simple cycle of n <= `max_length` pages through the seed adds e^-n to each of its pages.

    The last three pages of a cycle are counted by matrix products, never listed, so up to length 4 the time is linear
    in the links, however many cycles there are.

    >>> cyclerank(LinkGraph.of(["ab", "ba", "bc", "ca", "cd"]), "a")
    {'a': 0.1851223516, 'b': 0.1851223516, 'c': 0.04978706837}
    """
    start = graph.find(seed)
    distances = _hops(graph.links, start, max_length) + _hops(graph.links.T, start, max_length)
    near = np.flatnonzero(distances <= max_length)
    if len(near) == 1:
        raise WeekcastError(
            f"no cycle of up to {max_length} links passes through {seed!r}: allow longer cycles, or use PageRank"
        )
    cycles = _Cycles(graph.links[near][:, near], int(np.searchsorted(near, start)))
    scores = np.zeros(len(graph.titles))
    for length in range(2, max_length + 1):
        if cycles.work(length) > WORK_LIMIT:
            raise WeekcastError(f"{seed!r} is on too many cycles of {length} links: use at most {length - 1}")
    for length in range(2, max_length + 1):
        scores[near] += exp(-length) * cycles.through_each_page(length)
    return graph.ranking(scores)


def pagerank(graph: LinkGraph, seed: str, damping: float = 0.85) -> dict[str, float]:
    """Where a reader spends their time who follows a link with probability `damping`, or else returns to the seed.

    >>> pagerank(LinkGraph.of(["ab", "ba"]), "a", damping=0.25)
    {'a': 0.8, 'b': 0.2}
    """
    start = graph.find(seed)
    share_per_link = damping / np.maximum(np.diff(graph.links.indptr), 1)
    arriving = _only(start, len(graph.titles))
    visits = arriving.copy()
    while arriving.sum() > 1e-12:
        arriving = graph.links.T @ (arriving * share_per_link)
        visits += arriving
    return graph.ranking(visits / visits.sum())


def _only(page: int, pages: int) -> Floats:
    return np.eye(1, pages, page)[0]


def _hops(links: sparray, start: int, limit: int) -> Floats:
    """The distance to each page, or infinity from `limit` on."""
    hops = np.where(_only(start, links.shape[0]), 0, np.inf)
    for hop in range(1, limit):
        reached = links.T @ (hops == hop - 1).astype(float) > 0
        hops[reached] = np.minimum(hops[reached], hop)
    return hops


class _Cycles:
    """Counts the simple cycles through one page."""

    def __init__(self, links: csr_array, seed: int) -> None:
        self.links, self.reverse, self.seed = links, links.T, seed
        self.mutual = links.multiply(self.reverse).tocsr()
        self.size = links.shape[0]
        self.to_seed = links @ _only(seed, self.size)

    def work(self, length: int) -> float:
        """An upper bound on the link visits of `through_each_page`."""
        walks = _only(self.seed, self.size)
        for _ in range(length - 4):
            walks = self.reverse @ walks
        return float(walks.sum()) * 4 * (self.links.nnz + 20_000)

    def through_each_page(self, length: int) -> Floats:
        counts = np.zeros(self.size)
        more = min(length - 1, 3)
        for path in self._paths([self.seed], length - more):
            endings = self._endings(path, more)
            counts += endings
            counts[path] += endings.sum() / more
        return counts

    def _linked_from(self, page: int) -> np.ndarray:
        return self.links.indices[self.links.indptr[page] : self.links.indptr[page + 1]]

    def _paths(self, path: list[int], length: int) -> Iterator[list[int]]:
        if len(path) == length:
            yield path
            return
        for page in self._linked_from(path[-1]).tolist():
            if page not in path:
                yield from self._paths([*path, page], length)

    def _endings(self, path: list[int], more: int) -> Floats:
        """For each page, how many of the ways back to the seed through `more` new pages (1 to 3) it is on."""
        free, first = np.ones(self.size), np.zeros(self.size)
        free[path] = 0
        first[self._linked_from(path[-1])] = 1
        first, last = first * free, self.to_seed * free
        both = first * last
        if more == 1:
            return both
        after_first, before_last = (self.reverse @ first) * free, (self.links @ last) * free
        if more == 2:
            return first * before_last + after_first * last
        walks = first * (self.links @ before_last) + after_first * before_last + (self.reverse @ after_first) * last
        # A walk a, b, a is no path: it was counted twice for a and once for b.
        return walks - 2 * both * (self.mutual @ free) - free * (self.mutual @ both)
