from threading import Timer

import pytest

from tests.servers.mastodon import Mastodon, frame, status
from weekcast.connectors.feeds import mastodon, second_looks
from weekcast.schemas.errors import WeekcastError


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")


def table(url, **more):
    return {"url": url, "token_env": "TOKEN", "silence_seconds": 0.15} | more


def ids(events):
    return [int(event["id"].removeprefix("mastodon:")) for event in events]


def test_the_stream_gives_posts_edits_and_deletes_but_no_bots_or_repeats(follower):
    edit = status(2, content="changed", edited_at="2024-01-16T11:00:00Z")
    frames = [frame("update", status(1)), frame("update", status(2)), frame("update", status(3, bot=True))]
    frames += [{"event": "filters_changed"}, {"event": "update", "payload": "{"}, frame("status.update", edit)]
    with Mastodon([status(1)], [*frames, frame("delete", "1")]).serve() as url:
        events = follower.until(4, mastodon=[table(url, name="home")])
    assert ids(events) == [1, 2, 2, 1]
    assert [event.get("text") for event in events] == ["post 1 & more", "post 2 & more", "changed", None]
    assert events[0]["feed"] == "home"


@pytest.mark.parametrize("token_env", ["TOKEN", None])
def test_what_was_missed_is_read_from_the_timeline_page_by_page(follower, token_env):
    server = Mastodon([status(8), status(9)])
    with server.serve() as url:
        follower.until(2, mastodon=[table(url, token_env=token_env)])
        server.statuses += map(status, range(10, 110))
        assert ids(follower.until(100, mastodon=[table(url, token_env=token_env)])) == list(range(10, 110))


@pytest.mark.parametrize("token_env", ["TOKEN", None])
@pytest.mark.parametrize("lookups", [("many", "one"), ("one",), ()])
def test_deletions_and_edits_that_no_stream_told_of_are_looked_up(follower, monkeypatch, token_env, lookups):
    monkeypatch.setattr(second_looks, "_LEAST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(mastodon, "_LOOKUP_SECONDS", 0.001)
    server = Mastodon(map(status, range(1, 31)), lookups=lookups)
    later = [status(1, content="changed", edited_at="2024-01-16T11:00:00Z"), *server.statuses[2:]]
    events, collect = [], follower._collector

    async def deliver(records):
        await collect(events)(records)
        server.statuses = later if lookups else [*later, status(31)]

    with server.serve() as url:
        wanted = 32 if lookups else 31
        follower.until(
            wanted, deliver, events=events, mastodon=[table(url, token_env=token_env, interval_seconds=0.02)]
        )
    found = {(event["type"], event["id"], event.get("text")) for event in events[30:]}
    expected = {("post", "mastodon:1", "changed"), ("delete", "mastodon:2", None)}
    assert found == (expected if lookups else {("post", "mastodon:31", "post 31 & more")})


def test_a_post_is_looked_up_ever_more_rarely_and_only_after_a_gap():
    looks, times = second_looks.SecondLooks(), []
    looks.add("1", 0)
    assert not looks.due(600, 20)
    for now in range(60, 10 * 86_400, 60):
        looks.unwatched_until = now
        times += [now] * len(due := looks.due(now, 20))
        looks.looked_at(due, now)
    assert times[:4] == [60, 120, 240, 480] and len(times) < 20 and times[-1] <= 7 * 86_400


def test_a_silent_stream_is_made_up_for_by_the_timeline(follower):
    server = Mastodon([status(1)])
    Timer(0.1, server.statuses.append, [status(2)]).start()
    with server.serve() as url:
        assert ids(follower.until(2, mastodon=[table(url, hashtag="#grippe")])) == [1, 2]
    assert "tag=grippe" in server.requests[0] and "/tag/grippe" in server.requests[1]


def test_a_post_on_two_servers_counts_once(follower):
    uri = "https://example.org/statuses/shared"
    with Mastodon([status(1, uri), status(2)]).serve() as one, Mastodon([status(7, uri), status(8)]).serve() as other:
        assert set(ids(follower.until(3, mastodon=[table(one), table(other)]))) in ({1, 2, 8}, {7, 2, 8})


@pytest.mark.parametrize(
    "server, token_env, message",
    [
        (Mastodon(token="other"), "TOKEN", "HTTP 401"),
        (Mastodon(access="disabled"), "TOKEN", "turned this timeline off"),
        (Mastodon(), "UNSET_TOKEN", "UNSET_TOKEN holds no token"),
    ],
)
def test_refusals_name_their_cause(follower, server, token_env, message):
    with server.serve() as url, pytest.raises(WeekcastError, match=message):
        follower.until(1, strict=True, mastodon=[table(url, token_env=token_env)])


@pytest.mark.parametrize(("unsearchable", "kept"), [(False, [3, 4]), (True, [2, 3, 4])])
def test_an_authors_choice_not_to_be_indexed_is_honoured(follower, unsearchable, kept):
    choices = [{"noindex": True, "indexable": True}, {"indexable": False}, {"noindex": False, "indexable": True}, {}]
    statuses = [status(number, account={"acct": "a"} | choice) for number, choice in enumerate(choices, 1)]
    with Mastodon(statuses).serve() as url:
        assert ids(follower.until(len(kept), mastodon=[table(url, unsearchable=unsearchable)])) == kept
