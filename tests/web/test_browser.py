"""The dashboard and the report in Chromium."""

import re
import shutil
from urllib.parse import quote

import pytest
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from tests.events import signal, tick
from tests.programs import program
from tests.seasons import MARKUP
from tests.web.visiting import after, page_of, waves
from weekcast.connectors.settings_file import load_settings
from weekcast.engine.queries.bulletin import make_bulletin
from weekcast.engine.queries.freshness import Freshness
from weekcast.engine.queries.national import make_national_bulletin, national_series
from weekcast.schemas.outputs import Growth, Peak
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings, Target
from weekcast.streams.embedded.session import run_events
from weekcast.web.bulletins.national import national_page
from weekcast.web.bulletins.series import bulletin_page
from weekcast.web.words import Language

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """It fails the test if anything is logged, such as a breach of the page's security policy."""
    page, logged = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("console", lambda message: logged.append(message.text))
    yield page
    page.close()
    assert not logged


@pytest.fixture(scope="module")
def addresses(site):
    alert = f"alert.html?id={quote(site.get('/alerts').json()[0]['id'])}"
    return ["", "?region=GB", f"?region={quote(MARKUP)}", "alerts.html", alert, "signals.html", "data.html"]


def test_every_page_is_whole_fits_a_phone_and_needs_no_other_file(site, page, addresses):
    requests, links = [], set()
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size(PHONE)
    for address in addresses:
        page.goto(site.url + address)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert page.locator("img, script").count() == 0
        links |= set(page.eval_on_selector_all("a", "links => links.map(link => link.href)"))
    assert requests == [site.url + address for address in addresses]
    kinds = {re.sub(r"=[^&]*", "", link): link.partition("#")[0] for link in sorted(links)}
    assert {site.get(link.replace(site.url, "/")).status for link in kinds.values()} == {200}


def test_a_regions_page_in_both_themes(site, page):
    page.goto(f"{site.url}?region=United+Kingdom")
    estimate = site.get("/nowcasts?region=GB&week=2025-W02").json()[0]["estimate"]
    assert float(page.locator(".card strong").first.inner_text()) == pytest.approx(estimate, abs=0.05)
    assert "Wikipedia (English)" in page.locator("#drivers").inner_text()
    assert "Epidemic threshold" in page.locator("#alerts").inner_text()
    dot = "getComputedStyle(document.querySelector('#nowcast circle')).fill"
    assert page.evaluate(dot) == "rgb(34, 34, 34)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(dot) == page.evaluate("getComputedStyle(document.body).color") == "rgb(230, 233, 237)"


def test_the_keyboard_finds_an_alert_and_acknowledges_it(site, page):
    def press_on(selector):
        while not page.evaluate("selector => document.activeElement.matches(selector)", selector):
            page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(site.url)
    for selector in ("a[href='alerts.html']", ".alerts a", "button[value=acknowledge]"):
        press_on(selector)
    assert "acknowledged" in page.locator("header").inner_text()


def test_seven_digits_and_a_long_unit_stay_whole_on_a_phone(page):
    unit = "laboratory-confirmed influenza-associated hospital admissions per 100,000 insured residents"
    events = [one for region in ("BR-SP", "BR-RJ") for one in waves(region, weeks=12, size=1e6)]
    pipeline = after(events, Settings(targets=(Target("ili", unit=unit),)))
    page.set_viewport_size(PHONE)
    for query in ({}, {"region": "BR-SP"}):
        page.set_content(page_of(pipeline, **query))
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert unit in page.locator("header").inner_text()
        assert page.eval_on_selector_all(
            ".card, .scroll", "all => all.every(one => one.scrollWidth <= one.clientWidth)"
        )


def sheets(page):
    return {len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")}


@pytest.mark.parametrize(("language", "weeks_later"), [("de", 4), ("fr", 0)])
def test_full_bulletins_with_long_names_print_on_one_sheet(page, language, weeks_later):
    name = " ".join(["Severe acute respiratory infection"] * 8)
    settings = Settings(targets=(Target(name, unit=name, threshold=1, levels=(2, 3, 4)),))
    regions = ["DE-BY", "DE-BE", *(f"{n} {name}" for n in range(28))]
    events = [one for region in regions for one in waves(region, 2740 if region[0] == "1" else 2748, 3, size=1e6)]
    events += [one for n in range(12) for one in waves("DE", 2748, 3, stratum=f"{n} {name[:60]}" if n else None)]
    board = after([one | {"target": name} for one in events], settings).board
    as_of, t = board.settings.calendar.end(2748 + weeks_later), Language(language)
    outlook = {
        "growth": Growth(0.25, -0.11, 0.94, 0.87, 1.11, 0.95, 1.34),
        "peak": Peak("2022-W40", "2022-W37", "2023-W02", 2e7, 1e7, 9e7, 0.1),
    }
    national = make_national_bulletin(board, *national_series(board, name, None), as_of)
    moved = [
        replace(one, level_before=("low", "very high")[n % 2], level="high") for n, one in enumerate(national.regions)
    ]
    moved = moved if weeks_later else [replace(one, figures_overdue=False, **outlook) for one in moved]
    page.set_content(national_page(replace(national, whole=replace(national.whole, **outlook), regions=moved), 2, t))
    assert sheets(page) == {1}
    own = make_bulletin(board, Series(name, regions[3]), as_of)
    feeds = [Freshness(f"signal/{n} {name}", as_of, as_of, "late") for n in range(9)]
    page.set_content(bulletin_page(replace(own, feeds=feeds, alerts=national.alerts, **outlook), 2, t))
    assert sheets(page) == {1}


@pytest.mark.parametrize("region", ["GB", MARKUP])
def test_a_report_with_warnings_and_many_feeds_prints_on_one_page(weekcast, season_folder, page, tmp_path, region):
    state = shutil.copytree(season_folder, tmp_path / "state")
    stale = [signal("2024-W50", 1) | {"source": f"{MARKUP} {n}"} for n in range(9)]
    run_events(load_settings(state / "weekcast.toml", None), state, [[*stale, tick("2025-01-19")]])
    out = tmp_path / "report.html"
    weekcast("report", "--state", state, "--config", state / "weekcast.toml", "--region", region, "-o", out)
    page.goto(out.as_uri())
    assert page.locator(".callout").count() == 1
    assert "<Img Src=X" in page.locator("main").inner_text()
    assert page.locator("img, script").count() == 0
    assert sheets(page) == {1}
