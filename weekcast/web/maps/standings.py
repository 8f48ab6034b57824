"""Maps of where a target is high, and where it is rising."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from markupsafe import Markup

from weekcast.engine.queries.standings import LEVELS, TRENDS, UNKNOWN, Standing
from weekcast.web.maps.drawing import Area, draw_map
from weekcast.web.words import ENGLISH, Language
from weekcast.web.words.names import region_name

Measure = Literal["level", "trend"]
_RARE = (UNKNOWN, "epidemic")


class LegendEntry(NamedTuple):
    """One entry of a map's legend."""

    shade: str
    label: str
    regions: int


class ShadedMap(NamedTuple):
    title: str
    picture: Markup
    keys: list[LegendEntry]


def shade(measure: str, name: str) -> str:
    """
    >>> shade("level", "very high")
    'level-very-high'
    """
    return f"{measure}-{name.replace(' ', '-')}"


def best_measure(standings: Sequence[Standing]) -> Measure:
    """Levels take two past seasons. Until then, the trend is all that compares regions of different sizes."""
    return "level" if any(one.level != UNKNOWN for one in standings) else "trend"


def standings_map(
    standings: Sequence[Standing],
    measure: Measure,
    language: Language = ENGLISH,
    link: Callable[[Standing], str | None] = lambda standing: None,
) -> ShadedMap:
    title, say = language.say(f"heading.map_{measure}"), language.phrase
    areas = {
        one.series.region: Area(
            region_name(one.series.region, language),
            shade(measure, getattr(one, measure)),
            f"{say(f'level.{one.level}')}, {say(f'trend.{one.trend}')}",
            link(one),
        )
        for one in standings
    }
    counts = Counter(getattr(one, measure) for one in standings)
    # The legend has the whole scale, so that a reader sees how high "medium" is, but not entries that rarely apply.
    names = [name for name in (LEVELS if measure == "level" else TRENDS) if counts[name] or name not in _RARE]
    keys = [LegendEntry(shade(measure, name), say(f"{measure}.{name}"), counts[name]) for name in reversed(names)]
    return ShadedMap(title, draw_map(title, areas), keys)
