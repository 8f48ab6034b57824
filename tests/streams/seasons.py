"""A simulated season in which counting anything twice, or not at all, shows in the result."""

import time
from functools import cache
from itertools import zip_longest

from msgspec import structs

from tools.processes import DEADLINE_SECONDS
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Delete, Pageview, Post
from weekcast.studies.simulation import simulate


@cache
def season(hits=True, weeks=40):
    """Each week's events. Single hits have no id, so only offsets keep them from being counted again."""
    found = []
    for events in simulate(weeks=weeks, posts_per_week=100, regions=("GB-ENG", "GB-SCT")):
        posts = [event for event in events if isinstance(event, Post)]
        single_hits = [Pageview(post.time, "en.wikipedia", "Common_cold") for post in posts[:20] if hits]
        found.append([*events, *single_hits, posts[0], Delete(posts[1].id), Delete(posts[2].id, posts[2].author)])
    return found


def flat(weeks):
    return [event for events in weeks for event in events]


def result(board):
    """What must not depend on order, batching, partitions or faults."""
    return list(board.counts.rows()), [structs.replace(one, id="", revision=0) for one in board.nowcasts.current()]


def assert_outputs_are_sound(outputs, board):
    """No id has two contents, and every nowcast has been sent. Small revisions may have been left out."""
    by_id = {}
    for output in outputs:
        assert by_id.setdefault(output.id, output) == output
    assert board.nowcasts.current()
    for nowcast in board.nowcasts.current():
        assert by_id.get(nowcast.id, nowcast) == nowcast
    revisions = {(one.region, one.week, one.horizon, one.revision) for one in outputs}
    assert all((*key, 0) in revisions for *key, _ in revisions)
    assert all((one.region, one.week, one.horizon, 0) in revisions for one in board.nowcasts.current())
    for series in board.figures.series():
        assert all((one.region, one.week, 0, 0) in revisions for one in board.nowcasts.track(series))


def assert_converges(cluster, expected):
    """The deployment comes to the expected result, and has sent it."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while True:
        try:
            board = cluster.board()
            for found, wanted in zip(result(board), expected, strict=True):
                differing = [pair for pair in zip_longest(found, wanted) if pair[0] != pair[1]]
                assert not differing, f"{differing[0]!s:.600}\n{cluster.logs()}"
            assert_outputs_are_sound(cluster.outputs("nowcasts"), board)
            return
        except (AssertionError, WeekcastError):  # Just after a broker is killed, a read may go to it.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
