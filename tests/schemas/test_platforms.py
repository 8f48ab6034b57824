import copy
from unittest.mock import patch

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weekcast.schemas.codec import decode, decode_quickly
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Delete, Post
from weekcast.schemas.platforms import DamagedPage, from_platform
from weekcast.schemas.weeks import Calendar

NOON, NOON_TEXT = 1_704_283_200, "2024-01-03T12:00:00.000Z"
ID = str((NOON * 1000 - 1_288_834_974_657) << 22)
LONG = "fever &amp; chills, in full"
TWEET = Post(
    ID, NOON, "fever & chills, in full", "7", "Leeds", lang="en", coordinates=(-97.7, 30.3), place="Austin, TX, US"
)
PLACE = {"id": "p", "full_name": "Austin, TX", "country_code": "US"}
POINT = {"type": "Point", "coordinates": [-97.7, 30.3]}

V1 = {
    "id": 1.7e18, "id_str": ID, "created_at": "Wed Jan 03 12:00:00 +0000 2024", "text": "fever…", "lang": "en",
    "extended_tweet": {"full_text": LONG}, "user": {"id_str": "7", "location": "Leeds"},
    "coordinates": POINT, "place": PLACE,
}  # fmt: skip
V2 = {
    "id": ID, "created_at": NOON_TEXT, "text": "fever…", "note_tweet": {"text": LONG}, "author_id": "7", "lang": "en",
    "geo": {"place_id": "p", "coordinates": POINT}, "edit_history_tweet_ids": [ID],
}  # fmt: skip
V2_INCLUDES = {"users": [{"id": "7", "location": "Leeds"}], "places": [PLACE], "tweets": [V2 | {"id": "5"}]}
V2_PAGE = {"data": [V2], "includes": V2_INCLUDES}
V2_FLAT = V2 | {"author": {"id": "7", "location": "Leeds"}, "geo": V2["geo"] | PLACE}
GNIP = {
    "id": f"tag:search.twitter.com,2005:{ID}", "objectType": "activity", "verb": "post", "postedTime": NOON_TEXT,
    "body": "fever…", "long_object": {"body": LONG}, "twitter_lang": "en", "geo": {"coordinates": [30.3, -97.7]},
    "actor": {"id": "id:twitter.com:7", "location": {"displayName": "Leeds"}},
    "location": {"displayName": "Austin, TX", "twitter_country_code": "US"},
}  # fmt: skip
STATUS = {
    "id": "11", "created_at": NOON_TEXT, "language": "en", "spoiler_text": "health", "reblog": None,
    "content": '<p>I&#39;m ill<br>with <a href="https://social.example/tags/flu">#<span>flu</span></a></p><p>&lt;3</p>',
    "account": {"acct": "a", "url": "https://social.example/@a"},
}  # fmt: skip
BLUESKY_ID = "at://did:plc:a/app.bsky.feed.post/3k"


def commit(operation="create", collection="app.bsky.feed.post", written="2024-01-03T11:59:58Z"):
    record = {} if operation == "delete" else {"record": {"text": "flu", "createdAt": written, "langs": ["en"]}}
    return {"operation": operation, "collection": collection, "rkey": "3k"} | record


def jetstream_v1(fields):
    return {"did": "did:plc:a", "time_us": NOON * 10**6, "kind": "commit", "commit": fields}


def jetstream_v2(fields):
    envelope = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "did": "did:plc:a", "time": NOON_TEXT}
    return {"$type": "message", "payload": envelope | fields}


def frame(event, payload):
    return {"stream": ["public"], "event": event, "payload": orjson.dumps(payload).decode()}


def events(value):
    return decode(orjson.dumps(value), Calendar.ISO, arrival=2e9)


@pytest.mark.parametrize(
    "value", [V1, [V1], {"statuses": [V1]}, V2_PAGE, {"data": V2, "includes": V2_INCLUDES}, V2_FLAT, GNIP]
)
def test_a_tweet_is_the_same_in_every_format(value):
    assert events(value) == [TWEET]


@pytest.mark.parametrize(
    "value",
    [
        {"delete": {"status": {"id": int(ID), "id_str": ID, "user_id_str": "7"}}},
        {"data": {"delete": {"tweet": {"id": ID, "author_id": "7"}, "event_at": NOON_TEXT}}},
        {"objectType": "activity", "verb": "delete", "object": {"id": GNIP["id"]}, "actor": GNIP["actor"]},
    ],
)
def test_a_deletion_names_its_tweet(value):
    assert events(value) == [Delete(ID, "7")]


def test_an_edited_tweet_keeps_its_first_id_and_time():
    [edit] = events(V2 | {"id": "9", "edit_history_tweet_ids": [ID, "9"], "created_at": "2024-01-03T12:10:00Z"})
    assert (edit.id, edit.time, edit.edited) == (ID, NOON, NOON + 600)


def test_a_tweet_with_only_the_default_fields_is_timed_by_its_id():
    assert events({"data": [{"id": ID, "text": "flu"}]}) == [Post(ID, NOON, "flu")]


