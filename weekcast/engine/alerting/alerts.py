"""The board's alerts."""

from collections.abc import Sequence

import msgspec
from xxhash import xxh3_64_intdigest

from weekcast.engine.alerting.book import Book
from weekcast.engine.alerting.episodes import Watch
from weekcast.engine.geography import Geography
from weekcast.engine.state import Chunks
from weekcast.schemas.outputs import Alert
from weekcast.schemas.settings import Settings


class Alerts:
    """Asks each watch what it sees, and keeps the book."""

    def __init__(self, settings: Settings, geography: Geography, watches: Sequence[Watch]) -> None:
        rules = (settings.alerts, settings.syndromes, settings.targets, settings.groups)
        digest = xxh3_64_intdigest(msgspec.msgpack.encode(rules, enc_hook=str))
        self._book, self._watches = Book(settings.calendar, geography, digest), watches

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

    def changes(self) -> dict[str, bytes | None]:
        return self._book.entries.changes()

    def load(self, chunks: Chunks) -> None:
        self._book.entries.load(chunks)


def _order(alert: Alert) -> tuple[str, str]:
    return alert.week, alert.id
