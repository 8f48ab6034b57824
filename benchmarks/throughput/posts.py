"""Simulated posts of real length: words drawn by their frequency in ten languages, or random kana.

Some words are misspelt or are names, since unknown words cost more to identify. One post in twenty has a complaint.
"""

import json
import lzma
import random
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from weekcast.schemas.times import WEEK_SECONDS
from weekcast.schemas.weeks import Calendar
from weekcast.text.language.tables import WORDS_FILE

TERMS = json.loads((Path(__file__).parent / "peers" / "vocabulary.json").read_text(encoding="utf-8"))
"""The peers' terms by language, and their concepts."""
CONCEPTS = {term: concept for terms in TERMS.values() for term, concept in terms.items()}

_SHARES = {"en": 40, "es": 12, "pt": 9, "ja": 9, "fr": 6, "id": 6, "ar": 5, "de": 4, "it": 3, "tr": 3, "ru": 3}
_COMPLAINTS = {
    "en": ("I woke up with a {} today.", "fever", "cough", "headache"),
    "es": ("Hoy me desperté con {}.", "fiebre", "tos", "dolor de cabeza"),
    "pt": ("Hoje eu acordei com {}.", "febre", "tosse", "dor de cabeça"),
    "fr": ("Depuis ce matin, j'ai de la {}.", "fièvre", "toux"),
    "de": ("Ich habe seit heute {}.", "Fieber", "Husten", "Kopfschmerzen"),
    "it": ("Da stamattina ho la {}.", "febbre", "tosse", "nausea"),
}
_FORMS = ("{}", "{}.", "@someone.bsky.social {}", "{} https://example.org/a1b2", "{} 🙂")
_WORDS_PER_POST = (10, 52)
_UNKNOWN_WORDS = 0.1
_DIFFERENT_TEXTS = 100_000
"""Of the posts without a complaint. No system under test remembers texts."""
_AUTHORS = 2_000_000
_REPEATS, _DELETES = 0.02, 0.03

_Words = dict[str, tuple[list[str], list[float]]]


class Sent(NamedTuple):
    """A post, or with no text its delete."""

    number: int
    author: int
    time: float
    lang: str
    text: str | None


def simulate_posts(count: int, week: int, truth: Counter[str]) -> Iterator[Sent]:
    """`count` messages over that week and the next. `truth` gets the counts by `week signal`."""
    draw, calendar = random.Random(0), Calendar.ISO
    words, recent = _words(), list[tuple[Sent, list[str]]]()
    langs = draw.choices(list(_SHARES), list(_SHARES.values()), k=min(count, _DIFFERENT_TEXTS))
    texts = [(lang, _text(lang, words, draw)) for lang in langs]
    for number in range(count):
        chance, time = draw.random(), calendar.start(week) + number * 2 * WEEK_SECONDS / count
        if recent and chance < _REPEATS + _DELETES:
            post, cells = recent.pop(draw.randrange(max(0, len(recent) - 5_000), len(recent)))
            truth.subtract(cells if chance < _DELETES else ())
            yield post._replace(time=time, text=None) if chance < _DELETES else post
            continue
        (lang, text), signals = texts[number % len(texts)], ["all"]
        if lang in _COMPLAINTS and draw.random() < 0.0675:
            term = draw.choice(_COMPLAINTS[lang][1:])
            text = f"{_COMPLAINTS[lang][0].format(term)} {_text(lang, words, draw)}"
            signals.append(CONCEPTS[term.lower()])
        post = Sent(number, draw.randrange(_AUTHORS), time, lang, text)
        truth.update(cells := [f"{calendar.label(calendar.week_of(time))} {signal}" for signal in signals])
        recent.append((post, cells))
        if len(recent) > 10_000:
            del recent[:5_000]
        yield post


def _text(lang: str, words: _Words, draw: random.Random) -> str:
    choices, weights = words[lang]
    drawn = draw.choices(choices, cum_weights=weights, k=draw.randint(*_WORDS_PER_POST))
    for at in draw.sample(range(len(drawn)), round(len(drawn) * _UNKNOWN_WORDS)):
        made_up = drawn[at][:4] + draw.choice(choices)[-4:]
        drawn[at] = drawn[at] if made_up in CONCEPTS else made_up.title() if at % 2 else made_up
    return draw.choice(_FORMS).format(("" if lang == "ja" else " ").join(drawn))


def _words() -> _Words:
    """Each language's words, without the complaints' terms, and their cumulative frequencies."""
    languages, found = json.loads(lzma.decompress(WORDS_FILE.read_bytes()))["languages"], {}
    for lang in _SHARES.keys() - {"ja"}:
        bands = sorted(languages[lang]["bands"].items(), reverse=True)
        pairs = [(word, 10 ** float(zipf)) for zipf, band in bands for word in band.split() if word not in CONCEPTS]
        found[lang] = ([word for word, _ in pairs], list(accumulate(weight for _, weight in pairs)))
    kana = [chr(first) + chr(second) for first in range(0x3041, 0x3094) for second in range(0x3041, 0x3094)]
    return found | {"ja": (kana, list(range(1, len(kana) + 1)))}
