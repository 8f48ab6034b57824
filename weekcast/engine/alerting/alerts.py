"""The board's alerts."""

from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from msgspec import structs

from weekcast.engine.alerting.book import Book
from weekcast.engine.alerting.episodes import Watch
from weekcast.engine.alerting.rules import DIGEST_VERSION, AlertRules
from weekcast.engine.geography import Geography
from weekcast.engine.state import Chunks
from weekcast.schemas.errors import BadValue
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings

_QUOTED_CHARS = 200


class Alerts:
    """Asks each watch what it sees, and keeps the book."""

    def __init__(self, settings: Settings, geography: Geography, new_watches: Callable[[], Sequence[Watch]]) -> None:
        self._book = Book(settings.calendar, geography, AlertRules(settings).digest)
        self._new_watches, self._watches = new_watches, new_watches()
        self._calendar, self._is_migrated = settings.calendar, False
        self._raised: list[Alert] | None = None

    def raised(self) -> list[Alert]:
        """Every alert with its present state, in order of week."""
        if self._raised is None:
            self._raised = sorted((entry.present(self._calendar) for entry in self._book.entries.values()), key=_order)
        return self._raised

    def get(self, alert_id: str) -> Alert | None:
        """One alert with its present state."""
        entry = self._book.entries.get(alert_id)
        return entry.present(self._calendar) if entry else None

    def required(self, alert_id: str) -> Alert:
        """The id may also be typed without its escapes, as in `news/yellow fever`."""
        if alert := self.get(alert_id):
            return alert
        if len(alike := [one for one in self.raised() if unquote(one.id) == unquote(alert_id)]) == 1:
            return alike[0]
        raise BadValue(
            f"there is no alert with the id {alert_id[:_QUOTED_CHARS]!r}: `weekcast alerts --all` lists them"
        )

    def all(self) -> list[Alert]:
        """As `raised`, with the records of withdrawal too."""
        withdrawals = (entry.withdrawal for entry in self._book.entries.values() if entry.withdrawal)
        return sorted([*self.raised(), *(structs.replace(one, state="withdrawn") for one in withdrawals)], key=_order)

    def standing(self) -> list[Alert]:
        """The alerts that have not been withdrawn, in order of week."""
        return [alert for alert in self.raised() if alert.state != "withdrawn"]

    def update(self, closed: int) -> list[Alert]:
        """The alerts, ends and withdrawals that are new, when `closed` is the newest closed week."""
        reviews = (review for watch in self._watches for review in watch.reviews(closed))
        sent = [record for review in reviews for record in self._book.settle(review, closed)]
        self._raised = None
        return sorted(sent + self._book.end_overdue(closed), key=_order)

    def migrate(self, closed: int | None) -> None:
        """Find out which alerts of format 1 hold under the present settings. Call it before the counts change.

        Their digests cannot be compared, and without this a correction that came first would withdraw none of them.
        """
        if self._is_migrated or closed is None:
            return
        self._is_migrated = True
        if old := [name for name, entry in self._book.entries.items() if entry.version < DIGEST_VERSION]:
            for review in (review for watch in self._new_watches() for review in watch.reviews(closed)):
                if review.kind != "epidemic_threshold":  # Its nowcasts have yet to be made by the present model.
                    self._book.confirm(review)
            for name in old:
                self._book.entries[name].version = DIGEST_VERSION
                self._book.entries.touch(name)

    def changes(self) -> dict[str, bytes | None]:
        return self._book.entries.changes()

    def load(self, chunks: Chunks) -> None:
        if self._book.entries.load(chunks):
            self._raised = None


def ongoing_first(alerts: Iterable[Alert]) -> list[Alert]:
    """The order in which people see alerts: the ongoing ones and then the others, each with the newest first."""
    return sorted(alerts, key=lambda alert: (alert.state == "ongoing", alert.week), reverse=True)


def _order(alert: Alert) -> tuple[str, str]:
    return alert.week, alert.id
