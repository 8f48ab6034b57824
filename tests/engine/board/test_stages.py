"""A long history is modelled in stages, and gives what one update gives."""

import pytest

from tests.pipeline import Pipeline
from weekcast.schemas.events import Official
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import flu_rates

ISO = Calendar.ISO
FIRST, RATES, MOST = ISO.week(2022, 1), flu_rates(60), 40


def figures(region, size, weeks=range(60)):
    return [Official("flu", region, ISO.label(FIRST + at), round(size * RATES[at])) for at in weeks]


def update(pipeline, events, revise_only, **limit):
    """Return the outputs of each stage. The board is restarted after the first."""
    pipeline.append(events)
    pipeline.read(0, len(events))
    pipeline.send_partial(0, pipeline.now)
    pipeline.store(0, pipeline.counters[0].changes())
    stages = []
    for revise in (True,) if revise_only else (False, True):
        has_more = True
        while has_more:
            stages.append(pipeline.board.update(revise, last=True, **limit))
            has_more = pipeline.board.nowcasts.has_more
            assert not (has_more and pipeline.board.nowcasts.are_current)
            pipeline.store("board", pipeline.board.changes())
            if len(stages) == 1:
                pipeline.restart()
    pipeline.now += 3_600
    return stages


@pytest.mark.parametrize("revise_only", [True, False])
def test_stages_give_the_same_outputs(revise_only):
    whole, staged = Pipeline(), Pipeline()
    for events in (figures("DE", 100) + figures("FR", 70), figures("IT", 50, range(10, 60))):
        expected = [one for stage in update(whole, events, revise_only) for one in stage]
        stages = update(staged, events, revise_only, most=MOST)
        assert len(stages) > 2
        assert max(map(len, stages)) < 2 * MOST < len(expected)
        assert {one.id: one for stage in stages for one in stage} == {one.id: one for one in expected}
        for series in whole.board.figures.series():
            assert staged.board.nowcasts.track(series) == whole.board.nowcasts.track(series)
        assert staged.board.nowcasts.are_current
