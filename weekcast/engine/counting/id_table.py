"""A compact map from hashed ids to small integers: about 20 bytes an id, against 100 in a dict."""

import numpy as np
from numpy.typing import NDArray

from weekcast.engine.state import Chunks

_PAGE_ROWS = 8_192
_PREFIX = "ids/"
_ROW = np.dtype([("key", "<u8"), ("code", "<i4")])


class IdTable:
    """Rows are only appended, so a checkpoint writes only the pages at the end."""

    def __init__(self, chunks: Chunks) -> None:
        pages = {int(name[len(_PREFIX) :]): page for name, page in chunks.items() if name.startswith(_PREFIX) and page}
        self.rows = self._saved_rows = sum(map(len, pages.values())) // _ROW.itemsize
        self._saved_pages = len(pages)
        self._keys, self._codes = np.empty(self.rows, np.uint64), np.empty(self.rows, np.int32)
        self._slots = np.empty(0, np.int32)
        for number, page in pages.items():
            rows, span = np.frombuffer(page, _ROW), self._span(number)
            self._keys[span], self._codes[span] = rows["key"], rows["code"]

    def put(self, keys: NDArray[np.uint64], codes: NDArray[np.int32], overwrite: bool = False) -> NDArray[np.int32]:
        """Store the keys that are new, or all with `overwrite`, in order. Give each one's earlier code, or -1."""
        from weekcast.engine.counting.kernels import put_rows

        self._make_room(self.rows + len(keys))
        earlier, self.rows = put_rows(keys, codes, overwrite, self._keys, self._codes, self.rows, self._slots)
        return earlier

    def get(self, key: int) -> int:
        """The key's code, or -1. Nothing is stored."""
        from weekcast.engine.counting.kernels import find_row

        self._make_room(self.rows)
        row = find_row(np.uint64(key), self._keys, self._slots)
        return -1 if row < 0 else int(self._codes[row])

    def live_rows(self) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
        """Each key once, with its latest code."""
        self._make_room(self.rows)
        live = np.zeros(self.rows, bool)
        live[self._slots[self._slots >= 0]] = True
        return self._keys[: self.rows][live], self._codes[: self.rows][live]

    def recode(self, new_codes: NDArray[np.int32]) -> None:
        """Replace each code `c` by `new_codes[c]`, and forget the ids for which that is -1."""
        self._keys, self._codes = self.live_rows()
        codes = new_codes[self._codes]
        self._keys, self._codes = self._keys[codes >= 0], codes[codes >= 0]
        self.rows, self._saved_rows, self._slots = len(self._keys), 0, np.empty(0, np.int32)

    def changes(self) -> dict[str, bytes | None]:
        pages = -(-self.rows // _PAGE_ROWS)
        chunks: dict[str, bytes | None] = {f"{_PREFIX}{gone}": None for gone in range(pages, self._saved_pages)}
        if self.rows != self._saved_rows:
            for number in range(self._saved_rows // _PAGE_ROWS, pages):
                span = self._span(number)
                chunks[f"{_PREFIX}{number}"] = np.rec.fromarrays([self._keys[span], self._codes[span]], _ROW).tobytes()
        self._saved_rows, self._saved_pages = self.rows, pages
        return chunks

    def _span(self, page: int) -> slice:
        return slice(page * _PAGE_ROWS, min(self.rows, (page + 1) * _PAGE_ROWS))

    def _make_room(self, rows: int) -> None:
        from weekcast.engine.counting.kernels import index_rows

        if rows > len(self._keys):
            # In place and in small steps: a copy or a doubling would briefly need twice the memory.
            for array in (self._keys, self._codes):
                array.resize(rows + rows // 8, refcheck=False)
        if rows >= 0.7 * len(self._slots):
            del self._slots
            self._slots = np.full(1 << max(12, int(rows / 0.7).bit_length()), -1, np.int32)
            index_rows(self._keys, self.rows, self._slots)
