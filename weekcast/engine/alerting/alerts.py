"""The board's alerts."""

from collections.abc import Callable, Sequence

from weekcast.engine.alerting.book import Book
from weekcast.engine.alerting.episodes import Watch
from weekcast.engine.alerting.rules import DIGEST_VERSION, AlertRules
from weekcast.engine.geography import Geography
from weekcast.engine.state import Chunks
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings


class Alerts:
    """Asks each watch what it sees, and keeps the book."""

    def __init__(self, settings: Settings, geography: Geography, new_watches: Callable[[], Sequence[Watch]]) -> None:
        self._book = Book(settings.calendar, geography, AlertRules(settings).digest)
        self._new_watches, self._watches = new_watches, new_watches()
        self._is_migrated = False

    def all(self) -> list[Alert]:
        """Every alert sent, withdrawals included, in order of week."""
        sent = (alert for entry in self._book.entries.values() for alert in (entry.alert, entry.withdrawal) if alert)
        return sorted(sent, key=_order)

    def standing(self) -> list[Alert]:
        """The alerts that have not been withdrawn, in order of week."""
        return sorted((entry.alert for entry in self._book.entries.values() if not entry.withdrawal), key=_order)

    def update(self, closed: int) -> list[Alert]:
        """The alerts that are new, when `closed` is the newest closed week."""
        reviews = (review for watch in self._watches for review in watch.reviews(closed))
        return sorted((alert for review in reviews for alert in self._book.settle(review)), key=_order)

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
        self._book.entries.load(chunks)


def _order(alert: Alert) -> tuple[str, str]:
    return alert.week, alert.id
