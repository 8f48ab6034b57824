"""Group terms into concepts with a vocabulary, after section 2.3 of Huang, MacKinlay and Jimeno Yepes (2016).

1. A term maps only to entries of its own semantic type.
2. Of several such entries, it takes the one to which most terms map.
3. A term that maps to none is its own concept.
4. A concept is named after its most frequent term.

Departures: a group that shares terms with a concept of the lexicon joins that concept, so that its series goes on, and
"high fever" stays a fever. Without frequencies, the vocabulary's preferred name is used. The paper's best flu signals
included "gelato" and "spider web", which the UMLS lists as drugs. Here, wording that is also everyday language is
restricted or left out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from weekcast.schemas.syndromes import VAGUE
from weekcast.text.medical.inflection import other_forms
from weekcast.text.medical.lexicon import term_keys
from weekcast.text.medical.own_terms import LONGEST_ACRONYM, is_concept_name, is_too_long
from weekcast.text.medical.terms import DATA, Term
from weekcast.text.medical.words import split
from weekcast.text.reading import MentionType

EVERYDAY_FILE = DATA / "everyday-words.npz"
"""The low 32 bits of the keys of `common` words, and of `familiar` ones, which include them."""
_WRITABLE = re.compile(r"(?=.*[^\W\d_]{2})[^\W_]+(?:(?:[ '’/-]|\. )[^\W_]+){0,7}")
"""What someone might type in a post, unlike a chemical formula or "Fever, unspecified"."""
_LONGEST_CHARS = 80
_DEGREE = re.compile(r"(?:mild|moderate|severe|critical|acute|chronic|recurrent) ", re.IGNORECASE)


class Synonyms(Struct, gc=False):
    """A concept of a vocabulary."""

    name: str
    types: tuple[MentionType, ...]
    terms: dict[str, str]
    """Each term's language."""


class Seen(NamedTuple):
    """A term to be mapped."""

    text: str
    type: MentionType | None = None
    language: str = ""
    frequency: float = 0


class Grouping(NamedTuple):
    terms: list[Term]
    known: int
    """How many terms the lexicon had already. They keep their concepts."""
    left_out: int


def group_terms(entries: Sequence[Synonyms], lexicon: Sequence[Term], seen: Sequence[Seen] | None = None) -> Grouping:
    """The new terms among `seen`, or among all of the vocabulary's own, with their concepts.

    >>> entry = Synonyms("Sweating sickness", ("disease",), {"Sweating sickness": "en", "Sudor anglicus": "en"})
    >>> seen = [Seen("sudor anglicus", "disease"), Seen("picardy sweat", "disease")]
    >>> [term.concept for term in group_terms([entry], [], seen).terms]
    ['sweating sickness', 'picardy sweat']
    """
    listed = [(number, text) for number, entry in enumerate(entries) for text in entry.terms if _is_writable(text)]
    listed_keys = term_keys([text for _, text in listed]).tolist()
    holders = defaultdict(list)
    for key, (number, _) in zip(listed_keys, listed, strict=True):
        holders[key].append(number)
    if seen is None:
        wanted = _by_key(listed_keys, (Seen(text, None, entries[number].terms[text]) for number, text in listed))
        left_out = sum(len(entry.terms) for entry in entries) - len(listed)
    else:
        wanted = _by_key(term_keys([term.text for term in seen]).tolist(), seen)
        left_out = 0

    options = {
        key: [number for number in dict.fromkeys(holders[key]) if term.type in (None, *entries[number].types)]
        for key, term in wanted.items()
    }
    sizes = Counter(number for numbers in options.values() for number in numbers)
    groups = defaultdict(list)
    for key, numbers in options.items():
        groups[max(numbers, key=sizes.__getitem__) if numbers else -key].append(key)

    known = _known(lexicon)
    types = {term.concept: term.type for term in reversed(lexicon)}
    common, familiar = _everyday(wanted)
    terms = []
    for number, keys in groups.items():
        members = [wanted[key] for key in keys]
        entry = entries[number] if number >= 0 else Synonyms(members[0].text, (), {})
        kind = members[0].type or entry.types[0]
        shared = [known[key] for key in keys if key in known] or _broader(members, kind, known)
        name = _name(entry, kind, members, shared)
        for key, member in zip(keys, members, strict=True):
            if key in known:
                continue
            if not is_concept_name(name) or is_too_long(member.text) or (seen is None and key in common):
                left_out += 1
            else:
                terms.append(_term(member, name, types.setdefault(name, kind), key in familiar))
    return Grouping(terms, len(wanted.keys() & known.keys()), left_out)


