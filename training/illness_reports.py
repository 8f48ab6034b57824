"""Train the classifier of illness reports.

    pip install wordfreq onnxruntime huggingface_hub "tokenizers<0.22"
    python training/illness_reports.py $DATA

It learns from four sources: the English flu tweets of Lamb, Paul and Dredze (2013); the model-labelled sentences of
illness_examples.toml, filled with many illnesses; and, as examples of what is no report, Spanish health tweets in which
nobody speaks of themselves or their family, and everyday tweets with the name of a disease dropped in. It first prints
cross-validated scores, with all fillings of a sentence in one fold.
"""

import argparse
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
import wordfreq
from huggingface_hub import hf_hub_download
from mention_data import read_rows
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

from weekcast.text.medical import crf, illness
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.keys import feature_keys
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import Analysis, analyse
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import split

EXAMPLES = tomllib.loads(Path(__file__).with_name("illness_examples.toml").read_text("utf-8"))
FILLINGS = 4
PASSING_MENTIONS = 2000
SOURCE_WEIGHTS = {"flu tweets": 1.0, "sentences": 0.6, "impersonal tweets": 0.05, "passing mentions": 0.1}
INVERSE_PENALTY = 2.0
RARITY_SCALE = 5.0
FLAG_SCALE = 0.28
"""Flags are shrunk before fitting, which penalises their weights more than those of words."""
SMALLEST_WEIGHT = 0.01
THRESHOLD = -0.4
"""In log odds. F1 is highest where the probability is half the best F1, here about 0.4."""
ENCODER = "Xenova/all-MiniLM-L6-v2"
VOCABULARY = 15_000
FOLDS = 10


class Example(NamedTuple):
    text: str
    lang: str
    report: bool
    source: str
    group: int


def sentences() -> Iterator[Example]:
    draw = random.Random(0)
    for lang, entry in EXAMPLES.items():
        symptoms, diseases = entry["symptoms"].split(", "), entry["diseases"].split(", ")
        fillers = {"S": symptoms, "D": diseases, "X": symptoms + diseases}
        for kind in ("reports", "others"):
            for group, sentence in enumerate(entry[kind].splitlines()):
                for _ in range(FILLINGS):
                    text = re.sub(r"\b[SDX]\b", lambda slot, fillers=fillers: draw.choice(fillers[slot[0]]), sentence)
                    yield Example(text, lang, kind == "reports", "sentences", group)


def passing_mentions(data: Path) -> Iterator[Example]:
    """Everyday tweets with a disease's name dropped in, and such names alone."""
    draw = random.Random(0)
    rows = [row for row in read_rows(data, "language") if row["lang"] in EXAMPLES]
    for group, row in enumerate(draw.sample(rows, PASSING_MENTIONS)):
        name = draw.choice(EXAMPLES[row["lang"]]["diseases"].split(", ")).split()[-1]
        words = row["text"].split()[: draw.choice([0, 2, 30, 30, 30])]
        words.insert(draw.randint(0, len(words)), draw.choice(["", "#"]) + name)
        yield Example(" ".join(words), row["lang"], False, "passing mentions", group)


def impersonal_tweets(data: Path) -> Iterator[Example]:
    texts = [row["text"] for row in read_rows(data, "mentions-es")]
    analysis = analyse(Lexicon(), crf.trained_weights(), texts, ["es"] * len(texts))
    cues = np.bitwise_or.reduceat(analysis.cues, analysis.words.bounds[:-1])
    for position in analysis.positions[cues & (Cue.SELF | Cue.SELF_HAS | Cue.KIN | Cue.SUFFERING) == 0]:
        yield Example(texts[position], "es", False, "impersonal tweets", position)


