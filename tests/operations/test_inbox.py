import gzip

import pytest

from tests.team import SETTINGS, THIS_WEEK, figures, table
from weekcast.operations.imports.inbox import Inbox
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Pageview
from weekcast.schemas.weeks import Calendar

WHOLE = table(figures(2)).encode()


@pytest.fixture
def drop(team):
    """Save a file in the inbox, look at it until it has settled, and return why it was refused."""
    team.config.write_text(SETTINGS)
    team.take(figures())
    inbox = Inbox(team.deployment, team.folder / "inbox")

    def drop(content, name="new.csv"):
        (team.folder / "inbox" / name).write_bytes(content)
        assert inbox.look() == []
        return inbox.look()

    return drop


def test_a_half_written_or_unreadable_file_changes_nothing_until_it_is_whole(team, drop):
    before = team.outcome()
    for content, cause in (
        (b"", "empty"),
        (WHOLE[: WHOLE.index(b"\n", len(WHOLE) // 2) + 1], "cut short"),
        (WHOLE[:-2], "half written"),
        (WHOLE[: WHOLE.rindex(b",") - 1], "line 111"),
        (gzip.compress(WHOLE)[:-20], "cut short"),
        (b"PK\x03\x04", "workbook"),
        (b"\x81\x8d" * 50, "UTF-8"),
    ):
        [problem] = drop(content)
        assert cause in problem and problem in (team.folder / "inbox" / "new.csv.refused.txt").read_text()
    assert drop(WHOLE, "new.csv.part") == []
    assert team.outcome() == before
    assert drop(WHOLE) == []
    assert team.held() == figures(2)
    assert [path.name for path in (team.folder / "inbox").glob("*.txt")] == ["new.csv.imported.txt"]


def test_a_restart_does_not_import_again_what_was_undone(team, drop):
    drop(WHOLE)
    team.run("import", "--undo")
    restarted = Inbox(team.deployment, team.folder / "inbox")
    assert restarted.look() + restarted.look() == []
    assert team.held() == figures()


def test_files_from_a_program_that_writes_no_last_line_break_are_taken(team, drop):
    team.take(WHOLE.decode().rstrip())
    assert drop(table(figures(1)).encode().rstrip()) == []
    assert team.held() == figures(1)


def test_a_file_of_events_counts_once_however_it_grows(team, drop):
    hit = encode(Pageview(Calendar.ISO.start(THIS_WEEK - 2), "it.wikipedia", "Febbre")) + b"\n"
    assert "half written" in drop(hit * 2 + hit[:20], "hits.jsonl")[0]
    assert not team.deployment.board().counts.activity
    assert drop(hit * 3, "hits.jsonl") + drop(hit * 5, "hits.jsonl") == []
    assert team.deployment.board().counts.week("pageview/it.wikipedia", THIS_WEEK - 2)["all"]["Febbre"] == 5
