"""Write the word frequencies that the language identifier adds to langid's model.

    pip install wordfreq justext
    python training/language_words.py $DATA

They are wordfreq's lists, or else jusText's, blended with word counts from the training tweets. It first prints the
accuracy on a held-out fifth of those tweets.
"""

import argparse
import lzma
import math
from collections import Counter, defaultdict
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path

import msgspec
import orjson
import wordfreq

from weekcast.text.language import LanguageIdentifier
from weekcast.text.language.tables import WORDS_FILE, WordList, WordLists, build_tables, lower_letter

LONG_LISTS = {"en", "es", "pt", "fr", "de", "it", "nl", "ca"}
"""The languages that have a medical lexicon, and their neighbour Catalan, are told apart with more words."""
LONG_LIST_WORDS, SHORT_LIST_WORDS = 20_000, 4_000
BELOW_LIST = 1.5
"""A word missing from wordfreq's list is taken to be this much rarer than the last word listed, as log10."""
MIN_TWEETS = 3
"""A word that its language's list lacks is kept only if this many tweets have it, in lower case."""
LIST_WEIGHT = 100_000
"""A list counts for as much as this many words of tweets."""

# Languages that share a script with others. For the rest, the script is evidence enough.
SAME_CODE = "ar bg bn ca cs da de en es fa fi fr hi hu id is it lt lv mk ms nl pl pt ro ru sk sl sv tr uk ur vi"
WORDFREQ_CODES = {code: code for code in SAME_CODE.split()} | {
    "tl": "fil", "no": "nb", "nb": "nb", "hr": "sh", "bs": "sh"
}  # fmt: skip
JUSTEXT_NAMES = {
    "af": "Afrikaans", "an": "Aragonese", "az": "Azerbaijani", "be": "Belarusian", "br": "Breton", "cy": "Welsh",
    "eo": "Esperanto", "et": "Estonian", "eu": "Basque", "ga": "Irish", "gl": "Galician", "ht": "Haitian",
    "jv": "Javanese", "kk": "Kazakh", "ku": "Kurdish", "ky": "Kyrgyz", "la": "Latin", "lb": "Luxembourgish",
    "mr": "Marathi", "mt": "Maltese", "ne": "Nepali", "nn": "Norwegian_Nynorsk", "oc": "Occitan", "qu": "Quechua",
    "sq": "Albanian", "sr": "Serbian", "sw": "Swahili", "vo": "Volapuk", "wa": "Walloon",
}  # fmt: skip
JUSTEXT_COVERAGE = 0.5
"""jusText only ranks words. They are taken to follow Zipf's law, and to make up this share of a text."""

Tweet = dict[str, str]


def words_of(text: str) -> list[str]:
    text = " ".join(token for token in text.split() if token[0] not in "@#" and "://" not in token)
    return ["".join(letters) for is_word, letters in groupby(text, lambda c: bool(lower_letter(c))) if is_word]


def listed_shares(language: str) -> Counter[str]:
    entries: dict[str, float] = {}
    if code := WORDFREQ_CODES.get(language):
        frequencies = wordfreq.get_frequency_dict(code, "small")
        length = LONG_LIST_WORDS if language in LONG_LISTS else SHORT_LIST_WORDS
        entries = {entry: frequencies[entry] for entry in wordfreq.top_n_list(code, length, "small")}
    elif name := JUSTEXT_NAMES.get(language):
        ranked = distribution("justext").locate_file(f"justext/stoplists/{name}.txt").read_bytes().decode().split()
        scale = JUSTEXT_COVERAGE / sum(1 / rank for rank in range(2, len(ranked) + 2))
        entries = {entry: scale / rank for rank, entry in enumerate(ranked, start=2)}
    shares: Counter[str] = Counter()
    for entry, share in entries.items():
        for word in words_of(entry):
            shares["".join(map(lower_letter, word))] += share
    return shares


def learn(tweets: list[Tweet]) -> WordLists:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, language in {(tweet["text"], tweet["lang"]) for tweet in tweets}:
        counts[language].update({word for word in words_of(text) if word == word.lower()})
    lists = {}
    for language in sorted(counts.keys() | WORDFREQ_CODES.keys() | JUSTEXT_NAMES.keys()):
        shares, seen = listed_shares(language), counts[language]
        total = seen.total() + (LIST_WEIGHT if shares else 0)
        frequencies = {
            word: round(9 + math.log10((seen[word] + LIST_WEIGHT * shares[word]) / total), 1)
            for word in sorted(shares.keys() | {word for word, count in seen.items() if count >= MIN_TWEETS})
        }
        lists[language] = word_list(language, frequencies)
    return WordLists(1, lists)


def word_list(language: str, frequencies: dict[str, float]) -> WordList:
    ranked = sorted(frequencies, key=frequencies.__getitem__)
    bands = {zipf: " ".join(band) for zipf, band in groupby(ranked, frequencies.__getitem__)}
    # jusText's lists are from Wikipedia, so the absence of a chatty word from them says nothing.
    return WordList(bands, round(min(bands) - BELOW_LIST, 1)) if language in WORDFREQ_CODES else WordList(bands)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    lines = (parser.parse_args().data / "text/language.train.jsonl").read_bytes().splitlines()
    tweets = [orjson.loads(line) for line in lines]
    held_out, rest = tweets[::5], [tweet for number, tweet in enumerate(tweets) if number % 5]
    identifier = LanguageIdentifier(build_tables(learn(rest)))
    found = identifier.identify([tweet["text"] for tweet in held_out])
    right = sum(language == tweet["lang"] for language, tweet in zip(found, held_out, strict=True))
    print(f"held-out accuracy {right / len(held_out):.3f}")
    WORDS_FILE.write_bytes(lzma.compress(msgspec.json.encode(learn(tweets))))


if __name__ == "__main__":
    main()