def _is_writable(text: str) -> bool:
    return len(text) <= _LONGEST_CHARS and bool(_WRITABLE.fullmatch(text))


def _by_key(keys: Sequence[int], terms: Iterable[Seen]) -> dict[int, Seen]:
    """The first spelling of each term, with the frequency of all."""
    distinct: dict[int, Seen] = {}
    for key, term in zip(keys, terms, strict=True):
        if first := distinct.get(key):
            distinct[key] = first._replace(frequency=first.frequency + term.frequency)
        elif key:
            distinct[key] = term
    return distinct


def _known(lexicon: Sequence[Term]) -> dict[int, Term]:
    forms = [(term.phrase, term) for term in lexicon]
    forms += [(text, term) for term in lexicon if not term.before for text in other_forms(term)]
    keys = term_keys([text for text, _ in forms]).tolist()
    return {key: term for key, (_, term) in zip(reversed(keys), reversed(forms), strict=True)}


def _broader(members: Sequence[Seen], kind: MentionType, known: dict[int, Term]) -> list[Term]:
    """The known terms that the members only qualify, such as the one in "barking cough" or "severe malaria".

    The longest match wins in a text, so a concept of their own would take those posts out of the known series.
    """

    def among(texts: list[str], *types: MentionType) -> list[Term]:
        keys = term_keys(sorted(texts, key=len, reverse=True)).tolist() if texts else []
        terms = (known[key] for key in keys if key in known)
        plain = (term for term in terms if term.match in ("always", "language", "context"))
        return [term for term in plain if term.type in types and term.concept not in VAGUE][:1]

    graded = [member.text[found.end() :] for member in members if (found := _DEGREE.match(member.text))]
    symptoms = (member.text.split() for member in members if kind == "symptom")
    inner = [" ".join(words[i:j]) for words in symptoms for i, j in combinations(range(len(words) + 1), 2)]
    return among(graded, "symptom", "disease") or among(inner, "symptom")


def _everyday(terms: dict[int, Seen]) -> tuple[set[int], set[int]]:
    """The keys of the terms that are one common word, and of those that have only familiar words."""
    keys, words = np.array(list(terms), np.int64), split([term.text for term in terms.values()])
    with np.load(EVERYDAY_FILE) as lists:
        uncommon, unfamiliar = (
            np.bincount(words.owners(), ~np.isin(words.keys.astype(np.uint32), lists[name]), len(keys))
            for name in ("common", "familiar")
        )
    return set(keys[(uncommon == 0) & (np.diff(words.bounds) == 1)].tolist()), set(keys[unfamiliar == 0].tolist())


def _name(entry: Synonyms, kind: MentionType, members: Sequence[Seen], known: Sequence[Term]) -> str:
    # An acronym is too ambiguous to show that two concepts are one. Vocabularies differ on what is a symptom and
    # what a disease, so those two may join.
    shared = Counter(
        term.concept
        for term in known
        if term.concept and (term.type == "drug") == (kind == "drug") and not term.text.isupper()
    )
    if shared:
        return shared.most_common(1)[0][0]
    commonest = max(members, key=lambda member: member.frequency)
    name = commonest.text if commonest.frequency or not is_concept_name(entry.name.lower()) else entry.name
    return " ".join(name.lower().split())


def _term(seen: Seen, concept: str, kind: MentionType, everyday: bool) -> Term:
    short = len(seen.text) <= LONGEST_ACRONYM
    text = seen.text if short and seen.text.isupper() else seen.text.lower()
    return Term(text, concept, kind, seen.language, "context" if everyday or short else "always")
