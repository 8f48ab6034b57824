"""The pages that share categories with a seed page, or that are in a seed category."""

import re

import numpy as np

from weekcast.models.papers.link_graph import LinkGraph
from weekcast.schemas.errors import WeekcastError

_CATEGORY = re.compile(r"[^:]+:[^_]")


def is_category(title: str) -> bool:
    """Whether the title has a prefix, in any language.

    >>> [is_category(title) for title in ("Categoria:Virus", "Alien:_Covenant")]
    [True, False]
    """
    return bool(_CATEGORY.match(title))


def category_members(memberships: LinkGraph, seed: str, depth: int = 1) -> dict[str, float]:
    """From links that lead from each page or subcategory to its categories, down to `depth` tiers of subcategories.

    A page scores 1 for each of the seed's categories that it is in, 1/2 for each of their subcategories, and so on.

    >>> category_members(LinkGraph.of([("Flu", "C:Ills"), ("C:Colds", "C:Ills"), ("Cough", "C:Colds")]), "Flu")
    {'Flu': 1.0, 'Cough': 0.5}
    """
    categories = np.array([is_category(title) for title in memberships.titles])
    start = np.arange(len(categories)) == memberships.find(seed)
    tier = start if (start & categories).any() else (memberships.links.T @ start > 0) & categories
    seen, scores = tier.copy(), np.zeros(len(categories))
    for steps in range(depth + 1):
        members = memberships.links @ tier
        scores += members * ~categories / 2**steps
        tier = (members > 0) & categories & ~seen
        seen |= tier
    if not scores.any():
        raise WeekcastError(
            f"no page shares a category with {seed!r}: this method needs links from pages to titles like Category:Virus"
        )
    return memberships.ranking(scores)
