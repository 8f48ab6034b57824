"""The weekly report as one printable page, for a reader with no statistics."""

from markupsafe import Markup

from weekcast.engine.queries.bulletin import Bulletin, WeekEstimate
from weekcast.web.charts import BLUE, DASHED, DOTTED, SOLID, Band, Layer, Line, Points, chart
from weekcast.web.nowcast_chart import level_layers
from weekcast.web.pages import render
from weekcast.web.words import region_name

_PAST_STYLES = (("#5f666d", SOLID), ("#7d858c", DASHED), ("#9aa1a8", SOLID), ("#7d858c", DOTTED), ("#c3c8cd", SOLID))
"""From the season before this one, back."""


def bulletin_page(bulletin: Bulletin, edition: int = 1) -> str:
    name = bulletin.target.replace("_", " ")
    abbreviated = name.lower() in ("ili", "ari", "sari", "rsv")
    return render(
        "bulletin.html",
        title=f"{name.upper() if abbreviated else name[:1].upper() + name[1:]}, {region_name(bulletin.region)}"
        + (f", {bulletin.stratum}" if bulletin.stratum else ""),
        report=bulletin,
        calendar=bulletin.calendar,
        edition=edition,
        chart=_season_chart(bulletin),
        decimals=_decimals(bulletin),
    )


def _decimals(bulletin: Bulletin) -> int:
    """Enough for about three digits of the largest estimate, so that all amounts on the page line up and add up."""
    largest = max(bulletin.headline.value, bulletin.change.previous if bulletin.change else 0) or 100
    return next((decimals for decimals in range(9) if largest * 10**decimals >= 100), 9)


def _season_chart(bulletin: Bulletin) -> Markup:
    """Past seasons are moved onto this one's weeks."""
    *past, present = bulletin.seasons
    final = max(present.figures, default=present.first_week - 1)
    estimates = [one for one in bulletin.estimates if one.week > final or one.week >= bulletin.week]
    if present.figures and final < bulletin.week:  # The dashed line goes on from the last figure.
        estimates.insert(0, WeekEstimate(final, *[present.figures[final]] * 3))
    weeks, now = [one.week for one in estimates], bulletin.headline
    layers: list[Layer] = [
        Line(f"{present.name}, official", list(present.figures), list(present.figures.values()), BLUE, width=3),
        Points("This estimate", [now.week], [now.value], BLUE),
        Line("Other estimates", weeks, [one.value for one in estimates], BLUE, DASHED),
        Band("Likely range", weeks, [one.low for one in estimates], [one.high for one in estimates]),
    ]
    for season, (colour, dash) in zip(reversed(past), _PAST_STYLES, strict=False):
        moved = [week - season.first_week + present.first_week for week in season.figures]
        layers.append(Line(season.name, moved, list(season.figures.values()), colour, dash, width=1.2))
    return chart(
        "This season over past ones" if past else "This season",
        [*layers, *level_layers(bulletin.level_starts)],
        y_label=bulletin.unit or "Official figure",
        x_label="",
        calendar=bulletin.calendar,
        by_month=True,
        width=760,
        height=235,
    )
