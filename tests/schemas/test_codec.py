import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.schemas.codec import decode, encode
from weekcast.schemas.errors import BadValue
from weekcast.schemas.weeks import Calendar

NOW = 1_750_000_000.0
VALID = [
    {"type": "post", "id": "1", "time": "2024-01-03T12:00:00Z", "text": "hi", "region": "us-ca", "edited": 1704283300},
    {"type": "pageview", "time": 1704283200, "project": "it.wikipedia.org", "page": "Mal di gola", "period": "day"},
    {"type": "news", "id": 7, "time": "2024-01-03", "text": "text", "title": "title"},
    {"type": "signal", "time": "2024-01-03", "source": "trends", "name": "flu", "value": 3},
    {"type": "official", "target": "ili", "region": "it", "week": "2024-w1", "value": None, "issued": "2024-01-12"},
    {"type": "delete", "id": "1"},
    {"type": "tick", "time": "2024-01-03"},
]
POST, PAGEVIEW, _, SIGNAL, OFFICIAL, *_ = VALID
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)


def read(fields):
    return decode(fields if isinstance(fields, bytes) else json.dumps(fields).encode(), Calendar.ISO, NOW)


@pytest.mark.parametrize("fields", VALID, ids=lambda fields: fields["type"])
def test_events_read_back_as_they_were_written(fields):
    [event] = read(fields)
    assert read(encode(event)) == [event]


def test_spellings_of_one_thing_become_one():
    post, view, news, signal, official, *_ = (read(fields)[0] for fields in VALID)
    assert (post.region, view.project, view.page, news.id) == ("US-CA", "it.wikipedia", "Mal_di_gola", "7")
    assert (signal.week, official.week, official.region) == ("2024-W01", "2024-W01", "IT")


@pytest.mark.parametrize(
    ("fields", "typed"),
    [
        (POST, {"type": " Post"}),
        (POST, {"time": "2024-01-03 12:00:00 UTC"}),
        (POST, {"time": " 2024-01-03t12:00z "}),
        (POST, {"time": "20240103T130000+0100"}),
        (POST, {"time": "1704283200.0"}),
        (POST | {"region": None}, {"region": "  "}),
        (POST | {"region": "Córdoba"}, {"region": "Co\u0301rdoba"}),
        (PAGEVIEW | {"page": "Fièvre"}, {"period": "Day", "page": "Fie\u0300vre"}),
        (SIGNAL, {"time": "20240103"}),
        (OFFICIAL | {"calendar": "iso"}, {"calendar": "ISO"}),
    ],
)
def test_events_as_people_type_them(fields, typed):
    assert read(fields | typed) == read(fields)


@given(st.binary(max_size=30), st.sampled_from(VALID), st.integers(0, 120), st.integers(0, 5))
def test_damaged_bytes_give_events_or_a_reason(noise, fields, at, lost):
    record = json.dumps(fields).encode()
    with contextlib.suppress(BadValue):
        events = read(record[:at] + noise + record[at + lost :])
        assert [read(encode(event)) for event in events] == [[event] for event in events]


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (b"{broken", "broken JSON"),
        (b"[" * 100_000, "broken JSON"),
        (b'"text"', "expected a JSON object"),
        (b"[]", "expected a JSON object"),
        (POST | {"time": "I feel ill"}, "value not shown"),
        ({"type": POST}, "value not shown"),
        ({"id": "1"}, "missing field `type`"),
        ({"type": "tweet"}, "unknown type 'tweet'"),
        ({"type": "post"}, "missing required field `id`"),
        (POST | {"text": 5}, "Expected `str`, got `int` - at `text`"),
        (POST | {"time": "yesterday"}, "bad `time`"),
        (POST | {"time": "202401"}, "not an ISO 8601 time"),
        (POST | {"time": 20240103}, "may be a date or Unix seconds"),
        (b'{"type": %s}' % (b"[" * 1000 + b"]" * 1000), "unknown type"),
        (PAGEVIEW | {"period": "x" * 9000}, "^.{200}$"),
        (SIGNAL | {"value": "3"}, "got `str` - at `value`"),
        (POST | {"time": True}, "bad `time`"),
        (POST | {"time": 1704283200000}, "not milliseconds"),
        (POST | {"time": NOW + 90_000}, "more than a day ahead"),
        (POST | {"text": "x" * 1_000_000}, "over the limit"),
        (PAGEVIEW | {"views": -1}, "at `views`"),
        (PAGEVIEW | {"period": "month"}, "at `period`"),
        (SIGNAL | {"value": float("nan")}, "broken JSON"),
        (SIGNAL | {"value": 1e300}, "at `value`"),
        (SIGNAL | {"time": None}, "needs `time` or `week`"),
        (OFFICIAL | {"week": "2024-W53"}, "2024 has no week 53"),
        (OFFICIAL | {"week": "2030-W01"}, "more than a day ahead"),
        (OFFICIAL | {"issued": "2023-01-12"}, "before its week began"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_records_are_refused_with_the_cause(record, reason):
    with pytest.raises(BadValue, match=reason):
        read(record)


@pytest.mark.parametrize("fields", VALID, ids=lambda fields: fields["type"])
@given(data=st.data(), value=JSON)
def test_any_value_in_any_field_gives_a_sound_event_or_a_reason(fields, data, value):
    with contextlib.suppress(BadValue):
        events = read(fields | {data.draw(st.sampled_from(sorted(fields))): value})
        assert [read(encode(event)) for event in events] == [[event] for event in events]
