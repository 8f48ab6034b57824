"""The drawing area of a chart, and the SVG of its axes and layers."""

import math
from collections.abc import Iterable, Sequence
from itertools import count

from markupsafe import Markup, escape

from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import shortened
from weekcast.web.charts.axes import Axis
from weekcast.web.charts.labels import label_places
from weekcast.web.charts.layers import DASHES, PALETTE, SOLID, Band, Layer, Level, Line, Points, Threshold, Values
from weekcast.web.words.language import Language, is_missing

GREY, _GRID = "#555555", "#e2e2e2"
_LABEL_CHAR_WIDTH = 7
_CHAR_WIDTH = 12
"""Margins leave room for the larger type that the stylesheet sets on a phone."""


class Plot:
    """The drawing area, which turns data into coordinates."""

    def __init__(
        self,
        x_axis: Axis,
        y_axis: Axis,
        width: int,
        height: int,
        calendar: Calendar | None,
        has_x_label: bool,
        language: Language,
    ) -> None:
        self.language = language
        self.x_axis, self.y_axis, self.calendar, self.height = x_axis, y_axis, calendar, height
        self.left = 30 + _CHAR_WIDTH * max(map(len, y_axis.ticks.values()))
        self.right, self.top, self.bottom = width - 24, 12, height - (50 if has_x_label else 30)
        self.styles = ((PALETTE[n % len(PALETTE)], DASHES[n % len(DASHES)]) for n in count())

    def x(self, value: float) -> float:
        return round(self.left + self.x_axis.fraction(value) * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - self.y_axis.fraction(value) * (self.bottom - self.top), 1)

    def axes(self, x_label: str, y_label: str) -> list[Markup]:
        parts = []
        for value, text in self.y_axis.ticks.items():
            parts.append(tag("path", d=f"M{self.left} {self.y(value)}H{self.right}", stroke=_GRID))
            parts.append(tag("text", [text], x=self.left - 7, y=self.y(value), dy="0.35em", text_anchor="end"))
        for value, text in self.x_axis.ticks.items():
            parts.append(tag("path", d=f"M{self.x(value)} {self.bottom}v5", stroke=GREY))
            parts.append(tag("text", [text], x=self.x(value), y=self.bottom + 22, text_anchor="middle"))
        upright = f"translate(16 {(self.top + self.bottom) / 2}) rotate(-90)"
        return [
            *parts,
            tag("path", d=f"M{self.left} {self.bottom}H{self.right}", stroke=GREY),
            tag("text", [x_label], x=(self.left + self.right) / 2, y=self.height - 6, text_anchor="middle"),
            tag(
                "text",
                [shortened(y_label, (self.bottom - self.top) // _LABEL_CHAR_WIDTH)],
                transform=upright,
                text_anchor="middle",
            ),
        ]

    def draw(self, layer: Layer) -> tuple[Markup, Markup]:
        """The layer's shape, empty if there is nothing to see, and its key in the legend."""
        match layer:
            case Line():
                colour, dash = (layer.colour, SOLID) if layer.colour else next(self.styles)
                runs = self._runs(layer)
                path = "".join(f"M{self._join(run)}" for run in runs)
                line, key = _stroked(path, colour, layer.dash or dash, layer.width)
                alone = [_dot(self.x(x), self.y(y), colour) for ((x, y),) in (run for run in runs if len(run) == 1)]
                return line + Markup().join(alone), key
            case Points():
                notes = layer.notes or [self._describe(x, y) for x, y in zip(layer.x, layer.y, strict=True)]
                dots = [
                    _dot(self.x(x), self.y(y), layer.colour, note)
                    for x, y, note in zip(layer.x, layer.y, notes, strict=True)
                    if y is not None and not is_missing(y)
                ]
                return Markup().join(dots + self._labels(layer, notes) if layer.labelled else dots), _dot(
                    14, 6, layer.colour
                )
            case Band():
                return _filled("".join(map(self._outline, self._runs(layer))), layer)
            case Threshold():
                path = "" if is_missing(layer.y) else f"M{self.left} {self.y(layer.y)}H{self.right}"
                return _stroked(path, layer.colour, layer.dash)
            case Level():
                low = max(layer.low, self.y_axis.low)
                high = min(math.inf if layer.high is None else layer.high, self.y_axis.high)
                path = f"M{self.left} {self.y(low)}H{self.right}V{self.y(high)}H{self.left}Z" if low < high else ""
                return _filled(path, layer)

    def _labels(self, layer: Points, notes: Sequence[str]) -> list[Markup]:
        rows = zip(layer.x, layer.y, notes, strict=True)
        named = [(self.x(x), self.y(y), note) for x, y, note in rows if y is not None and not is_missing(y)]
        places = label_places(named, _LABEL_CHAR_WIDTH, (self.left, 0, self.right + 24, self.bottom))
        return [tag("text", [note], x=x, y=y, class_="label") for x, y, note in places]

    def _runs(self, layer: Line | Band) -> list[list[tuple[float, ...]]]:
        """The unbroken stretches of a series, as rows of x and its values."""
        rows: list[tuple] = sorted(zip(layer.x, *columns_of(layer), strict=True), key=lambda row: row[0])
        runs: list[list[tuple[float, ...]]] = [[]]
        for row in rows:
            if any(map(is_missing, row)):
                runs.append([])
            elif self.calendar and runs[-1] and row[0] > runs[-1][-1][0] + 1:
                runs.append([row])
            else:
                runs[-1].append(row)
        return [run for run in runs if run]

    def _join(self, points: Iterable[tuple[float, ...]]) -> str:
        """A long line has a thousand points, so this spells out `x` and `y`."""
        left, bottom, x_low, y_low = self.left, self.bottom, self.x_axis.low, self.y_axis.low
        across, up = (self.right - left) / (self.x_axis.high - x_low), (bottom - self.top) / (self.y_axis.high - y_low)
        return " ".join(f"{left + (x - x_low) * across:.1f},{bottom - (y - y_low) * up:.1f}" for x, y in points)

    def _outline(self, run: list[tuple[float, ...]]) -> str:
        run = [(x, min(low, self.y_axis.high), min(high, self.y_axis.high)) for x, low, high in run]
        if len(run) == 1:
            x, low, high = run[0]
            return f"M{self.x(x) - 4:.1f} {self.y(low)}h8V{self.y(high)}h-8Z"
        return f"M{self._join((x, low) for x, low, _ in run)} {self._join((x, high) for x, _, high in run[::-1])}Z"

    def _describe(self, x: float, y: float | None) -> str:
        number = self.language.number
        return f"{self.language.week(int(x), self.calendar) if self.calendar else number(x)}: {number(y)}"


def columns_of(layer: Line | Points | Band) -> list[Values]:
    return [layer.low, layer.high] if isinstance(layer, Band) else [layer.y]


def present(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and not is_missing(value)]


def _stroked(path: str, colour: str, dash: str, width: float = 2) -> tuple[Markup, Markup]:
    style = {"fill": "none", "stroke": colour, "stroke_width": width, "stroke_dasharray": dash}
    return _paths(path, "M1 6H27", **style, stroke_linecap="round", stroke_linejoin="round")


def _filled(path: str, layer: Band | Level) -> tuple[Markup, Markup]:
    return _paths(path, "M0 0H28V12H0Z", fill=layer.colour, fill_opacity=layer.opacity)


def _paths(path: str, key: str, **style: object) -> tuple[Markup, Markup]:
    return tag("path", (), d=path, **style) if path else Markup(), tag("path", (), d=key, **style)


def _dot(x: float, y: float, colour: str, note: str = "") -> Markup:
    return tag("circle", [tag("title", [note])] if note else [], cx=x, cy=y, r=3, fill=colour)


def tag(name: str, children: Iterable[str] = (), /, **attributes: object) -> Markup:
    """An element whose attribute values and plain-text children are escaped."""
    pairs = "".join(f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>{''.join(map(escape, children))}</{name}>")
