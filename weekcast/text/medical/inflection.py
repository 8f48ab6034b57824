"""The forms in which a term is looked for, beside the one that is listed."""

import re

from weekcast.text.medical.affixes import AFFIXED_FORMS
from weekcast.text.medical.terms import Term, notifiable_diseases

_SHORTEST_INFLECTED = 4
_SHORTEST_JOINED = 7
_PLURALS = {
    "en": (("[^aeiou]y", "y", "ies"), ("(s|sh|ch|x)", "", "es"), ("", "", "s")),
    "es": (("z", "z", "ces"), ("s", "", ""), ("[aeiouáéíóú]", "", "s"), ("", "", "es")),
    "pt": (("ão", "ão", "ões"), ("al", "l", "is"), ("m", "m", "ns"), ("s", "", ""), ("[rz]", "", "es"), ("", "", "s")),
    "fr": (("[sx]", "", ""), ("", "", "s")),
}
"""By language, the first rule whose ending fits: what to take off the word, and what to add."""
_RULES = {
    language: [(re.compile(f"{ending}$").search, old, new) for ending, old, new in rules]
    for language, rules in _PLURALS.items()
}
_COMPOUNDS = {
    "de": ("ausbruch", "epidemie", "fall", "fälle", "infektion", "verdacht", "virus"),
    "nl": ("besmetting", "epidemie", "geval", "gevallen", "uitbraak", "virus"),
}
"""What these languages join to the name of a notifiable disease, as in "Masernausbruch"."""
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
_PUNCTUATION = re.compile(r"[\W_]+")


def other_forms(term: Term) -> list[str]:
    """Plurals, German without umlauts, and the term without its punctuation or, as in a hashtag, its spaces.

    >>> other_forms(Term("dolor muscular", language="es"))
    ['dolores muscular', 'dolores musculares', 'dolor musculares', 'dolormuscular', 'doloresmusculares']
    """
    if term.match in ("never", "linking") or term.text.isupper() or term.text.startswith("*"):
        return []
    if term.language in AFFIXED_FORMS:
        return [text for text in dict.fromkeys(AFFIXED_FORMS[term.language](term.text)) if text != term.text]
    words = term.text.split()
    language = term.language or "en"
    # A short word is inflected only at the head of a phrase ("dor de cabeça"): alone, its plural is often another word.
    plurals = [_plural(word, language) if len(word) >= _SHORTEST_INFLECTED else word for word in words]
    if len(words) > 1:
        plurals[0] = _plural(words[0], language)
    forms = [[*words[:-1], plurals[-1]]]
    if language != "en":
        forms = [[plurals[0], *words[1:]], plurals, *forms]
    texts = [" ".join(form) for form in forms]
    if "," in term.text or "." in term.text:
        texts.append(_PUNCTUATION.sub(" ", term.text))
    if len(term.text) > _SHORTEST_JOINED and not (term.before or term.after or term.loose):
        texts += [_PUNCTUATION.sub("", text) for text in (term.text, texts[1 if language != "en" else 0])]
    if len(words) == 1 and term.concept in notifiable_diseases():
        texts += [term.text + ending for ending in _COMPOUNDS.get(language, ())]
    if language == "de":
        texts += [text.translate(_UMLAUTS) for text in texts]
    return [text for text in dict.fromkeys(texts) if text != term.text]


def _plural(word: str, language: str) -> str:
    if word[-1].isalpha():
        for fits, old, new in _RULES.get(language, ()):
            if fits(word):
                return word.removesuffix(old) + new
    return word
