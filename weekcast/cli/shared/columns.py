"""Tables for the terminal."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], labels: int) -> str:
    """The first `labels` columns are set to the left, and the rest, which are numbers, to the right.

    >>> print(aligned([("model", "WIS"), ("a", "7")], labels=1))
    model  WIS
    a        7
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    forms = [f"{'<' if at < labels else '>'}{width}" for at, width in enumerate(widths)]
    return "\n".join("  ".join(map(format, row, forms)) for row in rows)
