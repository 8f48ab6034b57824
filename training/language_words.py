"""Write the word frequencies that the language identifier adds to langid's model.

    pip install wordfreq
    python training/language_words.py $DATA

They are wordfreq's lists, blended with word counts from the training tweets. It first prints the accuracy on a
held-out fifth of those tweets.
"""

import argparse
import lzma
import math
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import orjson
import wordfreq

from weekcast.text.language import LanguageIdentifier
from weekcast.text.language.tables import WORDS_FILE, WORDS_VERSION, build_tables, lower_letter

LONG_LISTS = {"en", "es", "pt", "fr", "de", "it", "nl", "ca"}
"""The languages that have a medical lexicon, and their neighbour Catalan, are told apart with more words."""
LONG_LIST_WORDS, SHORT_LIST_WORDS = 20_000, 4_000
MIN_TWEETS = 3
"""A word that wordfreq lacks is kept only if this many tweets have it, in lower case."""
WORDFREQ_WEIGHT = 100_000
"""wordfreq's list counts for as much as this many words of tweets."""

# Languages that share a script with others. For the rest, the script is evidence enough.
SAME_CODE = "ar bg ca cs da de en es fa fi fr hi hu id is it lt lv mk ms nl pl pt ro ru sk sl sv tr uk ur vi"
WORDFREQ_CODES = {code: code for code in SAME_CODE.split()} | {
    "tl": "fil", "no": "nb", "nb": "nb", "hr": "sh", "bs": "sh"
}  # fmt: skip

Tweet = dict[str, str]


def words_of(text: str) -> list[str]:
    text = " ".join(token for token in text.split() if token[0] not in "@#" and "://" not in token)
    return ["".join(letters) for is_word, letters in groupby(text, lambda c: bool(lower_letter(c))) if is_word]


def listed_shares(language: str) -> Counter[str]:
    shares: Counter[str] = Counter()
    if code := WORDFREQ_CODES.get(language):
        frequencies = wordfreq.get_frequency_dict(code, "small")
        for entry in wordfreq.top_n_list(
            code, LONG_LIST_WORDS if language in LONG_LISTS else SHORT_LIST_WORDS, "small"
        ):
            for word in words_of(entry):
                shares[word] += frequencies[entry]
    return shares


def learn(tweets: list[Tweet]) -> dict[str, dict[str, float]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, language in {(tweet["text"], tweet["lang"]) for tweet in tweets}:
        counts[language].update({word for word in words_of(text) if word == word.lower()})
    frequencies = {}
    for language in sorted(counts.keys() | WORDFREQ_CODES.keys()):
        shares, seen = listed_shares(language), counts[language]
        total = seen.total() + (WORDFREQ_WEIGHT if shares else 0)
        frequencies[language] = {
            word: round(9 + math.log10((seen[word] + WORDFREQ_WEIGHT * shares[word]) / total), 1)
            for word in sorted(shares.keys() | {word for word, count in seen.items() if count >= MIN_TWEETS})
        }
    return frequencies


def save(frequencies: dict[str, dict[str, float]]) -> None:
    words = {
        language: {str(zipf): " ".join(band) for zipf, band in groupby(sorted(listed, key=listed.get), listed.get)}
        for language, listed in frequencies.items()
    }
    stored = {"version": WORDS_VERSION, "fully_listed": sorted(WORDFREQ_CODES), "words": words}
    WORDS_FILE.write_bytes(lzma.compress(orjson.dumps(stored)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    lines = (parser.parse_args().data / "text/language.train.jsonl").read_bytes().splitlines()
    tweets = [orjson.loads(line) for line in lines]
    held_out, rest = tweets[::5], [tweet for number, tweet in enumerate(tweets) if number % 5]
    identifier = LanguageIdentifier(build_tables(learn(rest), list(WORDFREQ_CODES)))
    found = identifier.identify([tweet["text"] for tweet in held_out])
    right = sum(language == tweet["lang"] for language, tweet in zip(found, held_out, strict=True))
    print(f"held-out accuracy {right / len(held_out):.3f}")
    save(learn(tweets))


if __name__ == "__main__":
    main()
