"""Records by week and key, stored in pages, so that a checkpoint writes only a busy week's newest page."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Generic, TypeVar

from weekcast.engine.state import Chunks, Shelf

T = TypeVar("T")


class PagedRows(Generic[T]):
    """A row is a key, the offset that it is from, and the record. The highest offset wins, and None withdraws."""

    def __init__(self, name: str, record_type: Any, page_rows: int) -> None:
        page_type = list[tuple[int, int, record_type | None]]
        self._pages: Shelf[tuple[int, int], list[tuple[int, int, T | None]]] = Shelf(name, tuple[int, int], page_type)
        self._page_rows = page_rows
        self._rows: dict[int, dict[int, tuple[int, int, T | None]]] = {}
        self._last_page: dict[int, int] = {}

    @property
    def weeks(self) -> Collection[int]:
        return self._rows.keys()

    def records(self, week: int) -> Iterator[T]:
        return (record for _, _, record in self._rows.get(week, {}).values() if record is not None)

    def add(self, week: int, offset: int, records: Mapping[int, T | None]) -> None:
        for key, record in records.items():
            rows = self._rows.setdefault(week, {})
            if key not in rows or rows[key][1] < offset:
                rows[key] = (key, offset, record)
                page = self._last_page.setdefault(week, 0)
                if len(self._pages.get((week, page), ())) >= self._page_rows:
                    self._last_page[week] = page = page + 1
                self._pages.setdefault((week, page), []).append(rows[key])
                self._pages.touch((week, page))

    def drop(self, week: int) -> None:
        for page in range(self._last_page.pop(week) + 1):
            self._pages.drop((week, page))
        del self._rows[week]

    def changes(self) -> dict[str, bytes | None]:
        return self._pages.changes()

    def load(self, chunks: Chunks) -> set[int]:
        """Take in stored changes, and return the weeks they touch."""
        keys = sorted(self._pages.load(chunks))
        for week, page in keys:
            if (week, page) in self._pages:
                self._rows.setdefault(week, {}).update((row[0], row) for row in self._pages[week, page])
                self._last_page[week] = page
            elif page == 0:
                self._rows.pop(week, None)
                self._last_page.pop(week, None)
        return {week for week, _ in keys}
