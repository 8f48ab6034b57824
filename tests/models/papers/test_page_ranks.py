from collections import Counter
from itertools import permutations, product
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.models.papers.categories import category_members
from weekcast.models.papers.link_graph import LinkGraph
from weekcast.models.papers.page_ranks import cyclerank, pagerank
from weekcast.schemas.errors import WeekcastError

PAGES = "abcdefg"
LINKS = st.lists(st.tuples(st.sampled_from(PAGES), st.sampled_from(PAGES)), min_size=12, max_size=60)
SEED_CYCLE = [("a", "b"), ("b", "a")]


@given(LINKS, st.integers(2, 7))
def test_cyclerank_equals_listing_every_cycle(links, max_length):
    links = [*links, *SEED_CYCLE]
    expected = Counter()
    for length in range(2, max_length + 1):
        for others in permutations(PAGES[1:], length - 1):
            if all(link in links for link in zip(("a", *others), (*others, "a"), strict=True)):
                expected.update(dict.fromkeys(("a", *others), exp(-length)))
    assert cyclerank(LinkGraph.of(links), "a", max_length) == pytest.approx(dict(expected))


@given(LINKS, st.floats(0.1, 0.95))
def test_pagerank_solves_its_equation(links, damping):
    graph = LinkGraph.of([*SEED_CYCLE, *links])
    follow = graph.links.toarray()
    follow[follow.sum(axis=1) == 0, 0] = 1
    identity = np.eye(len(follow))
    exact = np.linalg.solve(identity - damping * (follow / follow.sum(axis=1)[:, None]).T, (1 - damping) * identity[0])
    scores = pagerank(graph, "a", damping)
    assert [scores.get(title, 0) for title in graph.titles] == pytest.approx(exact, abs=1e-8)


@given(LINKS)
def test_the_order_of_the_links_does_not_matter(links):
    links = [*links, *SEED_CYCLE]
    assert list(cyclerank(LinkGraph.of(links), "a").items()) == list(cyclerank(LinkGraph.of(links[::-1]), "a").items())


def test_a_seed_on_no_cycle_says_what_to_try():
    with pytest.raises(WeekcastError, match="no cycle of up to 2 links"):
        cyclerank(LinkGraph.of(["ab", "bc", "ca"]), "a", 2)


def test_hopeless_work_is_refused_at_once():
    with pytest.raises(WeekcastError, match="use at most 6"):
        cyclerank(LinkGraph.of(product(map(str, range(100)), repeat=2)), "0", 10)


def test_an_absent_seed_gets_suggestions():
    graph = LinkGraph.of([("Influenza", "Fever")])
    assert graph.find("influenza") == 0
    with pytest.raises(WeekcastError, match="did you mean Influenza"):
        graph.find("Influensa")


def test_categories_stop_at_the_depth_and_survive_a_loop():
    graph = LinkGraph.of([("Flu", "C:A"), ("C:B", "C:A"), ("C:A", "C:B"), ("C:C", "C:B"), ("Cold", "C:C")])
    assert category_members(graph, "C:A", depth=1) == {"Flu": 1}
    assert category_members(graph, "C:A", depth=9) == {"Flu": 1, "Cold": 0.25}
    with pytest.raises(WeekcastError, match="Category:Virus"):
        category_members(LinkGraph.of(["ab", "cb"]), "a")
