"""Train the CRF that finds Spanish disease names.

    pip install python-crfsuite
    python training/mention_crf.py $DATA

It learns from SocialDisNER's training tweets, and from everyday Spanish tweets without a term as examples of nothing.
It first prints the scores on a held-out fifth.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
import pycrfsuite
from mention_data import read_rows

from weekcast.text.medical import crf
from weekcast.text.medical.lexicon import TYPES, Lexicon
from weekcast.text.medical.matching import NOTHING
from weekcast.text.medical.mentions import analyse, terms_in
from weekcast.text.medical.phrases import language_numbers
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import ADDRESS, split

SETTINGS = {"c1": 0.1, "c2": 0.5, "max_iterations": 100, "feature.possible_transitions": True}
EVERYDAY_TWEETS = 1500


def train(lexicon: Lexicon, tweets: list[dict]) -> Weights:
    words = split([tweet["text"] for tweet in tweets])
    features = crf.features(lexicon.index, words, terms_in(lexicon, words, language_numbers(["es"] * len(tweets))))
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for tweet, origin, first, stop in zip(tweets, words.origins, words.bounds, words.bounds[1:], strict=False):
        starts, ends = words.starts[first:stop] - origin, words.ends[first:stop] - origin
        labels = np.full(stop - first, crf.OUTSIDE)
        for start, end, _ in tweet["spans"]:
            inside = np.flatnonzero((starts < end) & (ends > start) & (words.marks[first:stop] & ADDRESS == 0))
            labels[inside] = crf.INSIDE
            labels[inside[:1]] = crf.BEGIN
        trainer.append(features[:, first:stop].T.astype(str).tolist(), labels.astype(str).tolist())
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        with (tagger := pycrfsuite.Tagger()).open(f"{folder}/model"):
            model = tagger.info()
    values: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for (feature, label), weight in model.state_features.items():
        values[int(feature)][int(label)] = weight
    transitions = np.zeros((3, 3))
    for (before, label), weight in model.transitions.items():
        transitions[int(before), int(label)] = weight
    return Weights(np.array(list(values)), np.array(list(values.values())), transitions)


def evaluate(lexicon: Lexicon, weights: Weights, tweets: list[dict]) -> str:
    """Precision, recall and F1 of symptoms and diseases. A hit overlaps by a third of the longer span."""
    analysis = analyse(lexicon, weights, [tweet["text"] for tweet in tweets], ["es"] * len(tweets))
    found = defaultdict(list)
    for text, _, _, _, start, end, _ in zip(
        *analysis.mentions.where(analysis.types != TYPES.index("drug")), strict=True
    ):
        origin = analysis.words.origins[text]
        found[analysis.positions[text]].append((start - origin, end - origin))

    def hits(span, others):
        return any(3 * (min(span[1], o[1]) - max(span[0], o[0])) >= max(span[1] - span[0], o[1] - o[0]) for o in others)

    precision = fmean(hits(span, tweet["spans"]) for n, tweet in enumerate(tweets) for span in found[n])
    recall = fmean(hits(span, found[n]) for n, tweet in enumerate(tweets) for span in tweet["spans"])
    return f"precision {precision:.3f}, recall {recall:.3f}, F1 {2 * precision * recall / (precision + recall):.3f}"


def everyday_tweets(lexicon: Lexicon, data: Path) -> list[dict]:
    texts = [row["text"] for row in read_rows(data, "language") if row["lang"] == "es"][:EVERYDAY_TWEETS]
    terms = terms_in(lexicon, split(texts), language_numbers(["es"] * len(texts)))
    with_term = set(terms.texts[terms.needs == NOTHING].tolist())
    return [{"text": text, "spans": []} for number, text in enumerate(texts) if number not in with_term]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data, lexicon = parser.parse_args().data, Lexicon()
    tweets, everyday = read_rows(data, "mentions-es"), everyday_tweets(lexicon, data)
    learned = [tweet for number, tweet in enumerate(tweets) if number % 5]
    print("held out:", evaluate(lexicon, train(lexicon, learned + everyday), tweets[::5]))
    train(lexicon, tweets + everyday).save(crf.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
