from datetime import datetime

import pytest

from tests.pipeline import Pipeline
from tests.servers.jetstream import commit

WRITTEN = datetime.fromisoformat("2024-01-07T22:00:00Z").timestamp()  # A Sunday.
HOUR, DAY = 3_600, 86_400


def mastodon(event, text, **more):
    status = {"id": "1", "created_at": "2024-01-07T22:00:00Z", "content": text, "account": {"acct": "a"}}
    return {"event": event, "payload": status | more}


def posts_by_week(*batches, signal="all"):
    pipeline = Pipeline()
    for batch in batches:
        pipeline.send(batch, revise=False)
    rows = pipeline.board.counts.rows("all")
    return {week: count for week, _, _, name, count in rows if name == signal}, pipeline.board.counts.activity.keys()


@pytest.mark.parametrize(
    ("original", "edit"),
    [
        (mastodon("update", "hello"), mastodon("status.update", "I have a fever", edited_at="2024-03-01")),
        (commit(1, WRITTEN), commit(1, WRITTEN + 50 * DAY, "I have a fever", operation="update", created=WRITTEN)),
    ],
)
def test_a_late_edit_counts_only_if_its_post_did(original, edit):
    assert posts_by_week([edit]) == ({}, set())
    for batches in ([[original], [edit]], [[original, edit]]):
        assert posts_by_week(*batches, signal="fever")[0] == {"2024-W01": 1}


def created(seconds, keyed):
    number = round(keyed * 1e6) << 10
    frame = commit(1, seconds, created=WRITTEN)
    frame["commit"]["rkey"] = "".join(
        "234567abcdefghijklmnopqrstuvwxyz"[number >> 5 * n & 31] for n in range(12, -1, -1)
    )
    return frame


def test_a_resynced_bluesky_post_keeps_its_own_date_but_a_slow_clock_does_not_move_a_new_one():
    assert posts_by_week([created(WRITTEN + 5 * HOUR, keyed=WRITTEN)])[0] == {"2024-W01": 1}
    assert posts_by_week([created(WRITTEN + 3 * DAY, keyed=WRITTEN)])[0] == {}
    assert posts_by_week([created(WRITTEN + 3 * DAY, keyed=WRITTEN + 3 * DAY)])[0] == {"2024-W02": 1}
