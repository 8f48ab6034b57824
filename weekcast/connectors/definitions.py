"""What the settings, and the files that they name, add to the built-in way of counting texts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from msgspec import structs
from xxhash import xxh3_64_hexdigest

from weekcast.engine.redefined import PLACES, TOPICS, Definitions
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.digest import settings_digest
from weekcast.schemas.sources import NEWS, POST
from weekcast.text.keywords import keyword_signals
from weekcast.text.medical.terms import Term, built_in_terms


def definitions(settings: Settings, own_terms: Sequence[Term]) -> dict[str, Definitions]:
    """By source."""
    concepts = _concepts(own_terms) if own_terms else {}
    posts = concepts | {PLACES: settings_digest(structs.replace(settings.text, lexicons=()))}
    if settings.topics.model:
        posts[TOPICS] = settings_digest(settings.topics, file_key=lambda path: xxh3_64_hexdigest(path.read_bytes()))
    keywords = keyword_signals(settings.news.keywords) if settings.news.keywords else []
    return {POST: posts, NEWS: concepts | dict.fromkeys(keywords, settings_digest(settings.news.hemisphere))}


def _concepts(own_terms: Sequence[Term]) -> dict[str, int]:
    """A term bears on its own concept, and on those of the built-in terms inside it, whose mentions it takes."""
    built_in = {term.text.lower(): term.concept for term in reversed(built_in_terms())}
    bearing = defaultdict(list)
    for term in sorted(own_terms, key=lambda term: term.text):
        words = term.text.lower().split()
        inside = (built_in.get(" ".join(words[start:end]), "") for start, end in combinations(range(len(words) + 1), 2))
        for concept in {term.concept, *inside} - {""}:
            bearing[concept].append(term)
    return {concept: settings_digest(terms) for concept, terms in bearing.items()}
