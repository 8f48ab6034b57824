"""Where the labels of a chart's points go, so that they cover neither each other nor the points."""

from collections.abc import Iterator, Sequence

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Named = tuple[float, float, str]
"""A place and its text."""

_HEIGHT, _GAP = 12, 5


def label_places(points: Sequence[Named], char_width: float, frame: Box) -> Iterator[Named]:
    """The start of each label's baseline. Earlier points choose first, and each takes the nearest free place.

    >>> list(label_places([(50, 50, "Peru"), (52, 50, "Chile")], 6, (0, 0, 200, 100)))
    [(55, 54.0, 'Peru'), (17, 54.0, 'Chile')]
    """
    taken: list[Box] = [(x - 2, y - 2, x + 2, y + 2) for x, y, _ in points]
    for x, y, text in points:
        width = char_width * len(text)
        corners = [(x + _GAP, y - _HEIGHT / 2), (x - _GAP - width, y - _HEIGHT / 2)]
        for rise in (_GAP, _GAP + _HEIGHT):
            corners += [(left, top) for left in (x - width / 2, x, x - width) for top in (y - rise - _HEIGHT, y + rise)]
        boxes = [(left, top, left + width, top + _HEIGHT) for left, top in corners]
        best = min(boxes, key=lambda box: (not _inside(box, frame), sum(_overlap(box, other) for other in taken)))
        taken.append(best)
        yield round(best[0], 1), round(best[3] - 2, 1), text


def _inside(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]


def _overlap(one: Box, other: Box) -> float:
    across, down = (min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1))
    return max(across, 0) * max(down, 0)
