"""Simulated posts: words drawn by their frequency in ten languages or random kana, and a complaint in one post of
twenty.
"""

import json
import lzma
import random
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from weekcast.schemas.times import WEEK_SECONDS, format_time
from weekcast.schemas.weeks import Calendar
from weekcast.text.language.tables import WORDS_FILE

VOCABULARY = json.loads((Path(__file__).parent / "peers" / "vocabulary.json").read_text(encoding="utf-8"))

_SHARES = {"en": 40, "es": 12, "pt": 9, "ja": 9, "fr": 6, "id": 6, "ar": 5, "de": 4, "it": 3, "tr": 3, "ru": 3}
_COMPLAINTS = {
    "en": ("I woke up with a {} today.", "fever", "cough", "headache"),
    "es": ("Hoy me desperté con {}.", "fiebre", "tos", "dolor de cabeza"),
    "pt": ("Hoje eu acordei com {}.", "febre", "tosse", "dor de cabeça"),
    "fr": ("Depuis ce matin, j'ai de la {}.", "fièvre", "toux"),
    "de": ("Ich habe seit heute {}.", "Fieber", "Husten", "Kopfschmerzen"),
    "it": ("Da stamattina ho la {}.", "febbre", "tosse", "nausea"),
}
_CONCEPTS = {term: concept for concept, terms in VOCABULARY["terms"].items() for term in terms}
_WEEKS = 4
_AUTHORS = 2_000_000


def simulate_posts(count: int, truth: Counter[str]) -> Iterator[dict[str, object]]:
    """Four weeks of posts, 2% of them sent twice and 3% reposts. `truth` gets the counts by `week signal`."""
    draw, words, calendar = random.Random(0), _words(), Calendar.ISO
    towns = [town.title() for town in VOCABULARY["places"]]
    post: dict[str, object] = {}
    for number, lang in enumerate(draw.choices(list(_SHARES), list(_SHARES.values()), k=count)):
        if post and draw.random() < 0.02:
            yield post
            continue
        choices, weights = words[lang]
        text = ("" if lang == "ja" else " ").join(draw.choices(choices, cum_weights=weights, k=draw.randint(6, 26)))
        text = draw.choice(("{}", "{}.", "@someone {}", "{} https://example.org/a1b2", "{} 🙂")).format(text)
        signals = ["all"]
        if lang in _COMPLAINTS and draw.random() < 0.0675:
            term = draw.choice(_COMPLAINTS[lang][1:])
            text = f"{_COMPLAINTS[lang][0].format(term)} {text}"
            signals.append(_CONCEPTS[term.lower()])
        time = calendar.start(calendar.week(2025, 2)) + number * _WEEKS * WEEK_SECONDS // count
        author = draw.randrange(_AUTHORS)
        post = {
            "type": "post",
            "id": f"18{number:017}",
            "time": format_time(time),
            "text": text,
            "author": f"u{author}",
        }
        if author % 10 < 4:
            post["location"] = towns[author // 10 % len(towns)]
        elif author % 10 == 4:
            post["location"] = " ".join(choices[author // step % 300] for step in (10, 3_000))
        if draw.random() < 0.03:
            post["repost"] = True
        else:
            truth.update(f"{calendar.label(calendar.week_of(time))} {signal}" for signal in signals)
        yield post


def _words() -> dict[str, tuple[list[str], list[float]]]:
    """Each language's words, without the complaints' terms, and their cumulative frequencies."""
    languages, found = json.loads(lzma.decompress(WORDS_FILE.read_bytes()))["languages"], {}
    for lang in _SHARES.keys() - {"ja"}:
        bands = sorted(languages[lang]["bands"].items(), reverse=True)
        pairs = [(word, 10 ** float(zipf)) for zipf, band in bands for word in band.split() if word not in _CONCEPTS]
        found[lang] = ([word for word, _ in pairs], list(accumulate(weight for _, weight in pairs)))
    kana = [chr(first) + chr(second) for first in range(0x3041, 0x3094) for second in range(0x3041, 0x3094)]
    return found | {"ja": (kana, list(range(1, len(kana) + 1)))}
