"""Tie languages together: by translations of some documents, or by replacing words from a dictionary."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence

from weekcast.models.topics.corpus import Document

Dictionaries = Mapping[tuple[str, str], Mapping[str, Sequence[str]]]
"""For a source and a target language, each word's translations."""


def align(documents: Sequence[Document], dictionaries: Dictionaries, most: int | None, seed: int) -> list[Document]:
    """The documents, with a random `most` of those that can be aligned left or made so, or all of them.

    Of the others, a post loses its translations, and a text with no original becomes one document per language.

    >>> align([Document({"en": ["fever", "xyz"]}, original="en")], {("en", "es"): {"fever": ["fiebre"]}}, None, 0)
    [Document(versions={'en': ['fever', 'xyz'], 'es': ['fiebre']}, author=None, original='en')]
    """
    rng = random.Random(seed)
    sources = {source for source, _ in dictionaries}
    candidates = [n for n, d in enumerate(documents) if len(d.versions) > 1 or d.original in sources]
    chosen = set(candidates if most is None else rng.sample(candidates, min(most, len(candidates))))
    result = []
    for n, document in enumerate(documents):
        if n in chosen:
            result.append(_replace_words(document, dictionaries, rng))
        else:
            kept = [document.original] if document.original else document.versions
            result += [Document({name: document.versions[name]}, document.author, name) for name in kept]
    return result


def unlinked(languages: Sequence[str], links: Iterable[Collection[str]]) -> list[str]:
    """The languages that no chain of `links` joins to the first.

    >>> unlinked(["en", "es", "pt", "fr"], [("es", "pt"), ("en", "es")])
    ['fr']
    """
    reached, groups = {languages[0]}, {frozenset(link) for link in links}
    for _ in languages:
        reached = reached.union(*(group for group in groups if group & reached))
    return [language for language in languages if language not in reached]


def _replace_words(document: Document, dictionaries: Dictionaries, rng: random.Random) -> Document:
    """Add the versions that a post lacks. As in the paper, one of a word's translations is drawn at each use."""
    versions = dict(document.versions)
    for (source, target), translations in dictionaries.items():
        if source == document.original and target not in versions:
            versions[target] = [rng.choice(translations[word]) for word in versions[source] if word in translations]
    return Document(versions, document.author, document.original)
