import io
import tarfile

import pytest

from tests.servers.threaded import serve
from weekcast.connectors.formats.flutn import COMMIT, COUNTRIES


def archive(leave_out="nothing"):
    """Made-up numbers in the repository's layout."""
    files = {"README.md": "", "../escape.txt": ""}
    for country in COUNTRIES:
        views = f"data/wikipedia_{country}"
        files |= {
            f"{views}/pagerank/2015.csv": "Week,Febbre,1918\n2015-52,9.0,\n2015-53,8.0,0.0\n",
            f"{views}/pagerank/2016.csv": "Week,1918,Febbre\n2016-01,2.0,\n2016-53,,5.0\n",
            f"{views}/cyclerank/2016.csv": "Week,Febbre\n2016-01,70.0\n",
            f"{views}/new_data/2016.csv": 'Week,"RTS,S",Virus_(biologia)\n2016-01,3.0,4.0\n',
            f"{views}/pageviews/2016.csv": "Week,Other\n2016-01,1.0\n",
            f"data/{country}/new_data/2015_2016.csv": "week,incidence\n2015-51,\n2015-52,2.11\n2016-01,2.39\n",
            f"data/keywords/keywords_{country}.txt": "Virus_\\(biologia\\)\n",
            f"data/keywords/keywords_pagerank_{country}.txt": "Febbre\n1918\n",
            f"data/keywords/keywords_cyclerank_{country}.txt": "Febbre\n",
        }
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            if leave_out not in name:
                member = tarfile.TarInfo(f"influenza-{COMMIT}/{name}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def fetch(weekcast, folder, body, *options, status=200, exit_code=0):
    with serve(lambda *request: (status, {}, body)) as address:
        return weekcast("fetch", folder, "--url", address, *options, exit_code=exit_code)


def test_the_archive_becomes_backtest_tables(weekcast, tmp_path):
    fetch(weekcast, tmp_path / "data", archive())
    italy = tmp_path / "data/wiki-italy"
    assert (italy / "signals.csv").read_text().splitlines() == [
        'week,1918,Febbre,"RTS,S",Virus_(biologia)',
        "2015-W52,,9,,",
        "2015-W53,,13,,",
        "2016-W01,2,,3,4",
    ]
    assert (italy / "official.csv").read_text() == "week,value\n2015-W52,2.11\n2016-W01,2.39\n"
    assert (italy / "pages-categories.txt").read_text() == "Virus_(biologia)\n"
    assert sum(path.is_file() for path in tmp_path.rglob("*")) == 5 * len(COUNTRIES)


def test_an_edited_file_is_kept_unless_forced(weekcast, tmp_path):
    fetch(weekcast, tmp_path, archive())
    fetch(weekcast, tmp_path, archive())
    edited = tmp_path / "wiki-germany/official.csv"
    edited.write_text("mine")
    assert "--force" in fetch(weekcast, tmp_path, archive(), exit_code=1).stderr
    assert edited.read_text() == "mine"
    fetch(weekcast, tmp_path, archive(), "--force")
    assert edited.read_text() != "mine"


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        (b"<html>", 200, "not a whole tar.gz"),
        (archive()[:400], 200, "not a whole tar.gz"),
        (archive(leave_out="italy/new_data"), 200, "has no data/wikipedia_italy/new_data"),
        (b"", 404, "HTTP 404"),
    ],
    ids=["page", "cut short", "incomplete", "gone"],
)
def test_a_bad_download_writes_nothing(weekcast, tmp_path, body, status, problem):
    assert problem in fetch(weekcast, tmp_path, body, status=status, exit_code=1).stderr
    assert not list(tmp_path.iterdir())
