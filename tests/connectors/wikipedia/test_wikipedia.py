import asyncio
import random

import pytest

from tests.servers.mediawiki import API_PATH, Edition, MediaWiki
from tests.servers.threaded import serve
from weekcast.connectors.net.http import HttpClient
from weekcast.connectors.wikipedia.related import related_pages
from weekcast.connectors.wikipedia.titles import Method, normal_title
from weekcast.models.papers.link_graph import LinkGraph
from weekcast.schemas.errors import WeekcastError


def related(wiki, *arguments, **options):
    async def find(url):
        async with HttpClient("ops@example.org") as http:
            return await related_pages(http, *arguments, url=url, **options)

    with serve(wiki) as address:
        return asyncio.run(find(address + API_PATH))


def simulated_edition(pages=120, links=7):
    """Some links go through redirects, and some lead nowhere."""
    pick = random.Random(0)
    titles = [f"Page {number}" for number in range(pages)]
    redirects = {f"Other name {number}": titles[number] for number in range(0, pages, 2)}
    return Edition({title: pick.sample([*titles, *redirects, "Unwritten"], links) for title in titles}, redirects)


@pytest.mark.parametrize("max_length", [3, 4, 5])
def test_a_crawl_finds_what_the_whole_graph_gives(max_length):
    edition, method = simulated_edition(links=12), Method(max_length=max_length)
    links = [(page, edition.redirects.get(to, to)) for page, targets in edition.links.items() for to in targets]
    found = related(MediaWiki(most=90, it=edition), "it", "other name 0", method=method, top=500)
    assert found.complete and found.seed == "Page_0"
    assert {page.title: page.score for page in found.pages} == method.rank(LinkGraph.of(links, normal_title), "Page 0")
    assert found.pages[0].redirects == ["Other_name_0"]


def test_a_small_budget_is_kept_and_gives_only_real_pages():
    edition = simulated_edition(links=40)
    wiki = MediaWiki(most=30, it=edition)
    found = related(wiki, "it", "Page 0", method=Method("pagerank"), requests=20, top=30)
    assert not found.complete
    assert found.requests == len(wiki.requests) <= 20
    assert len(found.pages) == 30
    assert {page.title for page in found.pages} <= set(map(normal_title, edition.links))


def test_an_english_title_is_translated_and_lag_is_waited_out():
    english = Edition({"Influenza": []}, {"Flu": "Influenza"}, langlinks={"Influenza": {"nl": "Griep", "fr": "Grippe"}})
    wiki = MediaWiki(lagging=2, en=english, nl=Edition({"Griep": ["Koorts"], "Koorts": ["Griep"]}))
    assert [page.title for page in related(wiki, "nl", "flu", english=True).pages] == ["Griep", "Koorts"]
    assert all("ops@example.org" in request["agent"] for request in wiki.requests)
    with pytest.raises(WeekcastError, match=r"links to de\.wikipedia"):
        related(wiki, "de", "Flu", english=True)


def test_categories_are_followed_down():
    held = {"Griep": ["Categorie:Virus"], "Categorie:RNA": ["Categorie:Virus"], "Mazelen": ["Categorie:RNA"]}
    wiki = MediaWiki(most=1, nl=Edition(categories=held | {"Categorie:Virus": [], "Kaas": ["Categorie:Eten"]}))
    for seed in ("Griep", "Categorie:Virus"):
        found = related(wiki, "nl", seed, method=Method("categories"))
        assert [(page.title, page.score) for page in found.pages] == [("Griep", 1), ("Mazelen", 0.5)]


@pytest.mark.parametrize(
    ("wiki", "language", "problem"),
    [
        (MediaWiki(it=Edition()), "it", "has no page 'Influenza'"),
        (MediaWiki(lagging=99, it=Edition()), "it", "lagged"),
        (MediaWiki(), "it/x", "not the code of a Wikipedia edition"),
        (lambda *request: (200, {}, b"[]"), "it", "not from a MediaWiki API"),
    ],
)
def test_failures_name_their_cause(wiki, language, problem):
    with pytest.raises(WeekcastError, match=problem):
        related(wiki, language, "Influenza")
