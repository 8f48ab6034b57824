"""The numbers of the bulletin on all regions and strata of one target."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import complete_week
from weekcast.engine.queries.bulletin import Bulletin, NoFigures, brief_bulletin, day_of
from weekcast.engine.queries.notices import Notice, concerns, current_alerts, notice_of
from weekcast.engine.queries.standings import whole_region
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.series import Series


class NationalBulletin(Struct, frozen=True):
    """One target as of one moment. Its series are as their own bulletins give them, without the details."""

    target: str
    area: str
    """The region that the others lie in, or `all`."""
    as_of: float
    whole: Bulletin | None
    """The area's own series, if it has figures."""
    regions: list[Bulletin]
    strata: list[Bulletin]
    """Those of the whole."""
    alerts: list[Notice]

    @property
    def day(self) -> date:
        return day_of(self.as_of)

    @property
    def parts(self) -> list[Bulletin]:
        return [*filter(None, [self.whole]), *self.regions, *self.strata]


def national_series(board: Board, target: str, area: str | None) -> tuple[str, list[Series]]:
    """The area, by default the one that holds all the target's regions, and the series that its bulletin shows."""
    every = [series for series in board.figures.series() if series.target == target]
    regions = {series.region for series in every}
    countries = set(map(country_of, regions)) - {None}
    around_all = whole_region(regions, board.geography) or (countries.pop() if len(countries) == 1 else None) or ALL
    area = area or around_all
    # A name that is no code says nothing of where it lies, so it is taken to lie with the others.
    inside = {one for one in regions if area in board.geography.containing(one if country_of(one) else around_all)}
    inside |= {one for one in regions if area in board.geography.containing(one)}
    return area, [one for one in every if one.region == area or (one.region in inside and not one.stratum)]


def make_national_bulletin(board: Board, area: str, series: Iterable[Series], as_of: float) -> NationalBulletin:
    """A series with no figure by then is left out."""
    briefs = []
    for one in series:
        try:
            briefs.append(brief_bulletin(board, one, as_of))
        except NoFigures:
            continue
    if not briefs:
        raise NoFigures(f"no figure of this target in {area} had been issued by {day_of(as_of)}")
    target, regions = briefs[0].target, {one.region for one in briefs}
    alerts = [
        notice_of(alert, board.settings.calendar)
        for alert in current_alerts(board, complete_week(board, as_of), as_of)
        if concerns(board, alert, Series(target, alert.region if alert.region in regions else area))
    ]
    return NationalBulletin(
        target,
        area,
        as_of,
        whole=next((one for one in briefs if one.region == area and not one.stratum), None),
        regions=[one for one in briefs if one.region != area],
        strata=[one for one in briefs if one.stratum],
        alerts=alerts,
    )
