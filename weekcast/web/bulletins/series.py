"""The bulletin on one series."""

from markupsafe import Markup

from weekcast.engine.queries.bulletin import Bulletin, WeekEstimate
from weekcast.schemas.sources import OFFICIAL
from weekcast.web.bulletins import sentences
from weekcast.web.charts import chart
from weekcast.web.charts.layers import BLUE, DASHED, DOTTED, SOLID, Band, Layer, Line, Points, level_layers
from weekcast.web.pages import render
from weekcast.web.words import ENGLISH, Language
from weekcast.web.words.names import series_title, source_name

_LINE_CHARS = 80
_PAST_STYLES = (("#5f666d", SOLID), ("#7d858c", DASHED), ("#9aa1a8", SOLID), ("#7d858c", DOTTED), ("#c3c8cd", SOLID))
"""From the season before this one, back."""


def bulletin_page(bulletin: Bulletin, edition: int = 1, t: Language = ENGLISH) -> str:
    decimals = sentences.decimals_of(bulletin)
    late = [source_name(feed.source, t) for feed in bulletin.feeds if feed.state != "current"]
    return render(
        "bulletins/series.html",
        t,
        title=series_title(bulletin.series, t),
        report=bulletin,
        edition=edition,
        sentences=sentences,
        decimals=decimals,
        late=sentences.first_few(late, 2, t),
        alerts=sorted(bulletin.alerts, key=lambda alert: (alert.source != OFFICIAL, alert.region != bulletin.region)),
        parts=_parts(bulletin, decimals, t),
        chart=_season_chart(bulletin, t),
    )


def _parts(bulletin: Bulletin, decimals: int, t: Language) -> list[tuple[str, float]]:
    """The labels and the printed sizes of the week's change."""
    if not (change := bulletin.change):
        return []
    parts = {t.say(f"change.{name}"): getattr(change, name) for name in ("revisions", "trend", "new_figures")}
    if bulletin.feeds or change.signals:
        sources = [source_name(feed.source, t) for feed in bulletin.feeds]
        parts[sentences.first_few(sources, 2, t) or t.say("change.signals")] = change.signals
    sizes = sentences.rounded_to_add_up(change.previous, list(parts.values()), bulletin.headline.value, decimals)
    return list(zip(parts, sizes, strict=True))


def _chart_height(bulletin: Bulletin) -> int:
    """The chart gives way to warnings, alerts and long names, so that the page stays one sheet."""
    warnings = (
        bulletin.standing.is_old,
        bulletin.leap,
        bulletin.weeks_behind,
        any(one.state != "current" for one in bulletin.feeds),
    )
    long_names = len(series_title(bulletin.series) + (bulletin.unit or "")) // _LINE_CHARS
    extras = sum(map(bool, warnings)) + min(len(bulletin.alerts), 3) + min(long_names, 3)
    return max(270 - 18 * extras, 150)


def _season_chart(bulletin: Bulletin, t: Language) -> Markup:
    """Past seasons are moved onto this one's weeks."""
    *past, present = bulletin.seasons
    final = max(present.figures, default=present.first_week - 1)
    estimates = [one for one in bulletin.estimates if one.week > final or one.week >= bulletin.week]
    if present.figures and final < bulletin.week:  # The dashed line goes on from the last figure.
        estimates.insert(0, WeekEstimate(final, *[present.figures[final]] * 3))
    weeks, now = [one.week for one in estimates], bulletin.headline
    layers: list[Layer] = [
        Line(
            t.say("chart.official", season=present.name),
            list(present.figures),
            list(present.figures.values()),
            BLUE,
            width=3,
        ),
        Points(t.say("chart.this_estimate"), [now.week], [now.value], BLUE),
        Line(t.say("chart.other_estimates"), weeks, [one.value for one in estimates], BLUE, DASHED),
        Band(t.say("heading.range"), weeks, [one.low for one in estimates], [one.high for one in estimates]),
    ]
    for season, (colour, dash) in zip(reversed(past), _PAST_STYLES, strict=False):
        moved = [week - season.first_week + present.first_week for week in season.figures]
        layers.append(Line(season.name, moved, list(season.figures.values()), colour, dash, width=1.2))
    return chart(
        t.say("chart.seasons" if past else "chart.season"),
        [*layers, *level_layers(bulletin.level_starts, t)],
        y_label=bulletin.unit or t.say("heading.official"),
        x_label="",
        calendar=bulletin.calendar,
        by_month=True,
        width=760,
        height=_chart_height(bulletin),
        language=t,
    )
