"""Charts as inline SVG, drawn on the server: no scripts, no external files, all text escaped."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import count

from markupsafe import Markup, escape

from weekcast.schemas.weeks import Calendar
from weekcast.web.axes import Axis, month_axis, number_axis, week_axis
from weekcast.web.labels import label_places
from weekcast.web.layers import DASHES, PALETTE, SOLID, Band, Layer, Level, Line, Points, Threshold, Values
from weekcast.web.words.language import ENGLISH, Language, is_missing

_GREY, _GRID = "#555555", "#e2e2e2"
_MOST_SPARK_POINTS = 60
_BAND_ROOM = 2
_LABEL_CHAR_WIDTH = 7
_CHAR_WIDTH = 12
"""Margins leave room for the larger type that the stylesheet sets on a phone."""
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
    language: Language = ENGLISH,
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
    # A forecast's interval can be many times as high as any figure. It runs off the top, or the rest would lie flat.
    lines = [y for layer in series if not isinstance(layer, Band) for y in _present(layer.y)]
    ceiling = _BAND_ROOM * max(lines, default=0)
    ys = [min(y, ceiling) for y in ys] if ceiling > 0 else ys
    ys += _present(layer.y for layer in layers if isinstance(layer, Threshold))
    xs = [x for layer in series for x in layer.x]
    y_axis = number_axis([*ys, 0] if from_zero else ys, most_ticks=max(3, height // 45), language=language)
    if calendar:
        x_axis = month_axis(xs, calendar, language) if by_month else week_axis(xs, calendar, width // 75, language)
    else:
        x_axis = number_axis(xs, max(3, width // 125), language)
    plot = _Plot(x_axis, y_axis, width, height, calendar, bool(x_label), language)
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


def for_any_screen(draw: Callable[..., Markup], height: int = 280) -> Markup:
    """A chart drawn twice, by a function of `width` and `height`. The stylesheet shows the one that fits."""
    both = Markup('<div class="wide-screen">{}</div><div class="narrow-screen">{}</div>')
    return both.format(draw(width=900, height=height), draw(width=380, height=height))


def sparkline(values: Sequence[float | None], label: str) -> Markup:
    """A word-sized line from zero up, with no axes. Of more values than it has room for, it shows the highest."""
    if (step := math.ceil(len(values) / _MOST_SPARK_POINTS)) > 1:
        values = [max(_present(values[at : at + step]), default=None) for at in range(0, len(values), step)]
    width, height, top = 110, 22, max(_present(values), default=0) or 1
    path, after_gap = "", True
    for at, value in enumerate(values):
        if value is not None:
            x, y = 2 + (width - 4) * at / max(len(values) - 1, 1), height - 2 - (height - 4) * value / top
            path += f"{'M' if after_gap else 'L'}{x:.1f} {y:.1f}h0"
        after_gap = value is None
    picture = f'viewBox="0 0 {width} {height}" preserveAspectRatio="none" role="img" aria-label="{escape(label)}"'
    return Markup(f'<svg class="spark" {picture}><path d="{path}"/></svg>')


class _Plot:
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
            _tag(
                "text",
                [_cut(y_label, (self.bottom - self.top) // _LABEL_CHAR_WIDTH)],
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
        return [_tag("text", [note], x=x, y=y, class_="label") for x, y, note in places]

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
        run = [(x, min(low, self.y_axis.high), min(high, self.y_axis.high)) for x, low, high in run]
        if len(run) == 1:
            x, low, high = run[0]
            return f"M{self.x(x) - 4:.1f} {self.y(low)}h8V{self.y(high)}h-8Z"
        return f"M{self._join((x, low) for x, low, _ in run)} {self._join((x, high) for x, _, high in run[::-1])}Z"

    def _describe(self, x: float, y: float | None) -> str:
        number = self.language.number
        return f"{self.language.week(int(x), self.calendar) if self.calendar else number(x)}: {number(y)}"


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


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
