"""A board that only loads another's changes."""

from tests.events import post
from tests.pipeline import Pipeline
from weekcast.connectors.engines import load_board
from weekcast.engine.board import profiles


def test_a_reader_follows_ill_counts_without_going_through_the_reports(monkeypatch):
    pipeline = Pipeline()
    reader = load_board(pipeline.settings)
    steps = [[post(1, "I have a fever")], [post(2, "I have had a fever all day")], [{"type": "delete", "id": "1"}]]
    for events, expected in zip(steps, (1, 2, 1), strict=True):
        before = pipeline.stores["board"]
        pipeline.send(events, revise=False)
        with monkeypatch.context() as patch:
            patch.delattr(profiles, "standings")
            reader.load(dict(pipeline.stores["board"].items() - before.items()))
            assert ("2024-W01", "all", "post", "fever:ill", expected) in reader.counts.rows()
