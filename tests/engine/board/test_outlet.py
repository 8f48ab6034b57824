from msgspec import structs

from tests.events import official, post
from tests.pipeline import Pipeline
from weekcast.engine.board.figures import FigureBook
from weekcast.engine.board.outlet import ROUND_SECONDS, NowcastOutlet
from weekcast.schemas.outputs import Nowcast
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import TARGET, simulate

ISO = Calendar.ISO
CLOSED = ISO.parse("2024-W03")


def nowcast(revision, estimate, **more):
    quantiles = {"0.05": estimate - 50, "0.95": estimate + 50}
    made = Nowcast(str(revision), "ili", "IT", "2024-W04", 1, False, revision, estimate, quantiles, "", "default", [])
    return structs.replace(made, **more)


class Sending:
    """An outlet that is stored and loaded again after every call."""

    def __init__(self):
        self.stored = {}
        assert self(0, nowcast(0, 100)) == [0]

    def __call__(self, now, *revisions, closed=CLOSED, last=False):
        outlet = NowcastOutlet(ISO, FigureBook(ISO))
        outlet.load(self.stored)
        sent = outlet.pass_on(revisions, closed, now, revised=True, last=last)
        self.stored |= outlet.changes()
        return [one.revision for one in sent]


def test_small_moves_are_not_sent_until_they_add_up():
    send = Sending()
    assert [send(step * ROUND_SECONDS, nowcast(step, 100 + 2 * step)) for step in (1, 2, 3, 4)] == [[], [], [3], []]


def test_a_large_move_waits_its_turn_and_then_the_newest_is_sent():
    send = Sending()
    assert send(10, nowcast(1, 150)) == send(20, nowcast(2, 170)) == send(ROUND_SECONDS - 1) == []
    assert send(ROUND_SECONDS) == [2]
    assert send(3 * ROUND_SECONDS) == []


def test_a_move_that_is_taken_back_in_time_is_never_sent():
    send = Sending()
    assert send(10, nowcast(1, 150)) == send(20, nowcast(2, 101)) == send(ROUND_SECONDS) == []


def test_a_withdrawal_a_closing_week_and_the_end_of_a_run_do_not_wait():
    assert Sending()(1, nowcast(1, 100, withdrawn=True)) == [1]
    assert Sending()(1, nowcast(1, 100.1), closed=CLOSED + 1) == [1]
    assert Sending()(1, nowcast(1, 150), last=True) == [1]


def test_a_trickle_of_posts_sends_at_most_one_round_and_a_figure_is_sent_exactly():
    weeks = list(simulate(weeks=61, posts_per_week=60))
    pipeline = Pipeline()
    pipeline.send([event for events in weeks for event in events])
    closed, before = pipeline.board.closing.closed, pipeline.board.nowcasts.current()

    pipeline.now += ROUND_SECONDS
    time = ISO.end(closed + 1) - 100
    sent = [
        one for i in range(9) for one in pipeline.send([post(i, f"I have had a fever for {i} days", time, region="GB")])
    ]
    current = pipeline.board.nowcasts.current()
    assert current != before
    assert len([one for one in sent if isinstance(one, Nowcast)]) <= len(current)

    sent = pipeline.send([official(ISO.label(closed), 3.3, time, "GB") | {"target": TARGET}])
    assert all(one in sent for one in pipeline.board.nowcasts.current())
