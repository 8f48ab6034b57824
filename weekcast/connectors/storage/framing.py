"""Values that may be larger than one Kafka message."""

import struct

PIECE_BYTES = 900_000

_HEADER = struct.Struct("<HII")
"""The sender, the piece's number, and how many pieces there are."""


def split(value: bytes) -> list[bytes]:
    return [value[start : start + PIECE_BYTES] for start in range(0, len(value) or 1, PIECE_BYTES)]


def numbered_pieces(sender: int, value: bytes) -> list[bytes]:
    """Records for a topic that several senders share. Each sender's must arrive in order, and all or none."""
    pieces = split(value)
    return [_HEADER.pack(sender, number, len(pieces)) + piece for number, piece in enumerate(pieces)]


class Joiner:
    """Puts `numbered_pieces` together again.

    >>> joiner, (first, last) = Joiner(), numbered_pieces(3, bytes(PIECE_BYTES + 1))
    >>> joiner.add(7, first), joiner.oldest_offset(8), len(joiner.add(8, last)), joiner.oldest_offset(9)
    (None, 7, 900001, 9)
    """

    def __init__(self) -> None:
        self._open: dict[int, tuple[int, list[bytes]]] = {}

    def add(self, offset: int, record: bytes) -> bytes | None:
        """The value, if this record completes one. A value whose start came before the first offset is left out."""
        sender, number, count = _HEADER.unpack_from(record)
        if number == 0:
            self._open[sender] = (offset, [])
        if sender in self._open:
            self._open[sender][1].append(record[_HEADER.size :])
            if number == count - 1:
                return b"".join(self._open.pop(sender)[1])
        return None

    def oldest_offset(self, next_offset: int) -> int:
        """Where to start reading again so that no value is missed."""
        return min((offset for offset, _ in self._open.values()), default=next_offset)
