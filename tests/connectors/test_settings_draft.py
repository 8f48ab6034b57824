import tomllib
from datetime import date

import pytest

from weekcast.connectors.settings_draft import with_deployment, with_feed
from weekcast.schemas.weeks import Calendar

FEED = {"project": "it.wikipedia", "page_file": 'a "b".csv', "since": date(2020, 5, 1)}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "delay = 1 # mine",
        "feeds.retry_seconds = 2 # mine\ndelay = 1\n",
        'feeds.retry_seconds = 2 # mine\ndelay = 1\n[[feeds.rss]]\nurl = "a"\n',
        "feeds = { retry_seconds = 2 } # mine\n",
        '["feeds"] # mine\r\nretry_seconds = 2\r\n[web]\r\nport = 1\r\n',
        '[[targets]] # mine\nname = """\n[feeds]\n"""\n',
        '[[feeds.rss]] # mine\nurl = "a"\n[web]\nport = 1\n[[feeds.wikimedia]]\nproject = "de"\n',
        '[feeds] # mine\nwikimedia = [{ project = "de" }]\n',
    ],
)
def test_any_spelling_of_the_users_settings_is_kept(text):
    expected = (
        tomllib.loads(text) | {"calendar": "mmwr", "kafka": {"prefix": "p"}} | ({} if text else {"inbox": "inbox"})
    )
    feeds = expected.setdefault("feeds", {})
    feeds |= {"contact": "me", "wikimedia": [*feeds.get("wikimedia", []), FEED, FEED]}
    edited = with_deployment(text, Calendar.MMWR, {"prefix": "p", "brokers": None})
    edited = with_feed(with_feed(edited, "me", FEED), "other", FEED)
    assert tomllib.loads(edited) == expected and ("# mine" in edited or not text)
