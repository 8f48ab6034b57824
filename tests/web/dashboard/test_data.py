"""How fresh the data are, and what was rejected."""

import pytest

from tests.events import official, post, signal, tick, view
from tests.pipeline import NOW
from tests.web.visiting import after, shown, source_of
from weekcast.web.dashboard.visit import DATA
from weekcast.web.server import api
from weekcast.web.server.metrics import metrics_text

TODAY, HOUR = NOW // 86_400 * 86_400, 3_600


def test_a_live_deployment_ages_by_the_wall_clock():
    pipeline = after([view(TODAY - n * 86_400, 5, "day") for n in range(1, 30)])
    assert "Wikipedia (Italian) up to date 27 May 2026 newest event 44 hours old" in shown(pipeline, DATA)
    assert "Wikipedia (Italian) late" in shown(pipeline, DATA, now=NOW + 4 * 86_400)
    assert "Data are missing from Wikipedia (Italian)" in shown(pipeline, now=NOW + 4 * 86_400)


def test_views_that_the_model_treats_as_missing_are_not_called_up_to_date():
    pipeline = after([view(TODAY - n * 86_400, 1 if n <= 10 else 500, "day") for n in range(1, 60)])
    assert "Wikipedia (Italian) too little" in shown(pipeline, DATA)


def test_a_silent_source_has_one_verdict_everywhere():
    def verdicts(now):
        source = source_of(pipeline)
        return (
            [alert.state for alert in pipeline.board.alerts.raised()],
            api.status_json(source, now)["feeds"][0]["state"],
            'weekcast_source_current{source="post"} 1.0' in metrics_text(source, now).decode(),
            "Posts up to date" in shown(pipeline, DATA, now=now),
        )

    pipeline = after([*(post(n, time=NOW - 20 * HOUR - n * 900) for n in range(2_500)), tick(NOW)])
    assert verdicts(NOW) == (["ongoing"], "late", False, False)
    pipeline.send([post("back", time=NOW + 30), tick(NOW + 60)])
    assert verdicts(NOW + 60) == (["ended"], "current", True, True)


def test_an_import_shows_as_new_data_and_a_tick_does_not():
    pipeline = after([official("2024-W01", 3), signal("2024-W01", 1)])
    pipeline.now += 5 * HOUR
    pipeline.send([tick("2024-01-20")])
    assert "Data last came 28 May 2026, 20:26 UTC" in shown(pipeline, now=pipeline.now)
    pipeline.send([official("2024-W02", 4)])
    pipeline.restart()
    page = shown(pipeline, DATA, now=pipeline.now)
    assert "Drawn on 29 May 2026, 01:29 UTC" in page
    assert "14 Jan 2024 29 May 2026, 01:28 UTC" in page and "7 Jan 2024 28 May 2026, 20:26 UTC 5 hours ago" in page
    assert "This is history: its last complete week ended on" in page


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (b"{broken", "broken JSON Send one whole JSON object"),
        ({"type": "post", "id": "1", "time": "2024-01-03"}, "missing required field text Add that field"),
        (view("2024-01-03", "many"), "at views Send that field with the expected type"),
        (post(1, time="yesterday"), "Write times as"),
        (post(1, time="2999-01-01"), "Check the producer's clock"),
        (official("2024-W54", 1), "Write the week as"),
        ({"type": "tweet"}, "Set type to one of"),
    ],
)
def test_a_rejection_says_what_to_change(record, expected):
    assert expected in shown(after([record]), DATA, "rejected")
