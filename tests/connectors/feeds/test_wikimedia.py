from datetime import UTC, datetime, timedelta

import pytest

from tests.servers.mediawiki import API_PATH, Edition, MediaWiki
from tests.servers.pageviews import REST_PATH, Pageviews
from tests.servers.threaded import serve
from weekcast.schemas.errors import WeekcastError

DAYS = [datetime.now(UTC).date() - timedelta(days=10 - day) for day in range(10)]


def api(views, loaded=DAYS[:6], redirects=None, **more):
    pages = {title.replace("_", " "): [] for title in views if title not in (redirects or {})}
    by_day = {title: dict(zip(DAYS, counts, strict=False)) for title, counts in views.items()}
    return Pageviews(by_day, loaded, MediaWiki(it=Edition(links=pages, redirects=redirects or {})), **more)


def fetch(follower, address, *pages, **more):
    table = {
        "project": "it",
        "pages": pages,
        "since": DAYS[0],
        "url": address + REST_PATH,
        "wiki_url": address + API_PATH,
    }
    found = {}
    events = follower.once(wikimedia=[table], **more)
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    for event in events:
        day = DAYS.index(datetime.fromtimestamp(event["time"], UTC).date())
        found.setdefault(event["page"], {})[day] = event.get("views", 1)
    return found


def test_zeros_are_written_only_for_loaded_days_of_pages_that_existed(follower, caplog):
    server = api({"Influenza": [5, 0, 7, 0, 0, 9], "Nuova": [0, 0, 4]}, loaded=DAYS[:3] + DAYS[4:6], throttled=2)
    with serve(server) as address:
        found = fetch(follower, address, "Influenza", "Nuova", "Typo")
    assert found == {"Influenza": {0: 5, 1: 0, 2: 7, 4: 0, 5: 9}, "Nuova": {2: 4, 4: 0, 5: 0}}
    assert "do not exist: Typo" in caplog.text


def test_redirects_add_up_under_the_listed_name_and_titles_are_encoded_once(follower):
    views = {"HIV/AIDS": [10] * 6, "Sida": [2] * 6, "100%_è?": [3] * 6}
    with serve(api(views, redirects={"Sida": "HIV/AIDS"})) as address:
        found = fetch(follower, address, "Sida", "HIV/AIDS", "100% è?")
    assert {page: set(days.values()) for page, days in found.items()} == {"Sida": {12}, "100%_è?": {3}}


def test_a_day_that_only_the_project_total_has_waits_for_the_pages(follower):
    server = api({"Influenza": [5, 5, 5, 5, 5]})
    with serve(server) as address:
        assert list(fetch(follower, address, "Influenza")["Influenza"]) == [0, 1, 2, 3, 4]
        server.views["Influenza"][DAYS[5]] = 8
        assert fetch(follower, address, "Influenza") == {"Influenza": {3: 5, 4: 5, 5: 8}}


def test_a_later_run_asks_only_for_what_is_new_and_backfills_a_new_page(follower):
    server = api({"Influenza": [5] * 8, "Febbre": [2] * 8})
    with serve(server) as address:
        fetch(follower, address, "Influenza")
        server.requests.clear()
        assert fetch(follower, address, "Influenza") == {}
        assert len(server.requests) == 1
        server.loaded = DAYS[:8]
        found = fetch(follower, address, "Influenza", "Febbre")
    assert {page: list(days) for page, days in found.items()} == {"Influenza": [4, 5, 6, 7], "Febbre": list(range(8))}


def test_it_needs_a_contact_and_a_page_that_exists(follower, monkeypatch):
    monkeypatch.delenv("WEEKCAST_CONTACT", raising=False)
    with serve(api({"Influenza": [5]})) as address:
        with pytest.raises(WeekcastError, match="--contact"):
            fetch(follower, address, "Influenza", contact=None)
        with pytest.raises(WeekcastError, match="none of the pages, such as 'Typo'"):
            fetch(follower, address, "Typo")
