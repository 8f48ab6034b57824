"""Figures that a later issue calls missing, and figures of a week that is not over, or that leap."""

import pytest
from msgspec import structs

from tests.pipeline import Pipeline
from weekcast.connectors.history_files import history_of
from weekcast.connectors.tables import official_in, parse_table
from weekcast.engine.backtest import backtest
from weekcast.engine.backtest.plan import Plan
from weekcast.engine.queries.as_of import Retrospect
from weekcast.engine.queries.checkup import stray_figures
from weekcast.models.contract import Figures
from weekcast.schemas.codec import decode, encode
from weekcast.schemas.errors import BadValue
from weekcast.schemas.events import Official, Tick
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.times import DAY_SECONDS, format_time
from weekcast.schemas.weeks import Calendar

ISO, SERIES, NAN = Calendar.ISO, Series("flu", "IT"), float("nan")
FIRST = ISO.parse("2023-W01")
WRONG, LAST = FIRST + 20, FIRST + 24


def figure(week, value, weeks_later=1, **more):
    return Official("flu", "IT", ISO.label(week), value, ISO.start(week + weeks_later) + 2 * DAY_SECONDS, **more)


OTHERS = [figure(week, 100.0 + week % 3) for week in range(FIRST, LAST) if week != WRONG]
BELIEVED = [*OTHERS, figure(WRONG, 170.0)]
WITHDRAWAL = figure(WRONG, None, weeks_later=3, missing=True)


def board_of(*batches):
    pipeline = Pipeline()
    for events in batches:
        pipeline.send([*events, Tick(ISO.end(LAST) + 2 * DAY_SECONDS)])
        pipeline.restart()
    return pipeline.board


def track(board):
    return {ISO.parse(one.week): one.estimate for one in board.nowcasts.track(SERIES)}


def current(board):
    return [structs.replace(one, id="", revision=0) for one in board.nowcasts.current()]


def test_a_withdrawn_figure_counts_only_while_it_was_believed():
    withdrawn, believed, never = board_of(BELIEVED, [WITHDRAWAL]), board_of(BELIEVED), board_of(OTHERS)
    assert track(believed)[WRONG + 1] != track(never)[WRONG + 1]
    assert track(withdrawn) == {week: track(believed if week < WRONG + 3 else never)[week] for week in track(never)}
    assert track(board_of([WITHDRAWAL], BELIEVED)) == track(withdrawn)
    assert current(withdrawn) == current(never)
    model = Retrospect(withdrawn, SERIES)
    then, later = (model.history(week, ISO.end(week)).figures.known() for week in (WRONG + 2, WRONG + 3))
    assert then[WRONG] == 170 and WRONG not in later


def test_a_backtest_agrees_with_the_stream_on_a_withdrawn_figure():
    rows = (f"{one.week},{format_time(one.issued)},{one.value or 'NA'}\n" for one in [*BELIEVED, WITHDRAWAL])
    [series] = official_in(parse_table("week,issued,value\n" + "".join(rows), "table"), ISO).series
    history = history_of(ISO, Settings().target(*SERIES), series.issues, None, "")
    replayed = {one.week: one.estimate for one in backtest(history, None, Plan()).estimates if one.horizon == 0}
    assert replayed[WRONG + 1] == track(board_of([*BELIEVED, WITHDRAWAL]))[WRONG + 1]


def test_a_figure_may_come_back_after_its_withdrawal():
    figures = Figures.of([(1, 10, 5.0), (1, 20, NAN), (1, 30, 7.0), (1, 40, NAN), (1, 50, 9.0), (2, 20, 1.0)])
    assert [figures.known(time).get(1) for time in range(5, 60, 10)] == [None, 5, None, 7, None, 9]
    assert Figures.of(figures.rows()).withdrawn.tolist() == figures.withdrawn.tolist()


def test_an_unfinished_figure_moves_no_estimate_and_can_be_an_outbreak():
    low, high = (figure(LAST, value, weeks_later=0, unfinished=True) for value in (20.0, 900.0))
    assert current(board_of([*OTHERS, low])) == current(board_of(OTHERS))
    assert [(one.kind, one.week) for one in board_of(OTHERS, [high]).alerts.standing()] == [("outbreak", high.week)]


def test_the_nowcasts_follow_a_leap_and_name_it():
    board = board_of([*OTHERS, figure(LAST, 10_000.0)])
    assert all(f"10,000 in {ISO.label(LAST)}" in one.notes[0] for one in current(board))
    assert min(one.estimate for one in current(board) if one.horizon in (0, 1)) > 1_000
    assert "flu in IT: the newest figure, 10,000" in next(stray_figures(board)).message


def test_a_missing_figure_has_no_value():
    with pytest.raises(BadValue, match="must be null"):
        decode(encode(figure(FIRST, 1.0, missing=True)), ISO, ISO.end(LAST))
