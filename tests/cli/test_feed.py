import json
import signal
import subprocess
import sys
import time

import pytest

from tests.servers.delphi import Delphi
from tests.servers.jetstream import Jetstream, commit
from tests.servers.threaded import serve
from tools.processes import DEADLINE_SECONDS, WEEKCAST

ROWS = [("2026-01-09", "nation", "us", "2026-01-03", 7.2), ("2026-01-09", "state", "pa", "2026-01-03", 5)]


def regions(result):
    return [json.loads(line)["region"] for line in result.stdout.splitlines()]


def test_flags_override_the_settings_and_the_cursor_is_kept(weekcast, tmp_path):
    config, cursors = tmp_path / "weekcast.toml", tmp_path / "cursors"
    with serve(Delphi(ROWS)) as url:
        config.write_text(f'calendar = "mmwr"\n[feeds.delphi]\nurl = "{url}"\n')
        common = ("--config", config, "--once", "--cursors", cursors)
        assert regions(weekcast("feed", "all", *common)) == ["US"]
        assert regions(weekcast("feed", "delphi", "--region", "states", *common)) == ["US-PA"]
        assert "--calendar mmwr" in weekcast("feed", "all", *common, "--calendar", "iso", exit_code=1).stderr
        assert regions(weekcast("feed", "delphi", "--url", url, "--once", "--no-cursor")) == ["US"]
    assert len(list(cursors.rglob("*.json"))) == 2


def test_a_feed_that_is_not_fully_named_is_refused(weekcast):
    assert "have no feed" in weekcast("feed", "all", exit_code=1).stderr
    assert "give the URL" in weekcast("feed", "rss", exit_code=2).stderr
    assert "needs `pages`" in weekcast("feed", "wikimedia", "it", exit_code=2).stderr


def test_posts_are_printed_as_they_come_and_an_interrupt_ends_cleanly(tmp_path):
    with Jetstream([commit(1, time.time(), "I have a fever")]).serve() as urls:
        command = [sys.executable, "-c", "from weekcast.cli.main import main; main()", "feed", "bluesky"]
        command += ["--url", urls.v2, "--cursors", str(tmp_path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as feed:
            line = feed.stdout.readline()
            feed.send_signal(signal.SIGTERM)
            assert (feed.wait(20), feed.stderr.read()) == (0, "Delivered 1 event.\n")
    assert json.loads(line)["text"] == "I have a fever"


DIES_UNSTORED = """
import os
from weekcast.cli.main import main
from weekcast.connectors.storage.folder import Folder

Folder.commit = lambda *arguments: os._exit(9)
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has locks on pipes")
def test_a_piped_feed_moves_its_cursor_only_once_the_run_has_stored_the_events(weekcast, tmp_path):
    cursors, state = tmp_path / "cursors", tmp_path / "state"

    def exit_codes(reader):
        command = [*WEEKCAST, "feed", "delphi", "--url", url, "--once", "--cursors", cursors]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as feed:
            with feed.stdout:
                run = subprocess.Popen([*reader, "run", "-", "--out", state], stdin=feed.stdout)
            return feed.wait(DEADLINE_SECONDS), run.wait(DEADLINE_SECONDS)

    with serve(Delphi(ROWS)) as url:
        assert exit_codes([sys.executable, "-c", DIES_UNSTORED]) == (1, 9)
        assert not list(cursors.rglob("*.json"))
        assert exit_codes(WEEKCAST) == (0, 0)
    assert list(cursors.rglob("*.json"))
    assert "7.2" in weekcast("export", "official", "--state", state).stdout
