import pytest

from tests.servers.mediawiki import API_PATH, Edition, MediaWiki
from tests.servers.threaded import serve
from weekcast.connectors.tables import read_names

EXPECTED = 'page,score\nFlu,0.1851223516\nGroße_Pest,0.1851223516\n"RTS,S",0.04978706837\n'


@pytest.mark.parametrize(
    "text",
    [
        "# Links\n\nFlu\tGro%C3%9Fe_Pest\nGro%C3%9Fe_Pest\tFlu\nGro%C3%9Fe_Pest\tRTS%2CS\nRTS%2CS\tFlu\n",
        'My links\r\nTarget;Source\r\nGroße Pest;Flu\r\nFlu;Große Pest\r\n;\r\n"RTS,S";Große Pest\r\nFlu;"RTS,S"\r\n',
        "page_id_from\tpage_title_from\tpage_id_to\tpage_title_to\n"
        "1\tFlu\t2\tGroße Pest\n2\tGroße Pest\t1\tFlu\n2\tGroße Pest\t3\tRTS,S\n3\tRTS,S\t1\tFlu\n",
    ],
)
def test_link_files_as_people_save_them(weekcast, tmp_path, text):
    (tmp_path / "links").write_text(text)
    printed = weekcast("pages", tmp_path / "links", "--seed", "Flu").stdout
    assert printed == EXPECTED
    (tmp_path / "pages.csv").write_text(printed)
    assert read_names(tmp_path / "pages.csv") == ["Flu", "Große_Pest", "RTS,S"]


def test_a_broken_row_is_reported_and_skipped(weekcast, tmp_path):
    (tmp_path / "links").write_text("a\tb\nc\nb\ta\n")
    result = weekcast("pages", tmp_path / "links", "--seed", "a", "--method", "pagerank", "--top", 1)
    assert result.stdout == "page,score\na,0.5405405405\n"
    assert "skipped 1 rows without two pages, the first on line 2" in result.stderr


def test_mistakes_are_explained(weekcast, tmp_path):
    (tmp_path / "links").write_text("nothing\n")
    assert "no links" in weekcast("pages", tmp_path / "links", "--seed", "a", exit_code=1).stderr
    assert "either" in weekcast("pages", "--seed", "a", exit_code=2).stderr


def test_pages_from_a_wiki_with_redirects(weekcast, monkeypatch):
    monkeypatch.setattr("weekcast.connectors.wikipedia.api.REQUESTS_PER_MINUTE", 60_000)
    monkeypatch.delenv("WEEKCAST_CONTACT", raising=False)
    wiki = MediaWiki(it=Edition({"Influenza": ["Piressia"], "Febbre": ["Influenza"]}, {"Piressia": "Febbre"}))
    with serve(wiki) as address:
        command = "pages", "--wiki", "it", "--seed", "Influenza", "--wiki-url", address + API_PATH, "--redirects"
        assert "--contact" in weekcast(*command, exit_code=2).stderr
        printed = weekcast(*command, "--contact", "ops@example.org").stdout
    assert printed == "page,score\nFebbre,0.1353352832\nPiressia,0.1353352832\nInfluenza,0.1353352832\n"
