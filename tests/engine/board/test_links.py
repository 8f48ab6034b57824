import json

import pytest
from msgspec import structs

from tests.engine.alerting.test_copies_and_fads import DENGUE, after, said
from tests.simulated_posts import World
from weekcast.schemas.codec import decode, encode
from weekcast.schemas.events import Delete, DeleteAccount
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.alerts import AlertSettings

WITH_LINKS = Settings(alerts=AlertSettings(link_days=3))
POSTS = [
    structs.replace(post, id=f"at://did:plc:{i}/app.bsky.feed.post/k{i}", author=f"did:plc:{i}")
    for i, post in enumerate(said([f"I have had dengue for {days} days" for days in range(2, 14)]))
]
LINKS = [f"https://bsky.app/profile/did:plc:{i}/post/k{i}" for i in range(len(POSTS))]


def shown(pipeline):
    pipeline.restart()
    (alert,) = pipeline.board.alerts.raised()
    return set(pipeline.board.links.of(alert, pipeline.now))


def stored(pipeline):
    kept = b"".join(chunk for store in pipeline.stores.values() for chunk in store.values()) + encode(pipeline.outputs)
    return {link for link in LINKS if link.encode() in kept}


def test_by_default_no_link_is_kept():
    pipeline = after(POSTS)
    assert shown(pipeline) == stored(pipeline) == set()


def test_a_link_goes_with_its_post_its_account_or_its_time():
    pipeline = after([DeleteAccount("did:plc:2"), *POSTS], WITH_LINKS)
    assert shown(pipeline) == set(LINKS) - {LINKS[2]}
    assert b"bsky.app" not in encode(pipeline.outputs)

    closed = {"did": "did:plc:3", "time_us": 1, "kind": "account", "account": {"active": False, "status": "deleted"}}
    opened = {"did": "did:plc:5", "time_us": 1, "kind": "account", "account": {"active": True}}
    pipeline.send([closed, opened, Delete(POSTS[4].id)])
    pipeline.send(POSTS)
    assert shown(pipeline) == stored(pipeline) == {*LINKS[:2], *LINKS[5:]}
    assert pipeline.rejected == []

    pipeline.now += 3 * 86_400
    assert shown(pipeline) == set()
    pipeline.send([])
    assert stored(pipeline) == set()


def test_turning_links_off_drops_them():
    pipeline = after(POSTS, WITH_LINKS, partitions=1)
    pipeline.settings = Settings()
    pipeline.restart()
    pipeline.send([])
    assert stored(pipeline) == set()


@pytest.mark.parametrize(
    "message",
    [
        {"user_delete": {"id": 12, "timestamp_ms": "1"}},
        {"data": {"user_delete": {"user": {"id": "12"}, "event_at": "2022-06-27T23:49:41.839+00:00"}}},
        {
            "$type": "message",
            "payload": {"$type": "network.bsky.jetstream.subscribeEvents#account", "did": "12"}
            | {"account": {"active": False}},
        },
    ],
)
def test_each_platforms_account_deletion_is_read(message):
    assert decode(json.dumps(message).encode(), Settings().calendar, 0) == [DeleteAccount("12")]


def test_the_command_shows_links_by_a_pattern(weekcast, tmp_path):
    (config := tmp_path / "weekcast.toml").write_text(
        'state = "state"\n[alerts]\nlink_days = 1\nlink_pattern = "https://example.org/{id}"'
    )
    events = [*World(posts=200).weeks(range(9)), *said(DENGUE), DeleteAccount("planter-0")]
    weekcast("run", "-", "--config", config, input=b"\n".join(map(encode, events)))
    shown = weekcast("alerts", "show", "outbreak/GB/dengue:ill/2022-W09", "--config", config).stdout
    assert "  https://example.org/planted-1\n" in shown and "planted-0\n" not in shown
