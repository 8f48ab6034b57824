"""Train the two models of illness reports.

    pip install torch transformers wordfreq
    python training/illness_reports.py $DATA [--validate]

They learn from the real posts of illness_posts.py and the model-labelled examples of illness_examples.py. A
teacher, which also has a sentence encoder, labels further texts that are spliced from the tweets about flu.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from illness_examples import made_examples, splices
from illness_network import Windows
from illness_phrases import Design
from illness_posts import Posts
from illness_vectors import tweet_vectors, word_vectors
from sklearn.metrics import f1_score

from weekcast.text.language import identify_languages
from weekcast.text.medical import crf, illness, illness_network
from weekcast.text.medical.illness_signs import concept_keys, signed
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import analyse
from weekcast.text.medical.terms import read_list

IMPORTANCE = {
    "flu tweets": 1.7,
    "bluesky": 1,
    "reddit figurative": 1.6,
    "reddit health": 0.85,
    "reddit other": 0.15,
    "reddit sentences": 1,
    "pandemic": 1,
    "spanish": 0.7,
    "everyday": 1.5,
    "impersonal": 0.15,
    "flu posts": 0.9,
    "splices": 0.3,
    "sentences": 0.45,
    "with chatter": 0.25,
    "passing mentions": 0.2,
}
SUDDEN = {"migraine", "hives", "heat illness", "poisoning", "appendicitis", "gastritis", "injury", "fracture"}
"""The other concepts of diseases.toml are lasting conditions."""
FOLDS = 3


class Training:
    """Arrays are per example, except those of the analysis, which has only the examples that are about health."""

    def __init__(self, data: Path) -> None:
        posts, lexicon, vectors = Posts(data), Lexicon(), word_vectors()
        self.examples = examples = [*posts.examples(), *made_examples(posts)]
        examples += splices([example for example in examples if example.source == "flu tweets"])
        texts = [example.text for example in examples]
        langs = [example.lang or found for example, found in zip(examples, identify_languages(texts), strict=True)]
        self.labels, self.sources, self.groups = map(np.array, list(zip(*examples, strict=True))[1:4])
        self.lasting = concept_keys(lexicon)[sorted(lexicon.numbers[n] for n in set(read_list("diseases")) - SUDDEN)]
        self.analysis = analysis = analyse(lexicon, crf.trained_weights(), texts, langs)
        self.asserted, of_concepts = illness.asserted(analysis), illness.concept_kinds(lexicon, self.lasting)
        self.words = signed(analysis, self.asserted)
        self.kinds = illness.text_kinds(analysis, self.asserted, of_concepts)
        self.plain, _ = illness.judge_by_rules(analysis, self.asserted, of_concepts)
        about_flu = np.isin(self.sources[analysis.positions], ("flu tweets", "flu posts", "splices"))
        encoded = tweet_vectors([texts[position] for position in analysis.positions[about_flu]])
        self.encodings = np.zeros((len(about_flu), encoded.shape[1]))
        self.encodings[about_flu] = encoded
        self.design = Design(self.words, self.kinds, vectors)
        self.windows = Windows(self.words, illness_network.judged(analysis.mentions, self.asserted), vectors)

    def fit(self, used: np.ndarray) -> illness.Model:
        positions = self.analysis.positions
        importance = (np.array([IMPORTANCE[source] for source in self.sources]) * used)[positions] * (self.kinds >= 0)
        spliced, shares = self.sources[positions] == "splices", self.labels[positions].astype(float)
        shares[spliced] = self.design.teach(shares, importance * ~spliced, self.encodings)[spliced]
        return illness.Model(self.design.fit(shares, importance), self.windows.fit(shares, importance), self.lasting)

    def predict(self, model: illness.Model) -> np.ndarray:
        scores = illness.scores(model, self.analysis, self.asserted, self.kinds)
        predicted = np.zeros_like(self.labels)
        predicted[self.analysis.positions] = (scores > 0) | self.plain
        return predicted

    def validate(self) -> None:
        predicted = np.zeros_like(self.labels)
        for held in (self.groups % FOLDS == fold for fold in range(FOLDS)):
            predicted[held] = self.predict(self.fit(~held))[held]
        for source in (source for source in IMPORTANCE if source != "splices"):
            self._print(f"{source}, cross-validated", predicted, self.sources == source)
        held = self.sources == "bluesky"
        self._print("bluesky, left out", self.predict(self.fit(~held)), held)

    def _print(self, name: str, predicted: np.ndarray, chosen: np.ndarray) -> None:
        labels, predicted = self.labels[chosen], predicted[chosen]
        mixed = 0 < labels.mean() < 1
        print(f"{name}:", f"F1 {f1_score(labels, predicted):.3f}" if mixed else f"{predicted.mean():.1%} reports")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validate", action="store_true", help="print scores on held-out examples, and save nothing")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    training = Training(arguments.data)
    if arguments.validate:
        training.validate()
        return
    model = training.fit(np.ones_like(training.labels))
    model.phrases.save(illness.PHRASES_FILE, lasting=model.lasting)
    model.network.save(illness.NETWORK_FILE)


if __name__ == "__main__":
    main()
