"""Whole charts: a figure with its caption and legend, and a sparkline."""

import math
from collections.abc import Callable, Sequence

from markupsafe import Markup, escape

from weekcast.schemas.weeks import Calendar
from weekcast.web.charts.axes import month_axis, number_axis, week_axis
from weekcast.web.charts.layers import Band, Layer, Level, Line, Points, Threshold
from weekcast.web.charts.plot import GREY, Plot, columns_of, present, tag
from weekcast.web.words.language import ENGLISH, Language

_MOST_SPARK_POINTS = 60
_BAND_ROOM = 2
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
    ys = [y for layer in series for column in columns_of(layer) for y in present(column)]
    if not ys:
        return Markup('<figure class="chart"><figcaption>{}</figcaption><p class="note">No data.</p></figure>').format(
            title
        )
    # A forecast's interval can be many times as high as any figure. It runs off the top, or the rest would lie flat.
    lines = [y for layer in series if not isinstance(layer, Band) for y in present(layer.y)]
    ceiling = _BAND_ROOM * max(lines, default=0)
    ys = [min(y, ceiling) for y in ys] if ceiling > 0 else ys
    ys += present(layer.y for layer in layers if isinstance(layer, Threshold))
    xs = [x for layer in series for x in layer.x]
    y_axis = number_axis([*ys, 0] if from_zero else ys, most_ticks=max(3, height // 45), language=language)
    if calendar:
        x_axis = month_axis(xs, calendar, language) if by_month else week_axis(xs, calendar, width // 75, language)
    else:
        x_axis = number_axis(xs, max(3, width // 125), language)
    plot = Plot(x_axis, y_axis, width, height, calendar, bool(x_label), language)
    drawn = [(layer, *plot.draw(layer)) for layer in layers]
    shapes = [shape for kind in _BACK_TO_FRONT for layer, shape, _ in drawn if isinstance(layer, kind)]
    picture = tag(
        "svg",
        [tag("title", [title]), tag("desc", [description]), *plot.axes(x_label, y_label), *shapes],
        viewBox=f"0 0 {width} {height}",
        role="img",
        aria_label=title,
        class_="plot" if width > 480 else "plot narrow",
        font_size=13,
        fill=GREY,
    )
    keys = [
        tag("li", [tag("svg", [key], viewBox="0 0 28 12", width=28, height=12, aria_hidden="true"), layer.label])
        for layer, shape, key in drawn
        if layer.label and shape
    ]
    return tag("figure", [tag("figcaption", [title]), picture, tag("ul", keys, class_="legend")], class_="chart")


def for_any_screen(draw: Callable[..., Markup], height: int = 280) -> Markup:
    """A chart drawn twice, by a function of `width` and `height`. The stylesheet shows the one that fits."""
    both = Markup('<div class="wide-screen">{}</div><div class="narrow-screen">{}</div>')
    return both.format(draw(width=900, height=height), draw(width=380, height=height))


def sparkline(values: Sequence[float | None], label: str) -> Markup:
    """A word-sized line from zero up, with no axes. Of more values than it has room for, it shows the highest."""
    if (step := math.ceil(len(values) / _MOST_SPARK_POINTS)) > 1:
        values = [max(present(values[at : at + step]), default=None) for at in range(0, len(values), step)]
    width, height, top = 110, 22, max(present(values), default=0) or 1
    path, after_gap = "", True
    for at, value in enumerate(values):
        if value is not None:
            x, y = 2 + (width - 4) * at / max(len(values) - 1, 1), height - 2 - (height - 4) * value / top
            path += f"{'M' if after_gap else 'L'}{x:.1f} {y:.1f}h0"
        after_gap = value is None
    picture = f'viewBox="0 0 {width} {height}" preserveAspectRatio="none" role="img" aria-label="{escape(label)}"'
    return Markup(f'<svg class="spark" {picture}><path d="{path}"/></svg>')
