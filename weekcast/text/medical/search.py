"""Look terms and concepts up, as the tagger would read them."""

from collections.abc import Sequence

from weekcast.text.medical.lexicon import term_keys
from weekcast.text.medical.terms import Term
from weekcast.text.medical.words import split


def in_force(terms: Sequence[Term]) -> list[Term]:
    """Without repeats, and without the terms that an earlier one gives another meaning."""
    terms = [term for term in terms if term.match != "linking"]
    meanings: dict[int, str] = {}
    keys = term_keys([term.phrase for term in terms]).tolist()
    kept = (
        term for key, term in zip(keys, terms, strict=True) if meanings.setdefault(key, term.concept) == term.concept
    )
    return list(dict.fromkeys(kept))


def concept_named(terms: Sequence[Term], text: str) -> str | None:
    """The concept that has the text as its name or, failing that, as a term."""
    name = " ".join(text.lower().split())
    if any(term.concept == name for term in terms):
        return name
    return next((term.concept for term in _same(terms, text) if term.concept), None)


def search_terms(terms: Sequence[Term], text: str) -> list[Term]:
    """The terms that the tagger reads as the text, then those that hold it, the shortest first."""
    words = split([" ".join(text.split()), *(term.text for term in terms)])
    letters = words.letters[: words.origins[-1]]
    wanted, *plain = letters[letters != 0].tobytes().decode("utf-32-le", "replace").split("\n")[:-1]
    holding = [term for term, spelling in zip(terms, plain, strict=True) if wanted in spelling]
    return list(dict.fromkeys(_same(terms, text) + sorted(holding, key=lambda term: len(term.phrase))))


def _same(terms: Sequence[Term], text: str) -> list[Term]:
    wanted, *keys = term_keys([text, *(term.text for term in terms)]).tolist()
    return [term for term, key in zip(terms, keys, strict=True) if key == wanted]
