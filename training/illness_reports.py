"""Train the classifier of illness reports.

    python training/illness_reports.py $DATA

It learns from three sources: the English flu tweets of Lamb, Paul and Dredze (2013); the model-labelled sentences of
illness_examples.toml, filled with many illnesses; and Spanish health tweets in which nobody speaks of themselves or
their family, taken as not being reports. It first prints cross-validated scores, with all fillings of a sentence
in one fold.
"""

import argparse
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mention_data import read_rows
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from weekcast.text.medical import crf, illness
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import Analysis, analyse
from weekcast.text.medical.weights import Weights

FILLINGS = 4
SOURCE_WEIGHTS = {"flu tweets": 1.0, "sentences": 0.4, "impersonal tweets": 0.1}
INVERSE_PENALTY = 2.0
FLAG_SCALE = 0.3
"""Flags are shrunk before fitting, which penalises their weights more than those of words."""
SMALLEST_WEIGHT = 0.01
FOLDS = 10


class Example(NamedTuple):
    text: str
    lang: str
    report: bool
    source: str
    group: int


def sentences() -> Iterator[Example]:
    draw = random.Random(0)
    for lang, entry in tomllib.loads(Path(__file__).with_name("illness_examples.toml").read_text("utf-8")).items():
        symptoms, diseases = entry["symptoms"].split(", "), entry["diseases"].split(", ")
        fillers = {"S": symptoms, "D": diseases, "X": symptoms + diseases}
        for kind in ("reports", "others"):
            for group, sentence in enumerate(entry[kind].splitlines()):
                for _ in range(FILLINGS):
                    text = re.sub(r"\b[SDX]\b", lambda slot, fillers=fillers: draw.choice(fillers[slot[0]]), sentence)
                    yield Example(text, lang, kind == "reports", "sentences", group)


def impersonal_tweets(data: Path) -> Iterator[Example]:
    texts = [row["text"] for row in read_rows(data, "mentions-es")]
    analysis = analyse(Lexicon(), crf.trained_weights(), texts, ["es"] * len(texts))
    cues = np.bitwise_or.reduceat(analysis.cues, analysis.words.bounds[:-1])
    for position in analysis.positions[cues & (Cue.SELF | Cue.SELF_HAS | Cue.KIN | Cue.SUFFERING) == 0]:
        yield Example(texts[position], "es", False, "impersonal tweets", position)


def design(analysis: Analysis) -> tuple[np.ndarray, sparse.csr_matrix]:
    """The distinct keys, and a matrix with a column for each of them and then for each flag."""
    keys, scales, flags = illness.features(analysis)
    distinct, columns = np.unique(keys.ravel(), return_inverse=True)
    rows = np.tile(analysis.words.owners(), len(keys))
    return distinct, sparse.hstack((sparse.csr_matrix((scales[rows], (rows, columns))), flags * FLAG_SCALE), "csr")


def fit(matrix: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, solver="liblinear", dual=True, random_state=0)
    return model.fit(matrix, labels, weights).coef_[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tweets = read_rows(data, "illness-report")
    examples = [Example(row["text"], "en", row["illness_report"], "flu tweets", n) for n, row in enumerate(tweets)]
    examples += [*sentences(), *impersonal_tweets(data)]
    texts, langs, labels, sources, groups = (np.array(column, object) for column in zip(*examples, strict=True))
    labels = labels.astype(bool)

    analysis = analyse(Lexicon(), crf.trained_weights(), texts.tolist(), langs.tolist())
    keys, matrix = design(analysis)
    # A text in which no illness is asserted is never a report, so the model is not asked about it.
    asked = np.unique(analysis.mentions.texts[illness.reported(analysis)])
    matrix, rows = matrix[asked], analysis.positions[asked]
    weights = np.array([SOURCE_WEIGHTS[source] for source in sources[rows]])

    predicted = np.zeros_like(labels)
    for fold in range(FOLDS):
        held = groups[rows] % FOLDS == fold
        predicted[rows[held]] = matrix[held] @ fit(matrix[~held], labels[rows[~held]], weights[~held]) > 0
    for source in ("flu tweets", "sentences"):
        print(f"{source}: F1 {f1_score(labels[sources == source], predicted[sources == source]):.3f}")

    of_keys, of_flags = np.split(fit(matrix, labels[rows], weights), [len(keys)])
    # A feature of a single text says little, and would be a trace of that text.
    kept = (np.abs(of_keys) >= SMALLEST_WEIGHT) & (matrix[:, : len(keys)].getnnz(axis=0) > 1)
    Weights(keys[kept], of_keys[kept], of_flags * FLAG_SCALE).save(illness.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
