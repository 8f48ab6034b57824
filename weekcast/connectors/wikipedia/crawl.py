"""Read the part of a wiki around a seed page, the most telling pages first."""

from collections import Counter

from weekcast.connectors.wikipedia.api import Budget, Wiki
from weekcast.models.papers.categories import is_category
from weekcast.models.papers.link_graph import LinkGraph


async def crawl_links(wiki: Wiki, seed: str, aliases: list[str], hops: int, budget: Budget) -> LinkGraph:
    """The links of pages less than `hops` from the seed, and links to the seed, whose redirects are `aliases`.

    If the budget lasts, that holds every cycle of up to `hops` + 1 pages through the seed. Otherwise pages that link
    back to the seed have been read first, then those that the most pages link to.
    """
    # A much-linked seed must leave requests for the rest.
    share = Budget(budget.left // 4)
    budget.left -= share.left
    incoming = await wiki.links_to([seed, *aliases], share)
    budget.left += share.left
    budget.ran_out |= share.ran_out

    links: dict[str, list[str]] = {}
    renamed = dict.fromkeys(aliases, seed)
    frontier, asked = [seed], set()
    for _ in range(hops):
        asked.update(frontier)
        found = await wiki.listing("links", frontier, budget)
        links |= found.pages
        renamed |= found.renamed
        linked = Counter(renamed.get(target, target) for targets in found.pages.values() for target in targets)
        frontier = sorted(
            linked.keys() - links.keys() - asked, key=lambda title: (title not in incoming, -linked[title], title)
        )
    if frontier:
        # The last page of a cycle may be linked under another name.
        found = await wiki.listing("redirects", sorted(incoming), budget)
        renamed |= {alias: page for page, names in found.pages.items() for alias in names}
    pairs = [(page, target) for page, targets in links.items() for target in targets]
    return LinkGraph.of(
        [(seed, seed), *pairs, *((page, seed) for page in sorted(incoming))], lambda t: renamed.get(t, t)
    )


async def crawl_categories(wiki: Wiki, seed: str, depth: int, budget: Budget) -> LinkGraph:
    """Links from members to their categories: the seed's, or the seed itself if it is one, and `depth` steps down."""
    frontier = [seed] if is_category(seed) else (await wiki.listing("categories", [seed], budget)).pages.get(seed, [])
    pairs, seen = [(seed, category) for category in [seed, *frontier]], set(frontier)
    for _ in range(depth + 1):
        members = [(member, category) for category in frontier for member in await wiki.members(category, budget)]
        pairs += members
        frontier = sorted({member for member, _ in members if is_category(member)} - seen)
        seen.update(frontier)
    return LinkGraph.of(pairs)
