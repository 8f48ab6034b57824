import pytest

from weekcast.connectors.formats.news_feeds import parse_news
from weekcast.schemas.times import format_time


def rss(*items, channel=""):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel>{channel}{body}</channel></rss>'.encode()


def times(*dates, channel=""):
    items = (f"<title>Item {i}</title><pubDate>{date}</pubDate>" for i, date in enumerate(dates))
    return [format_time(article.time) for article in parse_news(rss(*items, channel=channel), "feed.xml")]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2026/12/28", "2026-12-28T00:00:00Z"),
        ("28-12-2026 10:30", "2026-12-28T10:30:00Z"),
        ("03.12.2026", "2026-12-03T00:00:00Z"),
        ("1798452000", "2026-12-28T10:00:00Z"),
        ("1798452000123", "2026-12-28T10:00:00Z"),
        ("Mon, 28 Dec 2026 00:30:00 CET", "2026-12-27T23:30:00Z"),
        ("Mon, 28 Dec 2026 08:00:00 JST", "2026-12-27T23:00:00Z"),
        ("Mon, 28 Dec 2026 10:00:00 EST", "2026-12-28T15:00:00Z"),
        ("Mon, 28 Dec 26 10:00:00 GMT", "2026-12-28T10:00:00Z"),
        ("Mon, 28 Dec 2026 10:00:00 +0100 (CET)", "2026-12-28T09:00:00Z"),
        ("Seg, 28 Dez 2026 10:00:00 -0300", "2026-12-28T13:00:00Z"),
        ("December 28, 2026 3:00 PM", "2026-12-28T15:00:00Z"),
        ("December 28, 2026 3:00 PM CET", "2026-12-28T14:00:00Z"),
        ("2026-12-28 10:00:00 JST", "2026-12-28T01:00:00Z"),
        ("2026-12-28T10:00:00.5+05:30", "2026-12-28T04:30:00Z"),
        ("Mon Dec 28 10:00:00 2026", "2026-12-28T10:00:00Z"),
    ],
)
def test_dates_are_read_as_feeds_write_them(written, time):
    assert times(written) == [time]


def test_day_and_month_are_told_apart_by_other_dates_or_the_language_and_never_guessed(caplog):
    assert times("03-12-2026", "28-11-2026")[0] == "2026-12-03T00:00:00Z"
    assert times("03-12-2026", "02-28-2026")[0] == "2026-03-12T00:00:00Z"
    assert times("03-12-2026", channel="<language>nl-NL</language>") == ["2026-12-03T00:00:00Z"]
    assert times("03-12-2026", "04-12-2026") == []
    assert "skipped 2 entries with a date that may be day first or month first, such as `03-12-2026`" in caplog.text


@pytest.mark.parametrize("day", ["Mon, 28 Dec 2026", "2026-12-28"])
@pytest.mark.parametrize(
    "clock",
    ["11:00 cet", "11:00:00 Europe/Rome", "12:00 GMT+2", "12:00:00 +02", "3:30 PM UTC+05:30", "11:00 +0100 (X)"],
)
def test_a_zone_is_read_in_any_spelling(day, clock, caplog):
    assert times(f"{day} {clock}") == ["2026-12-28T10:00:00Z"] and not caplog.text


def test_a_zone_may_stand_before_the_year_and_go_by_the_feeds_region():
    assert times("Mon Dec 28 11:00:00 CET 2026") == ["2026-12-28T10:00:00Z"]
    feed = rss("<title>a</title><pubDate>Mon, 28 Dec 2026 10:00:00 CST</pubDate>")
    [china], [texas] = (parse_news(feed, "feed.xml", region) for region in ("CN", "US-TX"))
    assert texas.time - china.time == 14 * 3600


@pytest.mark.parametrize("zone", ["XYT", "CHADT", "МСК", "Hora de Lima", "Mars/Olympus"])
def test_an_unknown_zone_is_named_and_keeps_the_local_date(zone, caplog):
    assert times(f"2026-12-27 23:30 {zone}") == ["2026-12-27T23:30:00Z"]
    assert f"unknown time zone `{zone}`" in caplog.text


def test_items_that_share_a_link_have_ids_of_their_own_that_last():
    def ids(*titles, link="https://example.org/alerts", channel=""):
        items = (f"<title>{title}</title><link>{link}</link>" for title in titles)
        return [article.id for article in parse_news(rss(*items, channel=channel), "feed.xml", now=1.7e9)]

    assert len(set(ids("Cholera", "Measles"))) == 2
    assert ids("Cholera", "Measles")[1] == ids("Measles", "Polio")[0]
    assert ids("Cholera") == ["https://example.org/alerts"]
    home = "<link>https://example.org/alerts</link>"
    assert ids("Cholera", channel=home) != ids("Measles", channel=home)


@pytest.mark.parametrize(
    ("source", "head"),
    [
        ("https://example.org/news/feed.xml", ""),
        ("saved.xml", '<link rel="self" href="https://example.org/news/atom"/>'),
    ],
)
def test_relative_atom_links_are_resolved(source, head):
    entry = '<entry><id>7</id><title>Cholera</title><link href="2026/cholera"/></entry>'
    document = f'<feed xmlns="http://www.w3.org/2005/Atom">{head}{entry}</feed>'.encode()
    assert [article.url for article in parse_news(document, source, now=1.7e9)] == [
        "https://example.org/news/2026/cholera"
    ]
