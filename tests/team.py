"""A health team's folder, with simulated figures that run up to the present."""

import json
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from msgspec import structs

from tests.servers import mediawiki, pageviews
from tests.servers.threaded import serve
from weekcast.connectors.settings_file import load_settings
from weekcast.operations.deployment import FolderDeployment, KafkaDeployment
from weekcast.schemas.series import Series
from weekcast.schemas.weeks import Calendar
from weekcast.studies.simulation import flu_rates

THIS_WEEK = Calendar.ISO.week_of(time.time())
RATES = {week: round(float(rate), 2) for week, rate in enumerate(flu_rates(112), THIS_WEEK - 111)}
SETTINGS = 'state = "state"\ninbox = "inbox"\n[[imports]]\ntarget = "flu"\nregion = "IT"\n'
label = Calendar.ISO.label


def figures(weeks_ago=3):
    return {week: rate for week, rate in RATES.items() if week <= THIS_WEEK - weeks_ago}


def table(values):
    return "week,value\n" + "".join(f"{label(week)},{value:g}\n" for week, value in values.items())


def outcome(board):
    """The figures, the model's estimates and the alerts, without the numbers that count revisions."""
    series = board.figures.series()
    nowcasts = [*board.nowcasts.current(), *(one for each in series for one in board.nowcasts.track(each))]
    return (
        [board.figures.issues(each) for each in series],
        [structs.replace(one, id="", revision=0) for one in nowcasts],
        [(alert.kind, alert.week, alert.signals) for alert in board.alerts.standing()],
    )


class Team:
    def __init__(self, folder, weekcast):
        self.folder, self.config, self._weekcast = folder, folder / "weekcast.toml", weekcast

    def run(self, *arguments, **options):
        return self._weekcast(*arguments, "--config", self.config, **options)

    def save(self, values, name="official.csv"):
        (path := self.folder / name).parent.mkdir(exist_ok=True)
        path.write_text(values if isinstance(values, str) else table(values))
        return path

    def take(self, values, *flags, **options):
        return self.run("import", self.save(values), *flags, **options)

    @property
    def deployment(self):
        settings = load_settings(self.config)
        return FolderDeployment(settings, settings.state) if settings.state else KafkaDeployment(settings)

    def held(self):
        return self.deployment.board().figures.as_issued(Series("flu", "IT")).known()

    def outcome(self):
        return outcome(self.deployment.board())

    def outputs(self, name):
        return [json.loads(line) for line in (self.folder / "state" / f"{name}.jsonl").read_text().splitlines()]


PAGES = ["Influenza", "Febbre", "Tosse", "Virus", "Vaccino", "Polmonite", "Brivido"]


def wikimedia(days_behind=1):
    """An Italian Wikipedia whose readers follow the rates. `Grippe` redirects to `Influenza`."""
    wiki = mediawiki.MediaWiki(
        en=mediawiki.Edition(links={"Influenza": []}, langlinks={"Influenza": {"it": "Influenza"}}),
        it=mediawiki.Edition(
            links={"Influenza": [*PAGES[1:], "Scacchi"], "Scacchi": []} | {page: ["Influenza"] for page in PAGES[1:]},
            redirects={"Grippe": "Influenza"},
        ),
    )
    first, last = Calendar.ISO.first_day(min(RATES)), datetime.now(UTC).date() - timedelta(days_behind)
    days = [first + timedelta(number) for number in range((last - first).days + 1)]
    views = {
        page: {day: round(500 * RATES[Calendar.ISO.week_of_day(day)] ** (1 - number / 10)) for day in days}
        for number, page in enumerate([*PAGES, "Grippe"])
    }
    return pageviews.Pageviews(views, days, wiki)


@contextmanager
def init_flags(answer):
    """Serve `answer` as Wikimedia, and give the flags that send `init` there."""
    with serve(answer) as address:
        urls = ("--wiki-url", address + mediawiki.API_PATH, "--views-url", address + pageviews.REST_PATH)
        yield ("--disease", "flu", "--region", "IT", "--contact", "team@example.org", *urls)
