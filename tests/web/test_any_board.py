"""Whatever a board holds, every view of it can be made, and a report can be kept."""

import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.events import official, signal, tick, view
from tests.pipeline import NOW
from tests.web.visiting import after, page_of, source_of
from weekcast.engine.queries.bulletin import Bulletin, make_bulletin
from weekcast.engine.queries.bulletin_rows import bulletin_rows
from weekcast.engine.queries.national import make_national_bulletin, national_series
from weekcast.engine.queries.tables import LISTINGS
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.schemas.weeks import Calendar
from weekcast.web.bulletins.national import national_page
from weekcast.web.bulletins.series import bulletin_page
from weekcast.web.dashboard.visit import ALERT, ALERTS, DATA, HOME, SIGNALS
from weekcast.web.server import api
from weekcast.web.server.metrics import metrics_text

ISO, SERIES = Calendar.ISO, Series("ili", "IT")
UNDO = {"type": "undo", "imported": 1.0, "source": "signal/trends", "name": "flu"}
weeks = st.integers(ISO.parse("2020-W40"), ISO.parse("2021-W08")) | st.integers(2600, 2760)
values = st.sampled_from([0, 1e-7, 0.5, 3, 40_000, 1e15])
events = st.one_of(
    st.builds(lambda w, v, late: official(ISO.label(w), v, ISO.start(w + late)), weeks, values, st.integers(0, 20)),
    st.builds(lambda w, v: official(ISO.label(w), v), weeks, values | st.none()),
    st.builds(
        lambda w, v, region: official(ISO.label(w), v, region=region), weeks, values, st.sampled_from(["IT-21", "FR"])
    ),
    st.builds(lambda w, v: signal(ISO.label(w), v, imported=1.0), weeks, values),
    st.just(UNDO),
    st.builds(lambda w, v: view(ISO.start(w), v, "day"), weeks, values),
    st.builds(lambda w: tick(ISO.start(w)), weeks),
)
targets = st.sampled_from(
    [
        Target("ili"),
        Target("ili", delay=0, threshold=2, season_start=1),
        Target("ili", levels=(1, 2, 3), exclude=(("2020-W01", "2020-W53"),), definition_changes=("2021-W03",)),
    ]
)


@given(st.lists(events, min_size=5, max_size=40), targets, weeks)
def test_views_and_reports(events, target, week):
    pipeline = after(events, Settings(targets=(target,)))
    board, source = pipeline.board, source_of(pipeline)
    pages = [page_of(pipeline, address) for address in (HOME, ALERTS, SIGNALS, DATA)]
    pages += [page_of(pipeline, region="IT", weeks=span) for span in ("26", "all")]
    pages += [page_of(pipeline, ALERT, id=alert.id) for alert in board.alerts.raised()]
    pages += [metrics_text(source, NOW).decode(), *(api.table_csv(board, table, {}) for table in LISTINGS)]

    as_of = ISO.end(week + 30)
    if SERIES in board.figures.series() and min(board.figures.as_issued(SERIES).known(as_of), default=9999) <= min(
        board.closing.closed, week + 30
    ):
        report = make_bulletin(board, SERIES, as_of)
        assert msgspec.json.decode(msgspec.json.encode(report), type=Bulletin) == report
        if change := report.change:
            parts = msgspec.structs.astuple(change)
            assert sum(parts) == pytest.approx(report.headline.value, abs=1e-9 * max(map(abs, parts)) + 1e-11)
        pages += [bulletin_page(report), repr(list(bulletin_rows(report)))]
        pages += [national_page(make_national_bulletin(board, *national_series(board, "ili", None), as_of))]
    assert not any(re.search(r"\b(nan|inf)\b", page) for page in pages)


def test_a_source_whose_only_import_was_undone_is_not_offered():
    pipeline = after([signal("2024-W01", 3, imported=1.0), view("2024-01-03", 5, "day"), tick("2024-01-20")])
    assert "signal%2Ftrends" in page_of(pipeline, SIGNALS)
    pipeline.send([UNDO])
    assert "signal%2Ftrends" not in page_of(pipeline, SIGNALS)
