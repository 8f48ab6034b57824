"""The dashboard and the report in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.events import signal, tick
from tests.programs import program
from tests.seasons import MARKUP
from weekcast.connectors.settings_file import load_settings
from weekcast.streams.embedded.session import run_events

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


def test_the_page_is_whole_and_needs_no_other_file(site, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(site.url)
    assert requests == [site.url]
    estimate = site.get("/nowcasts?region=GB&week=2025-W02").json()[0]["estimate"]
    assert f"{estimate:.3g}" in page.locator(".card").first.inner_text()
    assert page.get_by_role("img", name="Nowcasts against the official figures").bounding_box()["width"] > 900
    for section, text in {
        "drivers": "pageview/en.wikipedia",
        "signals": "Influenza",
        "alerts": "epidemic threshold",
        "feeds": "up to date",
        "worker": "broken JSON",
    }.items():
        assert text in page.locator(f"#{section}").inner_text()
    for link in page.locator("a:not([href^='#'])").all():
        assert site.get("/" + link.get_attribute("href")).status == 200


def test_the_keyboard_chooses_a_region_whose_markup_stays_text(site, page):
    page.goto(site.url)
    while page.evaluate("document.activeElement.name") != "region":
        page.keyboard.press("Tab")
    with page.expect_navigation():
        for key in ("ArrowUp", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    assert page.locator("h1").inner_text() == page.title() == f"simulated-flu in {MARKUP}"
    assert MARKUP.replace(" ", "_") in page.locator("#signals").inner_text()
    assert page.locator("img, script").count() == 0


def test_it_fits_a_phone(site, page):
    page.set_viewport_size(PHONE)
    page.goto(site.url)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator("#nowcast svg text:visible").first.bounding_box()["height"] >= 10


@pytest.mark.parametrize("region", ["GB", MARKUP])
def test_a_report_with_warnings_and_many_feeds_prints_on_one_page(weekcast, season_folder, page, tmp_path, region):
    state = shutil.copytree(season_folder, tmp_path / "state")
    stale = [signal("2024-W50", 1) | {"source": f"{MARKUP} {n}"} for n in range(9)]
    run_events(load_settings(state / "weekcast.toml", None), state, [[*stale, tick("2025-01-19")]])
    out = tmp_path / "report.html"
    weekcast("report", "--state", state, "--config", state / "weekcast.toml", "--region", region, "-o", out)
    page.goto(out.as_uri())
    assert page.locator(".callout").count() == 1
    assert MARKUP in page.locator("main").inner_text()
    assert page.locator("img, script").count() == 0
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
