"""One request for a page, and what every page shows: where to go, how fresh the data are, and any warning."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import ceil
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from weekcast.engine.alerting.alerts import ongoing_first
from weekcast.engine.queries.freshness import Freshness, freshness
from weekcast.engine.queries.notices import NEW_WEEKS, Notice, notice_of
from weekcast.engine.queries.standings import Standings
from weekcast.schemas.assessments import Assessment
from weekcast.schemas.errors import BadValue, quoted
from weekcast.schemas.outputs import Alert
from weekcast.schemas.series import Series
from weekcast.web.pages import render
from weekcast.web.status import Source, records_read, reference_time

HOME, ALERTS, ALERT, SIGNALS, DATA = "./", "alerts.html", "alert.html", "signals.html", "data.html"
_BEHIND_RECORDS = 10_000
"""A worker with more than this waiting is loading a backlog, and not just keeping up."""
_UNMARKED = Assessment()

T = TypeVar("T")


class NotFound(BadValue):
    """The address names something that the deployment does not have."""


class Paged(NamedTuple, Generic[T]):
    items: Sequence[T]
    first: int
    """The place of the first item among all, from 1."""
    total: int
    number: int
    pages: int


class ListedAlert(NamedTuple):
    alert: Alert
    notice: Notice
    assessment: Assessment


class Visit:
    """`form_key` proves that a form came from these pages. With `refresh` in the query, they reload each minute."""

    def __init__(
        self,
        source: Source,
        address: str,
        query: Mapping[str, str],
        now: float,
        assessments: Mapping[str, Assessment],
        form_key: str,
    ) -> None:
        self.address, self.query = address, {name: value for name, value in query.items() if value}
        self.board, self.status, self.now = source.board, source.status(), now
        self.form_key, self._assessments = form_key, assessments
        self.calendar, self.moment = self.board.settings.calendar, reference_time(self.board, now)
        closed = self.board.closing.closed
        self.closed = self.calendar.week_of(self.moment) - 1 if closed is None else closed

    @cached_property
    def standings(self) -> Standings:
        return Standings(self.board, self.closed)

    @cached_property
    def feeds(self) -> list[Freshness]:
        return freshness(self.board, self.moment)

    @cached_property
    def alerts(self) -> list[Alert]:
        return ongoing_first(self.board.alerts.raised())

    @cached_property
    def news(self) -> list[Alert]:
        """Those that are ongoing, or ended in the last few weeks. Those that began last come first."""
        since = self.calendar.label(self.closed - NEW_WEEKS + 1)
        standing = (alert for alert in self.alerts if alert.state != "withdrawn")
        return [one for one in standing if one.state == "ongoing" or (one.last_week or one.week) >= since]

    @property
    def waiting(self) -> int:
        return sum(self.status.lag.values())

    @property
    def is_loading(self) -> bool:
        return self.status.loading or self.waiting > _BEHIND_RECORDS

    def assessment(self, alert: Alert) -> Assessment:
        return self._assessments.get(alert.id, _UNMARKED)

    def listed(self, alerts: Sequence[Alert]) -> list[ListedAlert]:
        return [ListedAlert(alert, notice_of(alert, self.calendar), self.assessment(alert)) for alert in alerts]

    def choice(self, name: str, allowed: Collection[str], default: str) -> str:
        value = self.query.get(name, default)
        if value != default and value not in allowed:
            raise BadValue(f"{name} cannot be {quoted(value)}: use {', '.join(allowed)}")
        return value

    def paged(self, items: Sequence[T], size: int) -> Paged[T]:
        """The page that the query asks for, or the nearest that there is."""
        pages, asked = max(ceil(len(items) / size), 1), self.query.get("page", "1")
        number = min(max(int(asked[:9]), 1), pages) if asked.isdecimal() else 1
        start = size * (number - 1)
        return Paged(items[start : start + size], start + 1, len(items), number, pages)

    def link(self, address: str, /, **query: object) -> str:
        """Another page's address. Empty values are left out."""
        values = {"refresh": self.query.get("refresh")} | query
        given = urlencode({name: value for name, value in values.items() if value})
        return f"{address}?{given}" if given else address

    def changed(self, **changes: object) -> str:
        """This page's address with other choices, which start at the first page again."""
        return self.link(self.address, **(self.query | {"page": None} | changes))

    def series_link(self, series: Series) -> str:
        return self.link(HOME, **series._asdict())

    def render(self, template: str, title: str, **values: object) -> str:
        return render(
            f"dashboard/{template}.html",
            title=title,
            visit=self,
            calendar=self.calendar,
            closing=self.board.closing,
            section=template,
            records=records_read(self.board),
            ongoing=sum(alert.state == "ongoing" for alert in self.news),
            addresses={"home": HOME, "alerts": ALERTS, "alert": ALERT, "signals": SIGNALS, "data": DATA},
            **values,
        )
