"""Links to the posts behind alerts. They name people, so they are kept only if the settings ask, and not for long.

No alert holds them, since a record that has been sent cannot be taken back. They are looked up when an alert is shown.
"""

from collections import Counter
from typing import NamedTuple

from weekcast.engine.board.profiles import Profiles
from weekcast.engine.geography import Geography
from weekcast.engine.messages import IllnessReport, Partial
from weekcast.engine.state import Chunks, Shelf
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings
from weekcast.schemas.sources import ILL, POST
from weekcast.schemas.times import DAY_SECONDS

_MOST_OF_A_KIND, _MOST_SHOWN = 20, 20
_STEP_SECONDS = 600
"""Old links are looked for this often, and deleted accounts are stored in spans of this length."""

_Kind = tuple[int, str, tuple[str, ...]]
"""A week, a region and the concepts reported."""


class _Link(NamedTuple):
    kind: _Kind
    url: str
    account: int
    arrived: float


Offered = list[tuple[int, int, IllnessReport | None, tuple[str, int] | None]]
"""A week, a post's key, its report or None if that is withdrawn, and its link."""


def take_links_out(partial: Partial) -> Offered:
    """Reports are stored for longer than links, and so without them."""
    offered: Offered = []
    for by_week in (partial.reports, partial.repeated_reports):
        for week, reports in by_week.items():
            for key, report in reports.items():
                offered.append((week, key, report, report.link if report else None))
                if report:
                    report.link = None
    return offered


class PostLinks:
    def __init__(self, settings: Settings, geography: Geography, profiles: Profiles) -> None:
        self._calendar, self._geography, self._profiles = settings.calendar, geography, profiles
        self._kept_seconds = settings.alerts.link_days * DAY_SECONDS
        self._links: Shelf[int, _Link] = Shelf("links", int, _Link)
        self._deleted: Shelf[int, set[int]] = Shelf("deleted accounts", int, set[int])
        """By span of time. An account's post may still be on its way from another partition."""
        self._kinds: Counter[_Kind] = Counter()
        self._swept: int | None = None

    def of(self, alert: Alert, now: float) -> list[str]:
        """Of posts from the alert's weeks and region that report its signals, the earliest to arrive first."""
        if alert.evidence.get("source") != POST or alert.state == "withdrawn":
            return []
        weeks = range(self._calendar.parse(alert.week), self._calendar.parse(alert.last_week or alert.week) + 1)
        concepts, needed = {signal.removesuffix(ILL) for signal in alert.signals}, 1 + (alert.kind == "new_syndrome")

        def is_about(week: int, region: str, ill: tuple[str, ...]) -> bool:
            reports_it = len(concepts.intersection(ill)) >= needed
            return reports_it and week in weeks and alert.region in self._geography.containing(region)

        found = (link for link in self._links.values() if is_about(*link.kind) and self._is_fresh(link.arrived, now))
        return [link.url for link in sorted(found, key=lambda link: (link.arrived, link.url))[:_MOST_SHOWN]]

    def apply(self, partial: Partial, offered: Offered) -> None:
        """Once the partial's reports are in the profiles, which tell whether each is news or a stale repeat."""
        now = partial.progress.through
        span = int(now // _STEP_SECONDS)
        if partial.deleted_accounts and self._kept_seconds:
            self._deleted.put(span, self._deleted.get(span, set()).union(partial.deleted_accounts))
            self._drop([key for key, link in self._links.items() if link.account in self._deleted[span]])
        for week, key, report, link in offered if self._kept_seconds else ():
            if self._profiles.report(week, key) is report:
                self._drop([key] if key in self._links and self._links[key].kind[0] == week else [])
                if report and link:
                    self._add(key, _Link((week, report.region, report.ill), *link, partial.progress.arrived))
        if self._swept is None or span > self._swept:
            self._sweep(now)
            self._swept = span

    def changes(self) -> dict[str, bytes | None]:
        return self._links.changes() | self._deleted.changes()

    def load(self, chunks: Chunks) -> None:
        self._deleted.load(chunks)
        if self._links.load(chunks):
            self._kinds = Counter(link.kind for link in self._links.values())

    def _add(self, key: int, link: _Link) -> None:
        self._drop([key] if key in self._links else [])
        has_room = self._kinds[link.kind] < _MOST_OF_A_KIND
        if has_room and not any(link.account in accounts for accounts in self._deleted.values()):
            self._links.put(key, link)
            self._kinds[link.kind] += 1

    def _sweep(self, now: float) -> None:
        """Once a week's ids are forgotten, a delete would no longer find its post. So its links go too."""
        self._drop(
            [
                key
                for key, link in self._links.items()
                if not self._is_fresh(link.arrived, now) or self._profiles.report(link.kind[0], key) is None
            ]
        )
        for span in [span for span in self._deleted if not self._is_fresh((span + 1) * _STEP_SECONDS, now)]:
            self._deleted.drop(span)

    def _drop(self, keys: list[int]) -> None:
        for key in keys:
            self._kinds[self._links[key].kind] -= 1
            self._links.drop(key)

    def _is_fresh(self, arrived: float, now: float) -> bool:
        return max(now - arrived, 0.0) < self._kept_seconds
