import time

import pytest

from tests.servers.jetstream import Jetstream, commit
from weekcast.connectors.net.http import HttpError

START = time.time() - 3_600


def posts(first, last):
    return [commit(number, START + 300 * number) for number in range(first, last)]


def numbers(events):
    return [int(event["id"].rpartition("/r")[2]) for event in events]


def bluesky(*urls, **more):
    return {"bluesky": {"urls": urls, "silence_seconds": 0.15} | more}


@pytest.mark.parametrize("protocol", ["v1", "v2"])
def test_each_post_arrives_once_through_every_kind_of_failure(follower, protocol):
    faults = [("refuse", 429), ("close", 3), ("stall", 3), ("error", 3), ("refuse", 503), ("garbage", 2)]
    with Jetstream(posts(0, 12), faults).serve() as urls:
        events = follower.until(12, **bluesky(getattr(urls, protocol)))
    assert numbers(events) == list(range(12))
    assert {event["feed"] for event in events} == {"bluesky"}


def test_a_restart_resumes_just_before_the_cursor_in_the_other_protocol(follower):
    server = Jetstream(posts(0, 5))
    with server.serve() as urls:
        follower.until(5, **bluesky(urls.v1))
        server.commits += posts(5, 8)
        assert numbers(follower.until(4, **bluesky(urls.v2))) == [4, 5, 6, 7]


def test_the_cursor_stays_put_when_delivery_fails(follower):
    async def refuse(records):
        raise BrokenPipeError

    with Jetstream(posts(0, 3)).serve() as urls:
        with pytest.raises(BrokenPipeError):
            follower.until(1, deliver=refuse, **bluesky(urls.v2))
        assert numbers(follower.until(3, **bluesky(urls.v2))) == [0, 1, 2]


def test_failing_over_does_not_count_a_post_again_at_the_other_servers_time(follower):
    later = [commit(number, START + 300 * number + 2) for number in range(6)]
    with Jetstream(posts(0, 6), [("close", 3)]).serve() as one, Jetstream(later).serve() as other:
        assert numbers(follower.until(6, **bluesky(one.v2, other.v1))) == list(range(6))


def test_a_closed_account_is_passed_on(follower):
    frames = [
        {"did": f"did:plc:{active}", "time_us": round(START * 1e6), "kind": "account", "account": {"active": active}}
        for active in (True, False)
    ]
    with Jetstream(frames).serve() as urls:
        assert follower.until(1, **bluesky(urls.v1)) == [{"type": "delete_account", "author": "did:plc:False"}]


def test_deletes_pass_the_language_filter_and_backdated_posts_are_set_aside(follower, caplog):
    commits = [
        commit(0, START, lang="pt-BR"),
        commit(1, START + 1, lang="en"),
        commit(2, START + 2, lang="pt", created=1.5e9),
        commit(0, START + 3, operation="delete"),
    ]
    with Jetstream(commits).serve() as urls:
        events = follower.until(2, **bluesky(urls.v2, languages=["PT"]))
    assert [(event["type"], number) for event, number in zip(events, numbers(events), strict=True)] == [
        ("post", 0),
        ("delete", 0),
    ]
    assert "backdated" in caplog.text


def test_a_gap_that_the_server_cannot_fill_is_reported(follower, caplog):
    server = Jetstream(posts(0, 2))
    with server.serve() as urls:
        follower.until(2, **bluesky(urls.v2))
        server.commits, server.floor_us = posts(0, 6), posts(5, 6)[0]["time_us"]
        assert numbers(follower.until(1, **bluesky(urls.v2))) == [5]
    assert "no longer has the posts" in caplog.text


def test_a_refusal_at_the_start_ends_a_strict_run(follower):
    with Jetstream(faults=[("refuse", 403)]).serve() as urls, pytest.raises(HttpError, match="403"):
        follower.until(1, strict=True, **bluesky(urls.v2))


def test_a_server_that_replays_its_whole_segment_for_a_time_is_resumed_by_number(follower):
    server = Jetstream(posts(0, 9), [("close", 3)] * 9, one_segment=True)
    with server.serve() as urls, Jetstream().serve() as spare:
        assert numbers(follower.until(9, **bluesky(urls.v2, spare.v2))) == list(range(9))
    assert [query.get("cursor") for query in server.queries[:4]] == [None, "3", "5", "7"]


def test_a_server_that_has_numbered_its_events_anew_is_resumed_by_time(follower):
    server = Jetstream(posts(0, 3))
    server.first_seq = 1_000
    with server.serve() as urls:
        follower.until(3, **bluesky(urls.v2))
        server.commits, server.first_seq = posts(0, 8), 1
        assert numbers(follower.until(6, **bluesky(urls.v2))) == [2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("protocol", ["v1", "v2"])
def test_posts_out_of_order_at_a_disconnect_are_not_lost(follower, caplog, protocol):
    seconds = [100, 40, 900, 600, 1_500, 1_100]
    commits = [commit(number, START + after) for number, after in enumerate(seconds)]
    # The second comes within the usual rewind. The fourth shows that a longer one is needed, which saves the last.
    with Jetstream(commits, [("close", 1), ("close", 5)]).serve() as urls:
        assert numbers(follower.until(6, **bluesky(getattr(urls, protocol)))) == list(range(6))
    assert "300 s out of order" in caplog.text
