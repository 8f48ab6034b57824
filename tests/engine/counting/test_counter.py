import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kafka.partitioner.default import murmur2

from tests.events import official, post, signal, view
from tests.pipeline import Pipeline
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.routing import home_partitions
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import WEEK_SECONDS
from weekcast.schemas.weeks import Calendar

FEVER = "I woke up with a fever"
W1 = "2024-W01"


def counted(events, source="post", region="all", partitions=1, settings=None):
    pipeline = Pipeline(settings, partitions)
    pipeline.send(events)
    return {key[3]: count for key, count in pipeline.counts().items() if key[:3] == (W1, region, source)}


def test_duplicates_reposts_and_negated_mentions_are_left_out():
    events = [post(1, FEVER), post(1, FEVER), post(2, FEVER, repost=True), post(3, "I have no fever today"), post(4)]
    assert counted(events) == {"all": 3, "fever": 1, "fever:ill": 1}


def test_regions_add_up_to_countries_groups_and_all():
    events = [
        post(1, region="US-CA"),
        post(2, region="US-TX"),
        post(3, region="Atlantis"),
        post(4),
        post(5, region="US"),
    ]
    settings = Settings(groups={"West": ("us-ca", "Atlantis")})
    totals = {r: counted(events, region=r, settings=settings)["all"] for r in ("US-CA", "US", "West", "all")}
    assert totals == {"US-CA": 1, "US": 3, "West": 2, "all": 5}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("partitions", [1, 3])
def test_edits_and_deletes_in_either_order(order, partitions):
    events = [
        post(1, FEVER),
        post(1, "I woke up with a cough", edited="2024-01-03T13:00:00Z"),
        post(2, FEVER + " again"),
        {"type": "delete", "id": "2"},
        post(3, FEVER + " today"),
        {"type": "delete", "id": "3", "author": "a3"},
    ]
    assert counted(events[::order], partitions=partitions) == {"all": 1, "cough": 1, "cough:ill": 1}


def test_a_loud_account_and_a_copied_text_count_once():
    loud = [post(i, f"I have had a fever for {i} hours now", author="loud") for i in range(30)]
    copies = [post(f"c{i}", f"I have a terrible cough and I cannot sleep at all https://t.co/{i}") for i in range(30)]
    counts = counted(loud + copies, partitions=3)
    assert (counts["fever"], counts["fever:ill"], counts["cough"], counts["cough:ill"]) == (30, 1, 30, 1)


def test_a_very_short_text_counts_for_everyone_who_types_it():
    assert [counted([post(i, "I have a fever") for i in range(n)])["fever:ill"] for n in (2, 50)] == [2, 50]


def test_the_coarsest_period_wins_and_hits_add_up():
    def views(events):
        return counted(events, "pageview")["it.wikipedia/Febbre"]

    hits = [view("2024-01-01T10:05:00Z"), view("2024-01-01T10:05:00Z"), *[view("2024-01-02T09:00:00Z", id="x")] * 2]
    hours = [view("2024-01-01T10:00:00Z", 99, "hour"), view("2024-01-01T10:00:00Z", 10, "hour")]
    day, week = view("2024-01-01", 100, "day"), view("2024-01-01", 1000, "week")
    assert [views(hits), views(hours + hits), views([day, *hours, *hits]), views([week, day])] == [3, 11, 101, 1000]


def test_a_signal_is_replaced_and_a_given_total_is_not_added_to_its_parts():
    parts = [signal(W1, 1, region="US-CA"), signal(W1, 2, region="US-CA"), signal(W1, 3, region="US-TX")]
    assert counted(parts, "trends", "US")["flu"] == 5
    assert [counted([*parts, signal(W1, 7, region="US")], "trends", r)["flu"] for r in ("US", "all")] == [7, 7]


def test_a_bad_record_is_rejected_with_its_offset_and_its_neighbours_count():
    pipeline = Pipeline()
    pipeline.send([post(1), b"{broken", post(2)])
    assert [(one.offset, one.reason[:11]) for one in pipeline.rejected] == [(1, "broken JSON")]
    assert pipeline.counts()[W1, "all", "post", "all"] == 2
    assert pipeline.board.rejected() == {"broken JSON": 1}


def test_after_the_retention_hashes_are_gone_counts_stay_and_posts_are_rejected():
    pipeline = Pipeline(partitions=2)
    pipeline.send([post(i, f"{FEVER} at {i}") for i in range(6)])
    before = pipeline.counts()
    assert any(name.startswith("reports/") for name in pipeline.stores["board"])
    pipeline.now += 9 * WEEK_SECONDS
    pipeline.send([])
    pipeline.restart()
    pipeline.send([post(0, FEVER)])
    assert pipeline.counts() == before
    assert "2024-W01 are forgotten" in pipeline.rejected[0].reason
    assert not [name for store in pipeline.stores.values() for name in store if name.startswith(("ids/", "reports/"))]


def test_a_week_of_which_every_post_was_deleted_beforehand_is_forgotten_too():
    pipeline = Pipeline()
    for events in ([{"type": "delete", "id": "1"}], [post(1, FEVER)]):
        pipeline.send(events)
    pipeline.now += 9 * WEEK_SECONDS
    pipeline.send([])
    assert [tally.forgotten for tally in pipeline.board.counts.tallies("post", Calendar.ISO.parse(W1))] == [True]


