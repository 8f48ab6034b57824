"""Write the hashes of everyday words, which keep ambiguous terms of an imported vocabulary from matching.

pip install wordfreq
python training/everyday_words.py
"""

import numpy as np
import wordfreq

from weekcast.text.medical.synonyms import EVERYDAY_FILE
from weekcast.text.medical.terms import MAIN_LANGUAGES
from weekcast.text.medical.words import split

COMMON_FREQUENCY, FAMILIAR_FREQUENCY, FAMILIAR_ENGLISH_FREQUENCY = 4e-6, 1e-6, 1.5e-7
"""DrugBank lists foods that cause allergies, such as parsnip, so rather rare English words count as familiar."""


def word_keys(languages: tuple[str, ...], frequency: float) -> np.ndarray:
    lists = map(wordfreq.get_frequency_dict, languages)
    words = [word for listed in lists for word, share in listed.items() if share >= frequency and word.isalpha()]
    return np.unique(split(words).keys.astype(np.uint32))


def main() -> None:
    familiar = np.union1d(word_keys(MAIN_LANGUAGES, FAMILIAR_FREQUENCY), word_keys(("en",), FAMILIAR_ENGLISH_FREQUENCY))
    np.savez_compressed(EVERYDAY_FILE, common=word_keys(MAIN_LANGUAGES, COMMON_FREQUENCY), familiar=familiar)


if __name__ == "__main__":
    main()
