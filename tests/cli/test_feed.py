import json
import signal
import subprocess
import sys
import time

from tests.servers.delphi import Delphi
from tests.servers.jetstream import Jetstream, commit
from tests.servers.threaded import serve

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
