"""Write the dictionary words that an alert's evidence may show. People's names and stop words are left out.

pip install wordfreq simplemma faker stop-words
python training/plain_words.py
"""

import json
import lzma
from importlib import import_module
from pathlib import Path

import wordfreq
from simplemma.strategies import DefaultDictionaryFactory
from stop_words import get_stop_words

OUT = Path(__file__).parents[1] / "weekcast/text/reports/plain-words.json.xz"
LOCALES = {
    "en": "en_US en_GB",
    "es": "es_ES es_MX",
    "pt": "pt_BR pt_PT",
    "fr": "fr_FR",
    "de": "de_DE",
    "it": "it_IT",
    "nl": "nl_NL",
}
WORDS, STOP_WORDS_AMONG = 15_000, 110
"""The lists of stop words also hold words such as `work`, so only the commonest of them are taken."""
COMMON_WORDS = 5_000
"""Among these, a word that is also a name is listed as `either`."""
SURELY_A_WORD = 5.0
"""A word of this Zipf frequency is kept though the dictionary also has it as a name, like `water`."""
FOREIGN_MARGIN = 1.7
"""German writes every noun with a capital. A famous name is told by being nearly as common in English."""


def given_and_family_names(language: str) -> set[str]:
    providers = (import_module(f"faker.providers.person.{one}").Provider for one in LOCALES[language].split())
    return {name.lower() for one in providers for names in (one.first_names, one.last_names) for name in names}


def word_lists(language: str) -> dict[str, str]:
    dictionary, english = map(DefaultDictionaryFactory().get_dictionary, (language, "en"))
    names, common = given_and_family_names(language), wordfreq.top_n_list(language, WORDS)
    stop = set(common[:STOP_WORDS_AMONG]) & set(get_stop_words(language))

    def is_plain(word: str) -> bool:
        zipf = wordfreq.zipf_frequency(word, language)
        if language == "de":
            famous = word not in english and wordfreq.zipf_frequency(word, "en") > zipf - FOREIGN_MARGIN
            return (word in dictionary or word.title() in dictionary) and not famous and word not in names
        return word in dictionary and word not in names and (zipf >= SURELY_A_WORD or word.title() not in dictionary)

    plain = [word for word in common if len(word) > 2 and word.isalpha() and word not in stop and is_plain(word)]
    either = {word for word in common[:COMMON_WORDS] if word in dictionary} - stop - set(plain)
    return {"plain": " ".join(plain), "stop": " ".join(sorted(stop)), "either": " ".join(sorted(either))}


if __name__ == "__main__":
    OUT.write_bytes(lzma.compress(json.dumps({one: word_lists(one) for one in LOCALES}, ensure_ascii=False).encode()))
