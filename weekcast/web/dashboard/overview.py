"""The overview: where is it high, where is it rising, and what is new?"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from weekcast.engine.queries.notices import concerns
from weekcast.engine.queries.standings import LEVELS, Standing, whole_region
from weekcast.schemas.series import Series
from weekcast.schemas.strata import normal_stratum, stratum_order
from weekcast.web.charts import sparkline
from weekcast.web.dashboard.visit import NotFound, Visit
from weekcast.web.maps.standings import best_measure, standings_map
from weekcast.web.words.language import decimals_for
from weekcast.web.words.names import folded, region_name, target_name

_ROWS, _MOST_NEWS, _MOST_TARGETS = 60, 5, 12


class Summary(NamedTuple):
    """One target in one stratum."""

    target: str
    whole: Standing | None
    regions: list[Standing]
    """Without the whole, the highest level first."""
    decimals: int

    @property
    def levels(self) -> dict[str, int]:
        """How many regions are at each level, the highest first."""
        counts = Counter(one.level for one in self.regions)
        return {level: counts[level] for level in reversed(LEVELS) if counts[level]}


def overview_page(visit: Visit) -> str:
    by_target = visit.standings.by_target()
    by_size = sorted(by_target, key=lambda name: -len(by_target[name]))
    target = chosen_target(visit, by_size)
    strata = sorted({series.stratum for series in by_target[target]}, key=stratum_order)
    stratum = chosen_stratum(visit, strata)
    summary = _summary(visit, by_target[target], stratum)
    carded = sorted(by_size[:_MOST_TARGETS]) if len(by_target) > 1 else []

    news = [alert for alert in visit.news if concerns(visit.board, alert, Series(target, alert.region, stratum))]
    news.sort(key=lambda alert: (alert.stratum or "") != stratum)
    alerts = Counter(alert.region for alert in news if alert.state == "ongoing")
    orders = _orders(alerts)
    order = visit.choice("sort", orders, "level")
    rows = sorted(summary.regions, key=orders[order])[:: -1 if visit.query.get("reverse") else 1]
    measure = visit.choice("map", ("level", "trend"), best_measure(summary.regions))
    whole = summary.whole and summary.whole.series.region
    return visit.render(
        "overview",
        f"{target_name(target, stratum)} by region",
        summary=summary,
        cards=[summary if name == target else _summary(visit, by_target[name], None) for name in carded],
        targets=list(by_target),
        strata=strata,
        stratum=stratum,
        unit=visit.board.settings.target(target, whole or rows[0].series.region).unit,
        map=standings_map(summary.regions, measure, link=lambda one: visit.series_link(one.series)),  # type: ignore[arg-type]
        measure=measure,
        rows=visit.paged(rows, _ROWS),
        order=order,
        alerts=alerts,
        groups=[visit.standings.of(one) for one in by_target[target] if one.region == whole and one.stratum],
        news=visit.listed(news[:_MOST_NEWS]),
        news_count=len(news),
        problems=visit.board.nowcasts.problems(),
        sparkline=sparkline,
    )


def chosen_target(visit: Visit, targets: Sequence[str]) -> str:
    """The query's, in any letter case, or else the first."""
    typed = visit.query.get("target", targets[0])
    if found := _among(typed, targets):
        return found[0]
    raise NotFound(f"There are no official figures of “{typed[:80]}”.")


def chosen_stratum(visit: Visit, strata: Sequence[str]) -> str:
    """The query's, or else the first, which is the whole population if that has figures."""
    return next(iter(_among(normal_stratum(visit.query.get("stratum")) or "", strata)), strata[0])


def _among(typed: str, names: Collection[str]) -> list[str]:
    return [typed] if typed in names else [name for name in names if name.casefold() == typed.casefold()]


def _summary(visit: Visit, every: Sequence[Series], stratum: str | None) -> Summary:
    """Without a `stratum`, of the first that has figures."""
    if stratum is None:
        stratum = min({series.stratum for series in every}, key=stratum_order)
    chosen = [series for series in every if series.stratum == stratum]
    standings = sorted(map(visit.standings.of, chosen), key=lambda one: one.rank_key)
    whole = whole_region({series.region for series in chosen}, visit.board.geography)
    regions = [one for one in standings if one.series.region != whole]
    largest = max((one.estimate or 0 for one in regions or standings), default=0)
    return Summary(
        every[0].target,
        next((one for one in standings if one.series.region == whole), None),
        regions,
        0 if visit.standings.are_whole(chosen) else decimals_for(largest),
    )


def _orders(alerts: Counter[str]) -> dict[str, Callable[[Standing], Any]]:
    """The table's orders. Regions that tie stay in order of level."""
    return {
        "level": lambda one: one.rank_key,
        "region": lambda one: folded(region_name(one.series.region)),
        "estimate": lambda one: (one.estimate is None, -(one.estimate or 0)),
        "trend": lambda one: (-one.growth.rising, -one.growth.rate) if one.growth else (1, 0),
        "alerts": lambda one: -alerts[one.series.region],
    }
