"""Page titles, and the choice of pages to make among them."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from weekcast.models.papers.categories import category_members
from weekcast.models.papers.link_graph import LinkGraph
from weekcast.models.papers.page_ranks import cyclerank, pagerank
from weekcast.schemas.wiki_names import page_name


def normal_title(title: str) -> str:
    """As pageview events have it. A real title never holds a percent escape, so decoding one loses nothing.

    >>> [normal_title(title) for title in ("Lyme disease", "Gro%C3%9Fe_Pest", "100%_Love")]
    ['Lyme_disease', 'Große_Pest', '100%_Love']
    """
    return page_name(unquote(title).strip())


@dataclass(frozen=True)
class Method:
    """How to score pages. Each method reads only its own number."""

    name: Literal["cyclerank", "pagerank", "categories"] = "cyclerank"
    max_length: int = 4
    damping: float = 0.85
    depth: int = 1

    def rank(self, graph: LinkGraph, seed: str) -> dict[str, float]:
        """Pages and their scores, best first."""
        if self.name == "cyclerank":
            return cyclerank(graph, normal_title(seed), self.max_length)
        if self.name == "pagerank":
            return pagerank(graph, normal_title(seed), self.damping)
        return category_members(graph, normal_title(seed), self.depth)
