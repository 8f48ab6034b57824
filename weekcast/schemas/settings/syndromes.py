"""How new syndromes are looked for."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from weekcast.schemas.settings.base import Section


class SyndromeSettings(Section, frozen=True):
    """The `[syndromes]` table."""

    enabled: bool = True
    min_authors: Annotated[int, Meta(ge=5)] = 5
    """The fewest authors in a region who must share a pattern. Fewer than five could point to a person."""
    first_person: Annotated[float, Meta(ge=1, le=100)] = 1.802
    """The paper's α: the weight of a post in the first person singular."""
    co_occurrence: Annotated[float, Meta(ge=1, le=100)] = 1.524
    """The paper's β: the weight of an author's posts when one of them holds two health terms."""
    similarity: Annotated[float, Meta(gt=0, le=1)] = 0.8
    """The paper's δ: the mean cosine similarity from which a known illness explains an author's symptoms."""
    known: Path | None = None
    """Clusters of known illness and hidden expressions, as `weekcast syndromes --save` writes them."""
    every_post: bool = False
    """Weigh every post, as the paper does, and not only those that name a symptom. This is several times slower."""
