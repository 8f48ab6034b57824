"""Write the list of everyday words, and the built-in terms that come from public vocabularies.

    pip install wordfreq
    python training/medical_vocabularies.py $DATA

Of the Symptom Ontology, the Disease Ontology and the DrugBank vocabulary (all CC0), it keeps the short, unambiguous
terms in which the model-labelled lists find no concept, so that none takes mentions away from those concepts.
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import wordfreq

from weekcast.connectors.vocabularies import read_vocabulary
from weekcast.text.medical.lexicon import build_index
from weekcast.text.medical.matching import match
from weekcast.text.medical.synonyms import EVERYDAY_FILE, group_terms
from weekcast.text.medical.terms import DATA, LANGUAGES, Term, written_terms
from weekcast.text.medical.words import split

COMMON_FREQUENCY, FAMILIAR_FREQUENCY, FAMILIAR_ENGLISH_FREQUENCY = 4e-6, 1e-6, 1.5e-7
"""DrugBank lists foods that cause allergies, such as parsnip, so rather rare English words count as familiar."""
SHORTEST_CHARS = 7
HEADER = """\
# Written by training/medical_vocabularies.py from the Symptom Ontology, the Human Disease Ontology and the DrugBank
# vocabulary, all CC0.
"""


def word_keys(languages: tuple[str, ...], frequency: float) -> np.ndarray:
    lists = map(wordfreq.get_frequency_dict, languages)
    words = [word for listed in lists for word, share in listed.items() if share >= frequency and word.isalpha()]
    return np.unique(split(words).keys.astype(np.uint32))


def is_plain(term: Term) -> bool:
    """One word for a drug, which leaves out salts and chemical names, and up to three for the rest."""
    pattern = r"[^\W\d]+" if term.type == "drug" else r"[^\W\d]+([ '-][^\W\d]+){0,2}"
    return (
        term.match == "always"
        and len(term.text) >= SHORTEST_CHARS
        and all(re.fullmatch(pattern, text) for text in (term.text, term.concept))
        and not term.text.endswith(("symptom", "um") if term.text != term.concept else "symptom")  # Latin drug names
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "vocabularies"
    familiar = np.union1d(word_keys(LANGUAGES, FAMILIAR_FREQUENCY), word_keys(("en",), FAMILIAR_ENGLISH_FREQUENCY))
    np.savez_compressed(EVERYDAY_FILE, common=word_keys(LANGUAGES, COMMON_FREQUENCY), familiar=familiar)

    files = ("doid-infectious.obo", "symp.obo", "drugbank-vocabulary.csv")
    written = written_terms()
    grouped = group_terms([entry for name in files for entry in read_vocabulary(folder / name)], written).terms
    terms = list(filter(is_plain, grouped))
    index = build_index([term for term in written if not term.text.startswith("*") and term.match == "always"])
    found = match(index, split([term.text for term in terms]), np.zeros(len(terms), np.int64))
    covered = set(found.texts[found.concepts >= 0].tolist())

    names = {term.concept for term in written}
    concepts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, term in enumerate(terms):
        if number not in covered:
            concepts[term.type][term.concept].append(term.text)
    lines = [HEADER]
    for kind, listed in sorted(concepts.items()):
        lines.append(f"\n[{kind}]\n")
        for name, texts in sorted(listed.items()):
            # In this notation a concept's name is a term, so one whose name was left out must go too.
            if name in texts or name in names:
                others = ", ".join(text for text in texts if text != name)
                lines.append(f"{json.dumps(name, ensure_ascii=False)} = {json.dumps(others, ensure_ascii=False)}\n")
    (DATA / "vocabularies.toml").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
