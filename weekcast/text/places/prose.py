"""Place a running text, such as a news article, by the places it names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from weekcast.text.places.gazetteer import Meaning, packaged_gazetteer
from weekcast.text.places.spelling import parts_of

_CAPITALISED = r"[^\W\d_a-zß-ÿа-я][\w'’-]*(?:\.\w\b)*"
_JOINER = r"(?:(?:of|the|and|de|del|do|da|dos|du|la|es|am|upon) |d['’])"
_PROPER_NAME = re.compile(rf"(?<![\w@/]){_CAPITALISED}(?: {_JOINER}{{0,2}}{_CAPITALISED})*")
_POSSESSIVE = re.compile(r"['’]s\b")
MAX_CHARACTERS = 3_000
"""A report says where it is about near its start."""
_HALF_WEIGHT_CHARACTERS = 150
_MIN_SIZE, _MIN_SIZE_AMONG_WORDS, _DOUBT = 4.5, 6.2, 3.0
_MIN_SIZE_IN_NAMED_COUNTRY = 3.5
_COUNTRY_BONUS = 1.5
"""In prose, Georgia is first of all the country."""
_CLEAR_LEAD = 1.5


class Stretch(Protocol):
    """A part of a text, such as a medical mention."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


def region_named(text: str, mentions: Sequence[Stretch] = ()) -> str | None:
    """The country that the text is mostly about, or a region of it, or None if no one country stands out.

    Early names weigh most. Names inside medical `mentions`, as in West Nile virus, are not places.

    >>> region_named("Measles spreads in Texas"), region_named("Cholera in Haiti, Peru and Yemen")
    ('US-TX', None)
    """
    places = places_named(text, mentions)
    return leading_region(((region, 1 / (1 + at / _HALF_WEIGHT_CHARACTERS)) for at, region in places), _CLEAR_LEAD)


def places_named(
    text: str, hidden: Sequence[Stretch], is_place: Callable[[int], bool] = lambda offset: False
) -> list[tuple[int, str]]:
    """The offset and region of each place's name, outside the `hidden` stretches.

    Where the words around a name show that it `is_place`, a small one is taken too.
    """
    names = list(_names(text[:MAX_CHARACTERS], hidden))
    named_outright = {
        region
        for _, meaning, _ in names
        for region, size in meaning.sizes.items()
        if size >= _MIN_SIZE_AMONG_WORDS and meaning.doubt < 1
    }
    likeliest = (
        (offset, _likeliest(meaning, alone, named_outright, is_place(offset))) for offset, meaning, alone in names
    )
    return [(offset, region) for offset, region in likeliest if region]


def leading_region(weights: Iterable[tuple[str, float]], lead: float) -> str | None:
    """The country with `lead` times the weight of any other, or the region that stands out in it."""
    countries: dict[str, float] = defaultdict(float)
    regions: dict[str, float] = defaultdict(float)
    for region, weight in weights:
        countries[region[:2]] += weight
        regions[region] += weight
    country = _leader(countries, lead)
    if country is None:
        return None
    within = {region: weight for region, weight in regions.items() if region.startswith(f"{country}-")}
    part = _leader(within, _CLEAR_LEAD)
    return part if part and within[part] >= countries[country] / 3 else country


def _names(text: str, mentions: Sequence[Stretch]) -> Iterator[tuple[int, Meaning, bool]]:
    gazetteer = packaged_gazetteer()
    for mention in mentions:
        if mention.end <= len(text):
            text = text[: mention.start] + "," * (mention.end - mention.start) + text[mention.end :]
    for run in _PROPER_NAME.finditer(text):
        for part in parts_of(_POSSESSIVE.sub(",", run[0])):
            for index, stands_alone in gazetteer.find(part, run[0]):
                meaning = gazetteer.meaning(index)
                if not meaning.is_code or run[0] in ("US", "U.S"):
                    yield run.start(), meaning, stands_alone


def _likeliest(meaning: Meaning, stands_alone: bool, named_outright: set[str], is_place: bool) -> str | None:
    best, best_score = None, 0.0
    for region, size in meaning.sizes.items():
        is_country = len(region) == 2
        has_context = not is_country and region[:2] in named_outright
        score = size - _DOUBT * meaning.doubt + _COUNTRY_BONUS * is_country
        least = _MIN_SIZE if stands_alone else _MIN_SIZE_AMONG_WORDS
        least = _MIN_SIZE_IN_NAMED_COUNTRY if stands_alone and (has_context or is_place) else least
        if score >= least and (score := score + 2 * has_context) > best_score:
            best, best_score = region, score
    return best


def _leader(weights: dict[str, float], lead: float) -> str | None:
    first, second, *_ = [*sorted(weights.values(), reverse=True), 0.0, 0.0]
    return max(weights, key=weights.__getitem__) if first > lead * second else None