def test_a_day_stamped_at_noon_stays_in_its_week():
    pipeline = Pipeline()
    pipeline.send([view("2024-01-07T12:00:00Z", 5, "day")])
    assert pipeline.counts()[W1, "all", "pageview", "all"] == 5


def test_at_the_memory_limit_the_least_recently_used_week_goes_first():
    pipeline = Pipeline(Settings(max_ids=25))
    for batch, day in enumerate((10, 3, 17)):
        pipeline.send([post(f"{batch}-{i}", time=f"2024-01-{day:02}") for i in range(10)])
    pipeline.send([post("0-0", time="2024-01-10"), post("1-0", time="2024-01-03"), post("new", time="2024-01-03")])
    assert [one.reason for one in pipeline.rejected if "2024-W02" in one.reason] == [pipeline.rejected[0].reason]
    assert len(pipeline.rejected) == 1
    assert pipeline.counts()[W1, "all", "post", "all"] == 11


def test_no_author_id_or_text_is_stored():
    pipeline = Pipeline()
    pipeline.send([post("post-4711", FEVER, author="somebody")])
    stored = b"".join(chunk for store in pipeline.stores.values() for chunk in store.values())
    assert b"fever" in stored
    assert not [secret for secret in (b"somebody", b"post-4711", b"woke") if secret in stored]


@pytest.mark.parametrize(
    ("limit", "event"),
    [
        ("REGIONS", lambda i: post(i, region=f"place {i}")),
        ("SERIES", lambda i: official(W1, 1, region=f"place {i}")),
        ("SIGNALS_PER_WEEK", lambda i: signal(W1, 1, name=str(i))),
        ("SOURCES", lambda i: signal(W1, 1, source=str(i))),
    ],
)
def test_input_past_a_limit_is_rejected(monkeypatch, limit, event):
    monkeypatch.setattr(limits, limit, 3)
    pipeline = Pipeline()
    pipeline.send([event(i) for i in (0, 1, 2, 3, 1)])
    assert [(one.offset, one.reason[:19]) for one in pipeline.rejected] == [(3, "over the limit of 3")]


@pytest.mark.parametrize(
    ("settings", "secret", "partitions", "message"),
    [
        (Settings(calendar=Calendar.MMWR), b"secret", 1, "iso calendar"),
        (Settings(), b"secret", 2, "1 partitions"),
        (Settings(), b"other", 1, "another key"),
    ],
)
def test_state_is_not_continued_under_another_layout(settings, secret, partitions, message):
    pipeline = Pipeline()
    pipeline.send([signal(W1, 1)])
    with pytest.raises(WeekcastError, match=message):
        Counter(settings, secret, None, 0, partitions, pipeline.stores[0])


def test_ids_are_remembered_across_many_pages_and_a_restart():
    pipeline, posts = Pipeline(), [post(i, "") for i in range(20_000)]
    pipeline.send(posts[:9_000])
    pipeline.send(posts[5_000:], batch=3_000)
    pipeline.restart()
    pipeline.send(posts[::7])
    assert pipeline.counts()[W1, "all", "post", "all"] == 20_000


@given(st.lists(st.binary(max_size=20), min_size=1), st.integers(1, 12))
def test_keys_land_where_kafka_puts_them(keys, partitions):
    assert home_partitions(keys, partitions) == [(murmur2(key) & 0x7FFFFFFF) % partitions for key in keys]


def mixed_events(draw):
    events = []
    for i in range(40):
        day, author = f"2024-01-{draw.randint(1, 20):02}", f"a{draw.randrange(8)}"
        text = draw.choice([FEVER, f"{FEVER} and a cough, day {i}", "Hello"])
        events.append(post(i, text, day, author=author, region=draw.choice(["IT-25", "IT", None])))
        events += draw.choice(
            [
                [],
                [events[-1]],
                [events[-1] | {"text": "I have a headache", "edited": "2024-02-01"}],
                [{"type": "delete", "id": str(i)}],
                [view(f"{day}T10:30:00Z", page=draw.choice("ab"))],
                [view(day, int(day[-2:]), "day", page=draw.choice("ab"))],
            ]
        )
    return events


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 30))
def test_counts_depend_only_on_which_events_arrived_even_through_crashes(seed, partitions, batch):
    draw = random.Random(seed)
    events = mixed_events(draw)
    expected, pipeline = Pipeline(), Pipeline(partitions=partitions)
    expected.send(events)
    draw.shuffle(events)
    pipeline.send(events[:20], batch)
    pipeline.restart()
    pipeline.append(events[20:])
    for _ in range(6):  # Forwards and partials go out, but the counters crash before their checkpoint.
        pipeline.read(partition := draw.randrange(partitions), batch)
        pipeline.send_partial(partition)
    pipeline.store("board", pipeline.board.changes())
    pipeline.restart()
    pipeline.send([], batch + 1)
    assert pipeline.counts() == expected.counts()
    assert pipeline.board.closing.closed == expected.board.closing.closed
