import asyncio

import pytest

from tests.servers.delphi import HEADER, Delphi
from tests.servers.threaded import serve
from weekcast.connectors.feeds import check_feeds
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.times import format_time

ROWS = [
    ("2026-01-09", "nation", "us", "2026-01-03", 7.2),
    ("2026-01-16T17:30:00Z", "nation", "us", "2026-01-03", 7.2),
    ("2026-01-23", "nation", "us", "2026-01-03", 7.4),
    ("2026-01-09", "state", "ny_minus_nyc", "2026-01-03", 6),
    ("2026-01-09", "state", "nyc", "2026-01-03", 9),
    ("2026-01-09", "state", "pa", "2026-01-03", 5),
    ("2026-01-09", "hhs", "3", "2026-01-03", 4),
]


def summary(events):
    return [(event["region"], event["week"], format_time(event["issued"])[:10], event["value"]) for event in events]


def test_an_issue_with_no_value_withdraws_the_figure(follower):
    with serve(Delphi([ROWS[0], ("2026-01-16", "nation", "us", "2026-01-03", "")])) as url:
        events = follower.once(delphi={"url": url})
    assert [(event["value"], event.get("missing")) for event in events] == [(7.2, None), (None, True)]


def test_revisions_come_in_order_of_issue_and_later_runs_bring_only_new_ones(follower, monkeypatch):
    monkeypatch.setenv("DELPHI_EPIDATA_KEY", "key")
    server = Delphi(ROWS)
    with serve(server) as url:
        table = {"url": url, "regions": ["us", "US-NY", "Region 3"]}
        assert summary(follower.once(delphi=table)) == [
            ("Region 3", "2025-W53", "2026-01-09", 4),
            ("US", "2025-W53", "2026-01-09", 7.2),
            ("US-NY", "2025-W53", "2026-01-09", 6),
            ("US", "2025-W53", "2026-01-23", 7.4),
        ]
        follower.once(delphi=table)
        assert follower.once(delphi=table) == []
        server.rows.append(("2026-01-23", "nation", "us", "2026-01-17", 5.5))
        assert ("US", "2026-W02", "2026-01-23", 5.5) in summary(follower.once(delphi=table))
    assert server.requests[-2]["report_time_query"] == ">2026-01-22"
    assert server.requests[0]["token"] == "key"


@pytest.mark.parametrize(
    "body, message", [('{"detail": "no"}', "not a table of figures"), (f"{HEADER}\nwili,2026-01-09,nat", "cut short")]
)
def test_a_bad_reply_is_named(follower, body, message):
    with serve(lambda *_: (200, {}, body.encode())) as url, pytest.raises(WeekcastError, match=message):
        follower.once(delphi={"url": url})


def test_checks_report_each_feed_without_raising(follower):
    with serve(Delphi(ROWS)) as url, serve(lambda *_: (503, {}, b"down")) as down:
        checks = asyncio.run(check_feeds(follower.settings(delphi={"url": url}, rss=[{"url": down}])))
        (unknown,) = asyncio.run(check_feeds(follower.settings(delphi={"url": url, "regions": ["Italy"]})))
    assert [check.ok for check in checks] == [True, False]
    assert "HTTP 503" in checks[1].message
    assert not unknown.ok and "no region 'Italy'" in unknown.message
