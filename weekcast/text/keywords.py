"""Label news articles with the keywords they hold, as Kim and Ahn (2019) count them."""

from collections.abc import Sequence
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from weekcast.schemas.countries import country_names
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.news import KEYWORD_PREFIX, NewsSettings
from weekcast.text.reading import Labeller
from weekcast.text.topic_words import split_words

SOUTHERN = frozenset(
    "AO AQ AR AS AU BI BO BR BW CC CD CG CK CL CX EC FJ FK GS ID IO KE KM LS MG MU MW MZ NA NC NF NR NU NZ "  # noqa: SIM905
    "PE PF PG PN PY RE RW SB SC SH SZ TF TK TL TO TV TZ UY VU WF WS YT ZA ZM ZW".split()
)
"""Countries and territories whose capital is south of the equator."""


def keyword_labeller(settings: NewsSettings) -> Labeller | None:
    """Gives each article its `keyword:` signals, or is None if no keyword is set.

    >>> label = keyword_labeller(NewsSettings(keywords=("H1N1", "swine flu"), hemisphere="north"))
    >>> label(["Swine flu, A(H1N1), in Spain", "H1N1 in Chile", "Fluid"], ["en"] * 3)
    [('keyword:h1n1', 'keyword:swine flu'), (), ()]
    """
    if not settings.keywords:
        return None
    signals = keyword_signals(settings.keywords)
    search = AhoCorasick([f" {signal.removeprefix(KEYWORD_PREFIX)} " for signal in signals])

    def label(texts: Sequence[str], langs: Sequence[str]) -> list[tuple[str, ...]]:
        labels = []
        for words, lang in zip(_spaced(texts), langs, strict=True):
            found = sorted({signals[match[0]] for match in search.find_matches_as_indexes(words, overlapping=True)})
            left_out = (
                found and settings.hemisphere != "both" and _hemisphere(words, lang) not in (None, settings.hemisphere)
            )
            labels.append(() if left_out else tuple(found))
        return labels

    return label


def keyword_signals(keywords: Sequence[str]) -> list[str]:
    """The distinct signal names of the keywords."""
    phrases = [words.strip() for words in _spaced(keywords)]
    for keyword, phrase in zip(keywords, phrases, strict=True):
        if not phrase:
            raise WeekcastError(f"the keyword {keyword!r} has no word: a word is a letter, then letters or digits")
    return [KEYWORD_PREFIX + phrase for phrase in dict.fromkeys(phrases)]


def _spaced(texts: Sequence[str]) -> list[str]:
    """With a space on both sides of every word, so that a search finds only whole words."""
    return [f" {' '.join(words)} " for words in split_words(texts)]


def _hemisphere(words: str, lang: str) -> str | None:
    """That of the first country named."""
    search, countries = _country_names(lang)
    first = next(iter(search.find_matches_as_indexes(words)), None)
    return first and ("south" if countries[first[0]] in SOUTHERN else "north")


@cache
def _country_names(lang: str) -> tuple[AhoCorasick, list[str]]:
    """A search for countries' names in English and in the language, and the country of each name."""
    names = country_names(lang)
    patterns = {words: code for words, code in zip(_spaced(list(names)), names.values(), strict=True) if words.strip()}
    return AhoCorasick(list(patterns), matchkind=MatchKind.LeftmostLongest), list(patterns.values())
