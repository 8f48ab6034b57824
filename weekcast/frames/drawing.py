"""How results draw themselves in Jupyter."""

import os
from collections.abc import Callable
from functools import cache

from weekcast.frames.arguments import command_errors
from weekcast.frames.conversion import Frame, as_path
from weekcast.schemas.errors import Misuse


class Chart:
    """Jupyter draws it, and `save` writes it as one HTML file. It is drawn only when first asked for."""

    def __init__(self, draw: Callable[[], str]) -> None:
        self._draw = cache(draw)

    def _repr_html_(self) -> str:
        return str(self._draw())  # As `Markup`, it would escape the table that is added to it.

    @command_errors()
    def save(self, path: str | os.PathLike[str]) -> None:
        as_path(path).write_text(f'<!doctype html>\n<meta charset="utf-8">\n{self._draw()}', encoding="utf-8")


class Drawn:
    """A result that is more than one frame."""

    chart: Chart

    def _repr_html_(self) -> str:
        return self.chart._repr_html_()


def with_chart(frame: Frame, draw: Callable[[], str]) -> Frame:
    """The same plain frame, which Jupyter shows under its chart. A frame made from it is only a table again."""
    drawn = Chart(draw)
    if hasattr(frame, "__dict__"):  # An Arrow table takes no attributes.
        frame.__dict__["_repr_html_"] = _Shown(frame, drawn)
    return frame


class _Shown:
    def __init__(self, frame: Frame, drawn: Chart) -> None:
        self.frame, self.chart = frame, drawn

    def __call__(self) -> str:
        return self.chart._repr_html_() + (type(self.frame)._repr_html_(self.frame) or "")


def chart(result: object) -> Chart:
    """The chart of a result of `nowcast`, `outbreaks`, `counts`, `export`, `backtest` or `score`, without its table.

    >>> import pandas as pd, weekcast
    >>> flu = pd.DataFrame({"week": [f"2024-W{n:02}" for n in range(1, 31)], "value": range(100, 130)})
    >>> "<svg" in weekcast.chart(weekcast.nowcast(flu))._repr_html_()
    True
    """
    shown = getattr(result, "__dict__", {}).get("_repr_html_", result)
    if not isinstance(drawn := getattr(shown, "chart", None), Chart):
        raise Misuse("this has no chart: pass a result as weekcast gave it, in pandas or Polars")
    return drawn
