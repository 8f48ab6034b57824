import orjson
from hypothesis import example, given, settings
from hypothesis import strategies as st

from weekcast.schemas.codec import decode, decode_plain_posts
from weekcast.schemas.weeks import Calendar

POST = {"type": "post", "id": "1", "time": "2024-01-03T12:00:00Z", "text": "hello"}
NAMES = ["type", "id", "time", "text", "author", "region", "edited", "issued", "repost", "other"]
VALUES = [None, "", "delete", "news", "us", "2024-01-03", "2999-01-01", 1.7e9, 7, True, [], {}]


@settings(max_examples=300)
@given(st.lists(st.dictionaries(st.sampled_from(NAMES), st.sampled_from(VALUES), max_size=2), min_size=1, max_size=2))
@example([{"text": "a" * 1_000_000}])
def test_the_fast_path_agrees_with_decode_or_declines(changes):
    records = [orjson.dumps(POST | change) for change in changes]
    if (fast := decode_plain_posts(records, 1.8e9)) is not None:
        assert [[event] for event in fast] == [decode(record, Calendar.ISO, 1.8e9) for record in records]


def test_it_takes_posts_and_deletes_and_declines_anything_else():
    records = [orjson.dumps(POST), b'{"type": "delete", "id": "1"}']
    assert len(decode_plain_posts(records, 1.8e9)) == 2
    for other in (b"{broken", b"[]", b"7", b'"type"', b"{}", b'{"type": "post"}'):
        assert decode_plain_posts([*records, other], 1.8e9) is None
