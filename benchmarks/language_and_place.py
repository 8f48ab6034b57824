"""Accuracy and CPU time of language identification and placing, beside langid, CLD2 and Carmen.

    pip install django pycld2 carmen
    python benchmarks/language_and_place.py $DATA

Django is needed for its translations, which are sentences in most of langid's languages.
"""

import argparse
import gettext
import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib.metadata import distribution
from pathlib import Path
from statistics import fmean
from typing import Any

import carmen
import langid
import orjson
import pycld2

from weekcast.schemas.events import Post
from weekcast.text.language import identify_languages
from weekcast.text.language.tables import load_tables
from weekcast.text.places import Locator

SENTENCES_PER_LANGUAGE, FEWEST_SENTENCES = 60, 15
SHOWN_LANGUAGES = ("ja", "ru", "tr", "id", "nl", "ko", "th")
DJANGO_LOCALES = {"zh": "zh_Hans"}


def cld2_language(text: str) -> str:
    try:
        return pycld2.detect(text, bestEffort=True)[2][0][1]
    except pycld2.error:
        return "und"


IDENTIFIERS: dict[str, Callable[[Sequence[str]], list[str]]] = {
    "weekcast": identify_languages,
    "langid": lambda texts: [langid.classify(text)[0] for text in texts],
    "CLD2": lambda texts: list(map(cld2_language, texts)),
}


def timed(work: Callable[[Any], list[Any]], items: Sequence[Any]) -> tuple[list[Any], float]:
    """The results, and the CPU microseconds per item."""
    start = time.process_time()
    results = work(items)
    return results, (time.process_time() - start) / len(items) * 1e6


def translated_sentences() -> dict[str, list[str]]:
    """Every second sentence. The identifier's constants were chosen with the others."""
    root, sentences = Path(str(distribution("django").locate_file("django"))), {}
    for language in load_tables()["languages"].tolist():
        found = set()
        for path in root.glob(f"**/locale/{DJANGO_LOCALES.get(language, language)}/LC_MESSAGES/*.mo"):
            with path.open("rb") as file:
                for english, text in vars(gettext.GNUTranslations(file))["_catalog"].items():
                    if 25 < len(english) < 140 and text != english and not re.search("[%{<_]", text):
                        found.add(text)
        if len(kept := sorted(found)[1::2][:SENTENCES_PER_LANGUAGE]) >= FEWEST_SENTENCES:
            sentences[language] = kept
    return sentences


def compare_languages(tweets: list[dict[str, str]]) -> None:
    sentences = translated_sentences()
    shares: dict[str, dict[str, float]] = defaultdict(dict)
    for name, identify in IDENTIFIERS.items():
        for language, texts in sentences.items():
            shares[name][language] = fmean(
                found == language or (found, language) == ("no", "nb") for found in identify(texts)
            )
        found, microseconds = timed(identify, [tweet["text"] for tweet in tweets])
        accuracy = fmean(language == tweet["lang"] for language, tweet in zip(found, tweets, strict=True))
        shown = ", ".join(f"{language} {shares[name][language]:.2f}" for language in SHOWN_LANGUAGES)
        print(f"{name}: tweets {accuracy:.3f} at {microseconds:.1f} µs each")
        print(f"  mean of {len(sentences)} languages {fmean(shares[name].values()):.3f} ({shown})")
    behind = [code for code in sentences if shares["weekcast"][code] < shares["langid"][code] - 0.1]
    print("over 0.1 behind langid:", ", ".join(f"{code} {shares['weekcast'][code]:.2f}" for code in behind))


def compare_places(profiles: list[dict[str, str]]) -> None:
    posts = [Post(str(number), 0, "", location=profile["location"]) for number, profile in enumerate(profiles)]
    locator = Locator()
    locator.locate([Post("0", 0, "", location="warm up", coordinates=(0, 0))])
    regions, first = timed(locator.locate, posts)
    _, again = timed(locator.locate, posts)
    right = sum((region or "")[:2] == profile["country"] for region, profile in zip(regions, profiles, strict=True))
    placed = list(filter(None, regions))
    print(f"weekcast: country right for {right / len(posts):.3f} of all and {right / len(placed):.3f} of those placed")
    print(f"  {fmean('-' in region for region in placed):.3f} of those have a region")
    print(f"  {first:.1f} µs each from empty caches, {again:.2f} µs once seen")
    resolver = carmen.get_resolver(order=["profile"])
    resolver.load_locations()
    tweets = [{"user": {"location": post.location}} for post in posts]
    print(f"Carmen: {timed(lambda batch: list(map(resolver.resolve_tweet, batch)), tweets)[1]:.1f} µs each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    folder = parser.parse_args().data / "text"
    for name, compare in (("language", compare_languages), ("country", compare_places)):
        compare([orjson.loads(line) for line in (folder / f"{name}.test.jsonl").read_bytes().splitlines()])


if __name__ == "__main__":
    main()
