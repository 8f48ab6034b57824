"""Charts as inline SVG, drawn on the server: no scripts, no external files, all text escaped.

A value that is None, NaN or infinite is missing. It leaves a gap and is never drawn as zero.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from markupsafe import Markup, escape

from weekcast.schemas.weeks import Calendar
from weekcast.web.axes import Axis, month_axis, number_axis, week_axis
from weekcast.web.pages import format_number, is_missing

Values = Collection[float | None]
"""A list or an array."""

# Okabe and Ito's colour-blind-safe palette, without its yellow. The dashes tell lines apart in grey print.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK = PALETTE = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222",
)  # fmt: skip
SOLID, DASHED, DOTTED, _DASH_DOT = _DASHES = ("none", "7 5", "1 5", "10 5 1 5")
_GREY, _GRID = "#555555", "#e2e2e2"
_CHAR_WIDTH = 12
"""Margins leave room for the larger type that the stylesheet sets on a phone."""


@dataclass(frozen=True)
class Line:
    """A series. Without a `colour` it takes the next colour and dash pattern."""

    label: str
    x: Collection[float]
    y: Values
    colour: str | None = None
    dash: str | None = None
    width: float = 2


@dataclass(frozen=True)
class Points:
    """Dots, each with its value or its entry in `notes` as a tooltip."""

    label: str
    x: Collection[float]
    y: Values
    colour: str = BLACK
    notes: Sequence[str] | None = None


@dataclass(frozen=True)
class Band:
    """An uncertainty interval. Bands are translucent, so nested ones darken towards the middle."""

    label: str
    x: Collection[float]
    low: Values
    high: Values
    colour: str = BLUE
    opacity: float = 0.18


@dataclass(frozen=True)
class Threshold:
    """A horizontal line, which the vertical axis stretches to show."""

    label: str
    y: float
    colour: str = BLACK
    dash: str = DASHED


@dataclass(frozen=True)
class Level:
    """A shaded horizontal range, open at the top without `high`. It is shown only as far as the axis reaches."""

    label: str
    low: float
    high: float | None = None
    colour: str = ORANGE
    opacity: float = 0.15


Layer = Line | Points | Band | Threshold | Level
_BACK_TO_FRONT = (Level, Band, Threshold, Line, Points)


def chart(
    title: str,
    layers: Sequence[Layer],
    *,
    y_label: str,
    x_label: str = "Week",
    calendar: Calendar | None = None,
    by_month: bool = False,
    description: str = "",
    from_zero: bool = True,
    width: int = 720,
    height: int = 300,
) -> Markup:
    """A `<figure>` with its caption, the SVG and a legend of the layers that have a label.

    With a `calendar`, x values are its week numbers, and a week that a layer skips is a gap too. `by_month` marks
    months on the axis instead of weeks.

    >>> "Flu &amp; colds" in chart("Flu & colds", [Line("", [1, 2], [3, None])], y_label="Cases")
    True
    """
    series = [layer for layer in layers if isinstance(layer, Line | Points | Band)]
    ys = [y for layer in series for column in _columns(layer) for y in _present(column)]
    if not ys:
        return Markup('<figure class="chart"><figcaption>{}</figcaption><p class="note">No data.</p></figure>').format(
            title
        )
    ys += _present(layer.y for layer in layers if isinstance(layer, Threshold))
    xs = [x for layer in series for x in layer.x]
    y_axis = number_axis([*ys, 0] if from_zero else ys, most_ticks=max(3, height // 45))
    x_ticks = max(3, width // 125)
    if calendar:
        x_axis = month_axis(xs, calendar) if by_month else week_axis(xs, calendar, x_ticks)
    else:
        x_axis = number_axis(xs, x_ticks)
    plot = _Plot(x_axis, y_axis, width, height, calendar, bool(x_label))
    drawn = [(layer, *plot.draw(layer)) for layer in layers]
    shapes = [shape for kind in _BACK_TO_FRONT for layer, shape, _ in drawn if isinstance(layer, kind)]
    picture = _tag(
        "svg",
        [_tag("title", [title]), _tag("desc", [description]), *plot.axes(x_label, y_label), *shapes],
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label=title,
        class_="plot" if width > 480 else "plot narrow",
        font_size=13,
        fill=_GREY,
    )
    keys = [
        _tag("li", [_tag("svg", [key], viewBox="0 0 28 12", width=28, height=12, aria_hidden="true"), layer.label])
        for layer, shape, key in drawn
        if layer.label and shape
    ]
    return _tag("figure", [_tag("figcaption", [title]), picture, _tag("ul", keys, class_="legend")], class_="chart")


def sparkline(values: Sequence[float | None], label: str) -> Markup:
    """A word-sized line from zero up, with no axes."""
    width, height, top = 110, 22, max(_present(values), default=0) or 1
    path, after_gap = "", True
    for at, value in enumerate(values):
        if value is not None:
            x, y = 2 + (width - 4) * at / max(len(values) - 1, 1), height - 2 - (height - 4) * value / top
            path += f"{'M' if after_gap else 'L'}{x:.1f} {y:.1f}h0"
        after_gap = value is None
    line = _tag("path", d=path, fill="none", stroke=BLUE, stroke_width=1.5, stroke_linecap="round")
    return _tag("svg", [line], viewBox=f"0 0 {width} {height}", class_="spark", role="img", aria_label=label)


class _Plot:
    """The drawing area, which turns data into coordinates."""

    def __init__(
        self, x_axis: Axis, y_axis: Axis, width: int, height: int, calendar: Calendar | None, has_x_label: bool
    ) -> None:
        self.x_axis, self.y_axis, self.calendar, self.height = x_axis, y_axis, calendar, height
        self.left = 30 + _CHAR_WIDTH * max(map(len, y_axis.ticks.values()))
        self.right, self.top, self.bottom = width - 46, 12, height - (50 if has_x_label else 30)
        self.styles = ((PALETTE[n % len(PALETTE)], _DASHES[n % len(_DASHES)]) for n in count())

    def x(self, value: float) -> float:
        return round(self.left + self.x_axis.fraction(value) * (self.right - self.left), 1)

    def y(self, value: float) -> float:
        return round(self.bottom - self.y_axis.fraction(value) * (self.bottom - self.top), 1)

    def axes(self, x_label: str, y_label: str) -> list[Markup]:
        parts = []
        for value, text in self.y_axis.ticks.items():
            parts.append(_tag("path", d=f"M{self.left} {self.y(value)}H{self.right}", stroke=_GRID))
            parts.append(_tag("text", [text], x=self.left - 7, y=self.y(value), dy="0.35em", text_anchor="end"))
        for value, text in self.x_axis.ticks.items():
            parts.append(_tag("path", d=f"M{self.x(value)} {self.bottom}v5", stroke=_GREY))
            parts.append(_tag("text", [text], x=self.x(value), y=self.bottom + 22, text_anchor="middle"))
        upright = f"translate(16 {(self.top + self.bottom) / 2}) rotate(-90)"
        return [
            *parts,
            _tag("path", d=f"M{self.left} {self.bottom}H{self.right}", stroke=_GREY),
            _tag("text", [x_label], x=(self.left + self.right) / 2, y=self.height - 6, text_anchor="middle"),
            _tag("text", [y_label], transform=upright, text_anchor="middle"),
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
                return Markup().join(dots), _dot(14, 6, layer.colour)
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

    def _runs(self, layer: Line | Band) -> list[list[tuple[float, ...]]]:
        """The unbroken stretches of a series, as rows of x and its values."""
        rows: list[tuple] = sorted(zip(layer.x, *_columns(layer), strict=True), key=lambda row: row[0])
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
        if len(run) == 1:
            x, low, high = run[0]
            return f"M{self.x(x) - 4:.1f} {self.y(low)}h8V{self.y(high)}h-8Z"
        return f"M{self._join((x, low) for x, low, _ in run)} {self._join((x, high) for x, _, high in run[::-1])}Z"

    def _describe(self, x: float, y: float | None) -> str:
        return f"{self.calendar.label(int(x)) if self.calendar else format_number(x)}: {format_number(y)}"


def _columns(layer: Line | Points | Band) -> list[Values]:
    return [layer.low, layer.high] if isinstance(layer, Band) else [layer.y]


def _present(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and not is_missing(value)]


def _stroked(path: str, colour: str, dash: str, width: float = 2) -> tuple[Markup, Markup]:
    style = {"fill": "none", "stroke": colour, "stroke_width": width, "stroke_dasharray": dash}
    return _paths(path, "M1 6H27", **style, stroke_linecap="round", stroke_linejoin="round")


def _filled(path: str, layer: Band | Level) -> tuple[Markup, Markup]:
    return _paths(path, "M0 0H28V12H0Z", fill=layer.colour, fill_opacity=layer.opacity)


def _paths(path: str, key: str, **style: object) -> tuple[Markup, Markup]:
    return _tag("path", (), d=path, **style) if path else Markup(), _tag("path", (), d=key, **style)


def _dot(x: float, y: float, colour: str, note: str = "") -> Markup:
    return _tag("circle", [_tag("title", [note])] if note else [], cx=x, cy=y, r=3, fill=colour)


def _tag(name: str, children: Iterable[str] = (), /, **attributes: object) -> Markup:
    """An element whose attribute values and plain-text children are escaped."""
    pairs = "".join(f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>{''.join(map(escape, children))}</{name}>")
