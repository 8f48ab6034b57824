"""The list of alerts, an alert's page, and its form."""

import re
from urllib.parse import quote

import pytest

from tests.events import official, post, tick
from tests.seasons import MARKUP
from tests.web.visiting import ISO, after, page_of, shown, text_of
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.web.dashboard import alert_list
from weekcast.web.dashboard.visit import ALERT, ALERTS, NotFound

WEEK = ISO.parse("2024-W20")
WORDINGS = ("I have a nosebleed", "woke up with a nosebleed", "ugh my nosebleed is back", "got a nosebleed at work")
DETAILS = ["sadly", "today", "again", "tonight", "honestly", "suddenly"], ["help", "ouch", "yikes"]


@pytest.fixture(scope="module")
def watched():
    """A jump in official figures that is long over, and 18 reports of a rare symptom in the newest week."""
    events = [official(ISO.label(week), 90 if week == WEEK - 12 else week % 3) for week in range(WEEK - 40, WEEK - 1)]
    for week in range(WEEK - 20, WEEK + 1):
        events += [post(f"{week}-{n}", time=ISO.start(week) + n * 10_000, region="IT") for n in range(60)]
    texts = [f"{DETAILS[0][n % 6]} {WORDINGS[n % 4]} {DETAILS[1][n // 6]}" for n in range(18)]
    events += [post(f"ill-{n}", text, ISO.start(WEEK) + n * 33_000, region="IT") for n, text in enumerate(texts)]
    return after([*events, tick(ISO.end(WEEK) - 1, final=True)])


def rise(pipeline):
    return next(alert for alert in pipeline.board.alerts.raised() if "nosebleed:ill" in alert.signals)


def titles(pipeline, **query):
    return re.findall(r'<a href="alert\.html[^"]*">([^<]*)', page_of(pipeline, ALERTS, **query))


def test_ongoing_alerts_come_first_and_can_be_filtered_and_paged(watched, monkeypatch):
    both = ["Nosebleed · Italy", "ILI · Italy"]
    assert titles(watched) == titles(watched, region="italy", kind="outbreak") == both
    assert titles(watched, state="ongoing") == titles(watched, words="NOSE") == both[:1]
    assert titles(watched, state="ended") == titles(watched, target="ili") == both[1:]
    assert titles(watched, region="FR") == []
    marked = {rise(watched).id: Assessment.of([Mark(0, verdict="false")])}
    assert titles(watched, assessments=marked, review="false") == both[:1]
    assert titles(watched, assessments=marked, review="new") == both[1:]
    monkeypatch.setattr(alert_list, "_ROWS", 1)
    assert titles(watched, page="2") == both[1:]


def test_an_alert_has_a_page_with_its_series_in_plain_words(watched):
    page = page_of(watched, ALERT, id=rise(watched).id)
    assert re.search(r"13 to 19 May 2024\. 1\d people said they have it, where under 1 would be usual", text_of(page))
    assert "Nosebleed: people who say they have it Expected" in text_of(page, "series")
    assert "ongoing" in text_of(page) and "Nobody has acknowledged" in text_of(page, "review")
    assert re.search(r"Day by day .* 13 May .* nosebleed 1\d .* English 1\d", text_of(page, "evidence"))
    with pytest.raises(NotFound):
        page_of(watched, ALERT, id="other")


@pytest.mark.parametrize(("url", "is_linked"), [("https://news.example/1?a&b", True), ("javascript:void(0)", False)])
def test_a_first_report_gives_its_article_as_text_and_links_only_to_the_web(url, is_linked):
    def article(day, title, **more):
        return {"type": "news", "id": day, "time": day, "title": title, "text": title} | more

    before = [article(f"{2022 + n // 12}-{n % 12 + 1:02}-10", "The council has approved a bridge") for n in range(24)]
    first = article("2024-01-10", f"Marburg outbreak in Kenya: 12 cases and 3 deaths {MARKUP}", url=url)
    pipeline = after([*before, first, tick("2024-01-20")])
    (alert,) = [alert for alert in pipeline.board.alerts.raised() if alert.kind == "first_report"]
    page = page_of(pipeline, ALERT, id=alert.id)
    assert "unchecked: 12 cases. 3 deaths." in text_of(page) and MARKUP in text_of(page, "evidence")
    assert "<img" not in page and ('rel="noreferrer"' in page) == is_linked


def test_the_signal_of_an_alert_is_among_those_of_its_region(watched):
    assert "Nosebleed: people who say they have it" in shown(watched, section="signals")


@pytest.fixture
def form(site):
    """The address of an alert's form, and the key in it."""
    path = f"/alert.html?id={quote(site.get('/alerts').json()[0]['id'])}"
    return path, re.search(r'name="key" value="(\w+)"', site.get(path).text)[1]


def test_only_the_pages_own_form_changes_an_alert(site, form):
    path, key = form
    assert site.post(path, {"act": "true"}).status == 403
    assert site.post(path, {"act": "true", "key": b"\xff"}).status == 403
    assert site.get(path, "POST", **{"Content-Type": "multipart/form-data"}).status == 403
    assert site.post(path, {"act": "true", "key": key[::-1] + "é"}).status == 403
    assert site.post(path, {"act": "true", "key": key}, **{"Sec-Fetch-Site": "cross-site"}).status == 403
    assert site.post(path, {"act": "true", "key": key}, Host="rebound.example").status == 403
    assert site.get(f"{path}&act=true&key={key}").status == 200
    assert "Nobody has acknowledged" in site.get(path).text

    reply = site.post(path, {"act": "true", "key": key, "note": "<b>Confirmed</b>", "by": "Lab"})
    assert (reply.status, reply.headers["Location"][:14]) == (303, "alert.html?id=")
    assert re.search("Marked true by Lab .* <b>Confirmed</b>", text_of(site.get(path).text, "review"))


def test_a_bad_form_is_refused_with_its_cause(site, form):
    path, key = form
    for address, fields, cause in [
        (path, {"act": "delete"}, "act must be one of"),
        (path, {"act": "true", "note": "x" * 2_001}, "over the limit"),
        ("/alert.html?id=other", {"act": "true"}, "no alert with the id"),
    ]:
        reply = site.post(address, fields | {"key": key})
        assert reply.status == 400 and cause in reply.text
    assert site.post("/alerts", {"key": key}).status == 405
