import time
from html import escape

import pytest

from tests.servers.threaded import serve
from weekcast.schemas.errors import WeekcastError


def item(number, date="Mon, 15 Jan 2024 10:00:00 +0100"):
    summary = escape("<p>Saúde <script>x()</script><b>hoje</b></p>")
    return (
        f"<item><guid isPermaLink='false'>{number}</guid><link>https://example.org/{number}</link>"
        f"<title>Gripe {number}</title><description>{summary}</description><pubDate>{date}</pubDate></item>"
    )


class Site:
    def __init__(self, *items):
        self.items, self.end, self.statuses = list(items), "</channel></rss>", []

    def __call__(self, path, query, headers):
        tag = f'"{len(self.items)}"'
        self.statuses.append(304 if headers.get("If-None-Match") == tag else 200)
        body = f"<?xml version='1.0' encoding='ISO-8859-1'?><rss version='2.0'><channel>{''.join(self.items)}{self.end}"
        return self.statuses[-1], {"ETag": tag}, body.encode("latin-1") if self.statuses[-1] == 200 else b""


def test_each_entry_is_delivered_once_as_plain_text(follower):
    site = Site(item(1))
    with serve(site) as url:
        (first,) = follower.once(rss=[{"url": url, "region": "br"}])
        assert follower.once(rss=[{"url": url}]) == []
        site.items.append(item(2, "Seg, 24 Set 2018 19:18:49 -0300"))
        (second,) = follower.once(rss=[{"url": url}])
    assert (first["id"], first["text"], first["time"], first["region"]) == (
        "example.org#1",
        "Saúde hoje",
        1705309200,
        "BR",
    )
    assert (second["title"], second["time"]) == ("Gripe 2", 1537827529)
    assert site.statuses == [200, 304, 200]


def test_an_entry_with_no_date_or_a_future_one_is_dated_when_first_seen(follower):
    with serve(Site(item(1, ""), item(2, "Mon, 15 Jan 2080 10:00:00 GMT"))) as url:
        times = [event["time"] for event in follower.once(rss=[{"url": url}])]
    assert times == pytest.approx([time.time()] * 2, abs=60)


def test_a_broken_feed_is_named_and_does_not_stop_the_others(follower):
    cut = Site(item(1))
    cut.end = "<item><title>Gri"
    with serve(cut) as broken, serve(lambda *_: (200, {}, b"<html></html>")) as page, serve(Site(item(2))) as good:
        tables = [{"url": url} for url in (f"{broken}/?key=secret", page, good)]
        assert [event["title"] for event in follower.until(1, rss=tables)] == ["Gripe 2"]
        with pytest.raises(WeekcastError, match=r"cut short\n.*not an RSS or Atom feed") as error:
            follower.once(rss=tables)
    assert "secret" not in str(error.value)


def test_a_damaged_cursor_is_named(follower):
    with serve(Site(item(1))) as url:
        follower.once(rss=[{"url": url}])
        (cursor,) = follower.folder.iterdir()
        cursor.write_text("{")
        with pytest.raises(WeekcastError, match="cursor is damaged"):
            follower.once(rss=[{"url": url}])