def meanings() -> tuple[np.ndarray, np.ndarray]:
    """The feature keys of common English words, and their sentence embeddings."""
    vocabulary = [word for word in wordfreq.top_n_list("en", VOCABULARY) if word.isascii() and word.isalpha()]
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    tokenizer.enable_padding()
    encoder = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
    batches = []
    for start in range(0, len(vocabulary), 256):
        encoded = tokenizer.encode_batch(vocabulary[start : start + 256])
        ids, used = np.array([(item.ids, item.attention_mask) for item in encoded]).swapaxes(0, 1)
        states = encoder.run(None, {"input_ids": ids, "attention_mask": used, "token_type_ids": 0 * ids})[0]
        batches.append(normalize((states * used[..., None]).sum(axis=1)))
    vectors, words = np.concatenate(batches), split(vocabulary).keys
    keys, first = np.unique(feature_keys([(words, np.zeros_like(words))])[0], return_index=True)
    return keys, vectors[first] - vectors.mean(axis=0)


class Design:
    """A matrix with columns for the keys, for the sum of the words' embeddings, and for the flags.

    The model is linear in the embeddings, so their part of it folds into one weight for each word. That gives weights
    to words that no example has, and no encoder is needed to use them.
    """

    def __init__(self, analysis: Analysis) -> None:
        keys, scales, flags = illness.features(analysis)
        word_keys, self._vectors = meanings()
        self._keys = np.union1d(keys, word_keys)
        self._embedded = np.searchsorted(self._keys, word_keys)
        rows, columns = np.tile(analysis.words.owners(), len(keys)), np.searchsorted(self._keys, keys.ravel())
        counts = sparse.csr_matrix((scales[rows], (rows, columns)), shape=(len(scales), len(self._keys)))
        # A feature of a single text says little, and would be a trace of that text.
        texts = counts.getnnz(axis=0)
        self._rarity = (texts > 1) * np.log(len(scales) / (texts + 1)) / RARITY_SCALE
        shared = counts @ sparse.diags(self._rarity)
        self.matrix = sparse.hstack((shared, counts[:, self._embedded] @ self._vectors, flags * FLAG_SCALE), "csr")

    def weights(self, fitted: np.ndarray) -> Weights:
        of_keys, of_meanings, of_flags = np.split(fitted, np.cumsum([len(self._keys), self._vectors.shape[1]]))
        of_keys *= self._rarity
        of_keys[self._embedded] += self._vectors @ of_meanings
        kept = np.abs(of_keys) >= SMALLEST_WEIGHT
        return Weights(self._keys[kept], of_keys[kept], of_flags * FLAG_SCALE)


def fit(matrix: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, solver="liblinear", dual=True, random_state=0)
    fitted = model.fit(matrix, labels, weights).coef_[0]
    fitted[-1] -= THRESHOLD / FLAG_SCALE
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tweets = read_rows(data, "illness-report")
    examples = [Example(row["text"], "en", row["illness_report"], "flu tweets", n) for n, row in enumerate(tweets)]
    examples += [*sentences(), *impersonal_tweets(data), *passing_mentions(data)]
    texts, langs, labels, sources, groups = (np.array(column, object) for column in zip(*examples, strict=True))
    labels = labels.astype(bool)

    analysis = analyse(Lexicon(), crf.trained_weights(), texts.tolist(), langs.tolist())
    design, rows = Design(analysis), analysis.positions
    weights = np.array([SOURCE_WEIGHTS[source] for source in sources[rows]])
    asserts = np.bincount(analysis.mentions.texts, illness.asserted(analysis), len(rows)) > 0

    predicted = np.zeros_like(labels)
    for fold in range(FOLDS):
        held = groups[rows] % FOLDS == fold
        fitted = fit(design.matrix[~held], labels[rows[~held]], weights[~held])
        predicted[rows[held]] = asserts[held] & (design.matrix[held] @ fitted > 0)
    for source in ("flu tweets", "sentences"):
        print(f"{source}: F1 {f1_score(labels[sources == source], predicted[sources == source]):.3f}")
    design.weights(fit(design.matrix, labels[rows], weights)).save(illness.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
