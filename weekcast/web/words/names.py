"""What regions, targets, sources and signals are called."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache

from weekcast.engine.queries.recent_signals import DriverSignal
from weekcast.schemas.countries import place_name
from weekcast.schemas.errors import BadValue, quoted
from weekcast.schemas.regions import ALL, country_of, normal_region
from weekcast.schemas.series import Series
from weekcast.schemas.sources import ILL, TOPIC, kind_of, own_name
from weekcast.schemas.strata import shown_signal
from weekcast.web.words.language import ENGLISH, Language

_ABBREVIATIONS = re.compile(r"\b(ili|s?ari|rsv|covid|icu|ed|hiv|mers|sars|h\dn\d)\b")
_WIKIPEDIA = re.compile(r"([a-z]{2,3})\.wikipedia")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def region_name(region: str, language: Language = ENGLISH) -> str:
    """
    >>> [region_name(region) for region in ("BO", "US-CA", "DE-BY", "all", "Region 3")]
    ['Bolivia', 'California', 'Bavaria', 'All regions', 'Region 3']
    >>> region_name("DE-BY", Language("de")), region_name("DE", Language("it"))
    ('Bayern', 'Germania')
    """
    return language.say("name.all_regions") if region == ALL else place_name(region, language.code)


def region_meant(typed: str, regions: Collection[str]) -> str:
    """The one of `regions` that has this code or name, in English or its own language. Any other stays as typed.

    >>> [region_meant(typed, ["US-TX", "DE-TH"]) for typed in ("texas", "Thüringen", "THURINGEN", "fr")]
    ['US-TX', 'DE-TH', 'DE-TH', 'FR']
    """
    if (code := normal_region(typed)) in regions or code == ALL:
        return code
    key = folded(typed)
    found = sorted(region for region in regions if key in _spellings(region))
    if len(found) > 1:
        raise BadValue(f"the region {quoted(typed)} may be {' or '.join(found)}: give its code")
    return found[0] if found else code


@lru_cache(maxsize=16_384)
def _spellings(region: str) -> set[str]:
    import pycountry

    place = country_of(region) and (pycountry.countries.get(alpha_2=region) or pycountry.subdivisions.get(code=region))
    return set(map(folded, (region, region_name(region), place.name if place else region)))


@lru_cache(maxsize=16_384)
def folded(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold()))) or name


def target_name(target: str, stratum: str | None = None, language: Language = ENGLISH) -> str:
    """The commonest targets are translated. Any other is as the user named it.

    >>> target_name("ili"), target_name("flu_admissions", "65+"), target_name("covid-19")
    ('ILI', 'Flu admissions (65+)', 'COVID-19')
    """
    key = f"target.{target.lower()}"
    name = (
        language.phrase(key)
        if language.has(key)
        else capitalised(_ABBREVIATIONS.sub(lambda match: match[0].upper(), target.replace("_", " ")))
    )
    return f"{name} ({stratum})" if stratum else name


def series_title(series: Series, language: Language = ENGLISH) -> str:
    return f"{target_name(series.target, series.stratum, language)}, {region_name(series.region, language)}"


def source_name(source: str, language: Language = ENGLISH) -> str:
    """
    >>> source_name("post"), source_name("pageview/it.wikipedia"), source_name("signal/google-trends")
    ('Posts', 'Wikipedia (Italian)', 'Google Trends')
    """
    kind, own = kind_of(source), own_name(source)
    if kind.counts_pages and (edition := _WIKIPEDIA.fullmatch(own)):
        return f"Wikipedia ({language.locale.languages.get(edition[1], edition[1])})"
    if kind.title == "{own}":
        return own.replace("-", " ").replace("_", " ").title() if own.islower() else own
    return language.say(f"source.{source.partition('/')[0]}", own=own)


def signal_name(source: str, signal: str, language: Language = ENGLISH) -> str:
    """A signal within its source.

    >>> [signal_name("post", signal) for signal in ("all", "fever:ill", "fever", "topic:vaccines")]
    ['All posts', 'Fever: people who say they have it', 'Fever: mentions', 'Topic: vaccines']
    """
    kind = kind_of(source)
    if not kind.counts_texts:
        return shown_signal(signal).replace("_", " ") if kind.counts_pages else shown_signal(signal)
    if signal == ALL:
        return language.say(f"signal.all_{source}")
    if signal.startswith(TOPIC):
        return language.say("signal.topic", name=signal.removeprefix(TOPIC))
    name = concept_name(signal.removesuffix(ILL), language)
    return language.say("signal.ill" if signal.endswith(ILL) else "signal.mentions", name=name)


def driver_name(driver: DriverSignal) -> str:
    """
    >>> driver_name(DriverSignal("post", "US-TX", "fever:ill"))
    'Fever: people who say they have it (Posts, Texas)'
    """
    if driver.source is None:
        return capitalised(driver.signal)
    origin = [source_name(driver.source), *([region_name(driver.region)] if driver.region != ALL else [])]
    return f"{signal_name(driver.source, driver.signal)} ({', '.join(origin)})"


def concept_name(concept: str, language: Language = ENGLISH) -> str:
    """A concept goes by its first term in the language, or else by its English name.

    >>> concept_name("covid-19"), concept_name("fever", Language("de"))
    ('COVID-19', 'Fieber')
    """
    return target_name(concept if language.code == "en" else _first_terms(language.code).get(concept, concept))


@cache
def _first_terms(language: str) -> dict[str, str]:
    from weekcast.text.medical.terms import built_in_terms

    terms = (term for term in built_in_terms() if term.language == language and not term.loose)
    return {term.concept: term.text for term in reversed(list(terms)) if term.text == term.phrase}