@pytest.mark.parametrize("wrap", [jetstream_v1, jetstream_v2])
def test_bluesky(wrap):
    assert events(wrap(commit())) == [Post(BLUESKY_ID, NOON, "flu", "did:plc:a", lang="en")]
    assert events(wrap(commit("delete"))) == [Delete(BLUESKY_ID, "did:plc:a")]
    [edit] = events(wrap(commit("update")))
    assert (edit.id, edit.time, edit.edited) == (BLUESKY_ID, NOON - 2, NOON)
    assert [events(wrap(commit(written=time)))[0].time for time in ("2099-01-01", "soon")] == [NOON, NOON]
    with pytest.raises(BadValue, match="backdated to 2015"):
        events(wrap(commit(written="2015-01-01")))


def test_mastodon():
    post = Post("mastodon:11", NOON, "health\nI'm ill\nwith #flu\n<3", "https://social.example/@a", lang="en")
    assert events(STATUS) == events([STATUS]) == events(frame("update", STATUS)) == [post]
    [edit] = events(frame("status.update", STATUS | {"edited_at": "2024-01-03T12:10:00Z"}))
    assert (edit.id, edit.time, edit.edited) == (post.id, NOON, NOON + 600)
    assert events(frame("delete", 11)) == [Delete(post.id)]


@pytest.mark.parametrize(
    "value",
    [
        V1 | {"retweeted_status": V1},
        V2 | {"referenced_tweets": [{"type": "retweeted", "id": "5"}]},
        {"data": {"id": ID, "text": "RT @someone: flu"}},
        GNIP | {"verb": "share"},
        STATUS | {"reblog": STATUS},
        STATUS | {"visibility": "direct"},
        jetstream_v1(commit(collection="app.bsky.feed.repost")),
        jetstream_v2(commit("delete", collection="app.bsky.feed.like")),
        {"limit": {"track": 5}},
        {"disconnect": {"code": 7}},
        {"delete": {"favorite": {"tweet_id": 5}}},
        {"meta": {"result_count": 0}},
        {"errors": [{"title": "operational-disconnect"}]},
        {"data": {"user_protect": {"user": {"id": "7"}, "event_at": NOON_TEXT}}},
        {"info": {"message": "Replay Request Completed"}},
        {"did": "did:plc:a", "time_us": 1, "kind": "identity", "identity": {}},
        {"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#info"}},
        {"$type": "error", "error": "ConsumerTooSlow"},
        {"stream": ["user"], "event": "filters_changed"},
    ],
)
def test_reposts_private_posts_and_control_messages_give_nothing(value):
    assert events(value) == []


@pytest.mark.parametrize("value", [{}, 5, "text", None, [1, 2], {"id": "1", "time": NOON, "text": "no type"}])
def test_other_json_is_no_platforms(value):
    assert from_platform(value) is None


def test_a_bad_post_does_not_take_its_page_with_it():
    with pytest.raises(DamagedPage, match=r"1 of the page's 2 posts .* post 1: .*`text`") as raised:
        from_platform({"data": [V2 | {"text": 5}, V2]})
    assert [fields["id"] for fields in raised.value.usable] == [ID]


SAMPLES = [
    V1,
    V2_PAGE,
    V2_FLAT,
    GNIP,
    STATUS,
    [STATUS],
    frame("update", STATUS),
    jetstream_v1(commit()),
    jetstream_v2(commit()),
]
JUNK = st.sampled_from([None, True, -1, 2**63, 1e300, "", "x", "&#" + "9" * 5000, [], [None], {}, {"id": []}])


def outcome(value):
    try:
        return events(value)
    except BadValue as error:
        return str(error)


@settings(max_examples=400)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_damaged_object_is_read_or_rejected_with_shortcuts_as_without(sample, data):
    inner = sample = copy.deepcopy(sample)
    while True:
        key = data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
        if not (isinstance(inner[key], dict | list) and data.draw(st.booleans())):
            break
        inner = inner[key]
    if data.draw(st.booleans()):
        del inner[key]
    else:
        inner[key] = data.draw(JUNK)
    with patch("weekcast.schemas.codec.SHORTCUTS", ()):
        expected = outcome(sample)
    assert outcome(sample) == expected
    quick = decode_quickly([orjson.dumps(one) for one in (jetstream_v1(commit()), sample)], 2e9)
    assert quick[0]
    assert quick[1] is None or quick[1:] == expected
    assert isinstance(expected, str) or all(isinstance(event, Post) for event in expected)


@pytest.mark.parametrize("sample", [V1, STATUS, jetstream_v1(commit()), jetstream_v2(commit())])
def test_the_commonest_records_take_a_shortcut_unless_they_are_events_or_too_early(sample):
    with patch("orjson.loads", side_effect=AssertionError):
        assert len(events(sample)) == 1
    assert events(sample | {"type": "delete", "id": "x"}) == [Delete("x")]
    with pytest.raises(BadValue, match="ahead of arrival"):
        decode(orjson.dumps(sample), Calendar.ISO, arrival=1e9)
    assert decode_quickly([orjson.dumps(sample)], 1e9) == [None]


@pytest.mark.parametrize(
    ("name", "posts"),
    [("twitter-v1", 22), ("gnip", 22), ("twitter-v2-flat", 53), ("twitter-v2-noflat", 53), ("bluesky-jetstream", 9)],
)
def test_real_samples(shared_data, name, posts):
    lines = (shared_data / f"formats/posts/{name}.jsonl").read_bytes().splitlines()
    assert len({event.id for line in lines for event in events(orjson.loads(line))}) == posts
