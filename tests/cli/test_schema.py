import json

import pytest
from jsonschema import Draft202012Validator

from tests.events import official, post, signal, tick, view
from tests.pipeline import NOW
from weekcast.schemas.codec import encode, to_events
from weekcast.schemas.errors import BadValue
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import simulate

GOOD = [
    post(1),
    post(1, time=1_700_000_000, edited="2024-01-04", coordinates=[9.2, 45.5], unknown_field=1) | {"id": 7, "author": 8},
    view("2024-01-03", 12, "day"),
    view(1_700_000_000.5, id=3),
    {"type": "news", "id": "n", "time": "2024-01-03T10:00:00+01:00", "text": ""},
    signal("2024-W01", 3),
    signal(None, 3, time="2024-01-03"),
    official("2024-W01", None),
    official("2024-W01", 2.5, "2024-01-12") | {"calendar": "iso"},
    {"type": "delete", "id": 7},
    tick("2024-01-03", final=True),
]
BAD = [
    {"time": "2024-01-03"},
    post(1) | {"type": "tweet"},
    post(1, text=None),
    post(1, time=None),
    post(""),
    post(1, coordinates=[200, 0]),
    view("2024-01-03", -1),
    view("2024-01-03", period="month"),
    signal(None, 3),
    official("2024-W01", "3"),
    official("2024-W01", 1, region=""),
    {"type": "official", "target": "ili", "region": "IT", "week": "2024-W01"},
]


@pytest.fixture
def validator(weekcast):
    def of(*topic):
        schema = json.loads(weekcast("schema", *topic).stdout)
        Draft202012Validator.check_schema(schema)
        return Draft202012Validator(schema)

    return of


def test_the_schema_and_the_codec_agree_on_what_an_event_is(validator):
    events = validator()
    for event in GOOD:
        events.validate(event)
        assert to_events(dict(event), Calendar.ISO, NOW)
    for event in BAD:
        assert not events.is_valid(event), event
        with pytest.raises(BadValue):
            to_events(dict(event), Calendar.ISO, NOW)


def test_events_as_weekcast_writes_them_are_valid(validator):
    events, week = validator("events"), list(simulate(weeks=3, posts_per_week=5))[-1]
    assert {type(event).__name__ for event in week} == {"Post", "Pageview", "News", "Official"}
    assert all(events.is_valid(json.loads(encode(event))) for event in week)


@pytest.mark.parametrize("topic", ["nowcasts", "alerts", "rejected"])
def test_what_a_run_wrote_is_valid(validator, season_folder, topic):
    records = [json.loads(line) for line in (season_folder / f"{topic}.jsonl").read_text().splitlines()[-30:]]
    outputs = validator(topic)
    for record in records:
        outputs.validate(record)
    assert not outputs.is_valid(dict(list(records[0].items())[1:]))


def test_fields_are_described(validator):
    assert "running" in validator("nowcasts").schema["$defs"]["Nowcast"]["properties"]["horizon"]["description"]
