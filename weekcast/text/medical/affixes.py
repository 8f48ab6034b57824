"""The forms of a term in languages that attach case endings or prepositions to it. A wrong form does no harm."""

import re
from collections.abc import Callable

_RUSSIAN_ADJECTIVES = (
    ("ая", "ой ую ой ой ой"),
    ("ья", "ьей ью ьей ьей ьей"),
    ("ий", "его ий ему им ем"),
    ("[ыо]й", "ого ый ому ым ом"),
)
_RUSSIAN_NOUNS = (
    ("ия", "ии ию ии ией ии"),
    ("(?<=[кгхжшчщ])а", "и у е ой е"),
    ("а", "ы у е ой е"),
    ("я", "и ю е ей е"),
    ("ь", "и ь и ью и"),
    ("(?<=[жшчщ])", "а а у ем е"),
    ("о|(?<=[бвгдзклмнпрстфх])", "а а у ом е"),
)
"""An ending, and what replaces it in the genitive, accusative, dative, instrumental and prepositional."""
_RUSSIAN_CASES = 5
_ARABIC_ARTICLE = "ال"
_SHORTEST_BARE_ARABIC = 4
_TURKISH_SOFTENED = {"k": "ğ", "p": "b", "ç": "c"}


def _russian(text: str) -> list[str]:
    """The adjectives and the noun after them decline. What follows the noun stays as it is.

    >>> _russian("жёлтая лихорадка")[:2], _russian("вирус нипах")[0]
    (['жёлтой лихорадки', 'жёлтую лихорадку'], 'вируса нипах')
    """
    columns, declining = [], True
    for word in text.split():
        adjective = _declined(word, _RUSSIAN_ADJECTIVES) if declining else []
        noun = _declined(word, _RUSSIAN_NOUNS) if declining else []
        columns.append(adjective or noun or [word] * _RUSSIAN_CASES)
        declining = bool(adjective)
    return [" ".join(words) for words in zip(*columns, strict=True)]


def _declined(word: str, rules: tuple[tuple[str, str], ...]) -> list[str]:
    for ending, replacements in rules:
        if found := re.search(f"(?:{ending})$", word):
            return [word[: found.start()] + new for new in replacements.split()]
    return []


def _arabic(text: str) -> list[str]:
    """With "and", "with" or "for" in front, and a single word without its article."""
    bare = text.removeprefix(_ARABIC_ARTICLE)
    forms = ["و" + text, "ب" + text, ("ل" if bare == text else "لل") + bare]
    return [*forms, bare] if " " not in bare and len(bare) >= _SHORTEST_BARE_ARABIC else forms


def _turkish(text: str) -> list[str]:
    """The cases of the last word, whose vowels follow its own last one.

    >>> _turkish("kızamık")[:4]
    ['kızamığa', 'kızamığı', 'kızamığın', 'kızamıkta']
    """
    vowels = re.findall("[aeıioöuü]", text.split()[-1])
    if not vowels or len(text.split()[-1]) == 1:
        return []
    a, i = "a" if vowels[-1] in "aıou" else "e", "u" if vowels[-1] in "oöuü" else "ı"
    if text.endswith(vowels[-1]):
        # The last word of a compound, such as "kuş gribi", takes an n.
        link, before_d = ("n", "n") if " " in text else ("y", "")
        endings = (link + a, link + i, f"n{i}n", f"{before_d}d{a}", f"{before_d}d{a}n", f"yl{a}")
        return [text + ending for ending in endings]
    stem, d = text[:-1] + _TURKISH_SOFTENED.get(text[-1], text[-1]), "t" if text[-1] in "çfhkpsşt" else "d"
    return [stem + a, stem + i, f"{stem}{i}n", text + d + a, f"{text}{d}{a}n", f"{text}l{a}"]


def _japanese(text: str) -> list[str]:
    """A run of katakana is one word, so "virus" and "vaccine" after a name make another."""
    return [text + ending for ending in ("ウイルス", "ウィルス", "ワクチン")] if "ァ" <= text[-1] <= "ー" else []


def _hindi(text: str) -> list[str]:
    """The oblique case."""
    return [text[:-1] + "े"] if text.endswith("ा") else []


AFFIXED_FORMS: dict[str, Callable[[str], list[str]]] = {
    "ru": _russian,
    "ar": _arabic,
    "tr": _turkish,
    "ja": _japanese,
    "hi": _hindi,
    "zh": lambda text: [],
}
