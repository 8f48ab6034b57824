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
_NAMED_BONUS, _IMPLIED_BONUS = 2.0, 1.0
"""For a place in a country that the text names, and in one that only its other places show."""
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
    text: str,
    hidden: Sequence[Stretch],
    is_place: Callable[[int], bool] = lambda offset: False,
    is_part: Callable[[int], bool] = lambda offset: False,
    countries: Iterable[str] = (),
) -> list[tuple[int, str]]:
    """The offset and region of each place's name, outside the `hidden` stretches.

    Where the words around a name show that it `is_place`, a small one is taken too. Where they show that it
    `is_part` of a country, as in "Equateur Province", it is less likely a country. A name that several countries have
    goes to one that the text names, such as the `countries` among its hidden stretches, or else has other places of.
    """
    names = list(_names(text[:MAX_CHARACTERS], hidden))
    named_outright = set(countries) | {
        region
        for _, meaning, _ in names
        for region, size in meaning.sizes.items()
        if size >= _MIN_SIZE_AMONG_WORDS and meaning.doubt < 1
    }
    implied = {country for _, meaning, alone in names if alone and (country := _only_country(meaning))}
    context = dict.fromkeys(implied, _IMPLIED_BONUS) | dict.fromkeys(named_outright, _NAMED_BONUS)
    likeliest = ((at, _likeliest(meaning, alone, context, is_place(at), is_part(at))) for at, meaning, alone in names)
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


def _only_country(meaning: Meaning) -> str | None:
    """The country of a sizeable place whose name no other country has."""
    countries = {region[:2] for region in meaning.sizes}
    is_sure = len(countries) == 1 and max(meaning.sizes.values()) - _DOUBT * meaning.doubt >= _MIN_SIZE
    return countries.pop() if is_sure else None


def _likeliest(
    meaning: Meaning, stands_alone: bool, context: dict[str, float], is_place: bool, is_part: bool
) -> str | None:
    best, best_score = None, 0.0
    for region, size in meaning.sizes.items():
        is_country = len(region) == 2
        bonus = 0.0 if is_country else context.get(region[:2], 0.0)
        score = size - _DOUBT * meaning.doubt + _COUNTRY_BONUS * (is_country and not is_part)
        least = _MIN_SIZE if stands_alone else _MIN_SIZE_AMONG_WORDS
        least = _MIN_SIZE_IN_NAMED_COUNTRY if stands_alone and (bonus == _NAMED_BONUS or is_place) else least
        if score >= least and (score := score + bonus) > best_score:
            best, best_score = region, score
    return best


def _leader(weights: dict[str, float], lead: float) -> str | None:
    first, second, *_ = [*sorted(weights.values(), reverse=True), 0.0, 0.0]
    return max(weights, key=weights.__getitem__) if first > lead * second else None
