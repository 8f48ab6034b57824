"""The bulletin on all regions and strata of one target."""

from collections.abc import Iterator, Sequence

from weekcast.engine.queries.bulletin import Bulletin
from weekcast.engine.queries.national import NationalBulletin
from weekcast.engine.queries.standings import LEVELS, UNKNOWN, Standing
from weekcast.schemas.series import Series
from weekcast.schemas.sources import OFFICIAL
from weekcast.web.bulletins import sentences
from weekcast.web.maps.standings import best_measure, standings_map
from weekcast.web.pages import render
from weekcast.web.words import ENGLISH, Language
from weekcast.web.words.language import decimals_for
from weekcast.web.words.names import region_name, series_title

_MOST_NAMED = 5


def national_page(bulletin: NationalBulletin, edition: int = 1, t: Language = ENGLISH) -> str:
    regions = sorted((one.standing for one in bulletin.regions), key=lambda one: one.rank_key)
    largest = max(one.headline.value for one in bulletin.regions or bulletin.parts)
    highest = [one for one in regions if one.level == regions[0].level and one.is_above_threshold]
    return render(
        "bulletins/national.html",
        t,
        title=series_title(Series(bulletin.target, bulletin.area), t),
        report=bulletin.parts[0],
        national=bulletin,
        edition=edition,
        sentences=sentences,
        decimals=0 if all(one.is_whole for one in bulletin.parts) else decimals_for(largest),
        regions=regions,
        highest=_named(highest, t),
        old=_named([one for one in regions if one.is_old], t),
        leaps=_named([one for one in regions if one.leap], t),
        map=standings_map(regions, best_measure(regions), t) if regions else None,
        moves=list(_level_moves(bulletin.regions, t)),
        # A wave crosses the threshold in every region, which the map shows. Rarer alerts come first.
        alerts=sorted(
            bulletin.alerts,
            key=lambda one: (bool(one.stratum), one.kind == "epidemic_threshold", one.source != OFFICIAL),
        ),
    )


def _named(standings: Sequence[Standing], t: Language) -> str:
    return sentences.first_few([region_name(one.series.region, t) for one in standings], _MOST_NAMED, t)


def _level_moves(regions: Sequence[Bulletin], t: Language) -> Iterator[str]:
    """Which regions are at another level than the week before."""
    moved: dict[str, list[Standing]] = {"national.level_up": [], "national.level_down": []}
    for one in sorted(regions, key=lambda one: one.standing.rank_key):
        now, before = one.standing.level, one.level_before
        if before and now not in (before, UNKNOWN):
            key = "national.level_up" if LEVELS.index(now) > LEVELS.index(before) else "national.level_down"
            moved[key].append(one.standing)
    return (t.say(key, regions=_named(standings, t)) for key, standings in moved.items() if standings)
