"""Records by week and key, stored in pages, so that a checkpoint writes only a busy week's newest page."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, Generic, TypeVar

from weekcast.engine.state import Chunks, Shelf

T = TypeVar("T")


class PagedRows(Generic[T]):
    """A row is a key, the offset that it is from, and the record. The highest offset wins, and None withdraws.

    A row is replaced where it stands, so that nothing is left of a record that was withdrawn.
    """

    def __init__(self, name: str, record_type: Any, page_rows: int) -> None:
        page_type = list[tuple[int, int, record_type | None]]
        self._pages: Shelf[tuple[int, int], list[tuple[int, int, T | None]]] = Shelf(name, tuple[int, int], page_type)
        self._page_rows = page_rows
        self._rows: dict[int, dict[int, tuple[int, int, T | None]]] = {}
        self._places: dict[int, dict[int, int]] = {}
        """By week and key: the page of its row."""
        self._last_page: dict[int, int] = {}

    @property
    def weeks(self) -> Collection[int]:
        return self._rows.keys()

    def records(self, week: int) -> Iterator[T]:
        return (record for _, _, record in self._rows.get(week, {}).values() if record is not None)

    def get(self, week: int, key: int) -> T | None:
        return self._rows.get(week, {}).get(key, (key, 0, None))[2]

    def add(self, week: int, offset: int, records: Mapping[int, T | None]) -> None:
        for key, record in records.items():
            rows = self._rows.setdefault(week, {})
            if key in rows and rows[key][1] >= offset:
                continue
            if key in rows:
                page = self._places[week][key]
                self._pages[week, page] = [row for row in self._pages[week, page] if row[0] != key]
            else:
                page = self._last_page.setdefault(week, 0)
                if len(self._pages.get((week, page), ())) >= self._page_rows:
                    self._last_page[week] = page = page + 1
                self._places.setdefault(week, {})[key] = page
            rows[key] = (key, offset, record)
            self._pages.setdefault((week, page), []).append(rows[key])
            self._pages.touch((week, page))

    def drop(self, week: int) -> None:
        for page in range(self._last_page.pop(week) + 1):
            self._pages.drop((week, page))
        del self._rows[week], self._places[week]

    def changes(self) -> dict[str, bytes | None]:
        return self._pages.changes()

    def load(self, chunks: Chunks) -> set[int]:
        """Take in stored changes, and return the weeks they touch."""
        keys = sorted(self._pages.load(chunks))
        for week, page in keys:
            if (week, page) in self._pages:
                rows, places = self._rows.setdefault(week, {}), self._places.setdefault(week, {})
                for row in self._pages[week, page]:
                    if places.get(row[0], page) <= page:  # In format 1, a later page may hold a newer row.
                        rows[row[0]], places[row[0]] = row, page
                self._last_page[week] = max(page, self._last_page.get(week, 0))
            elif page == 0:
                self._rows.pop(week, None)
                self._places.pop(week, None)
                self._last_page.pop(week, None)
        return {week for week, _ in keys}
