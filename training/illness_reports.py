"""Train the classifier of illness reports.

    pip install wordfreq onnxruntime huggingface_hub "tokenizers<0.22"
    python training/illness_reports.py $DATA

It learns from the English flu tweets of Lamb, Paul and Dredze (2013) and the other sources in illness_examples.py. A
teacher, which also sees a sentence encoder's reading of each tweet, labels further texts spliced from those tweets.
It first prints cross-validated scores.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import illness_examples as sources
import numpy as np
import onnxruntime
import wordfreq
from huggingface_hub import hf_hub_download
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import normalize
from tokenizers import Tokenizer

from weekcast.text.medical import crf, illness
from weekcast.text.medical.keys import feature_keys
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import Analysis, analyse
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import split

SOURCE_WEIGHTS = {
    "flu tweets": 1,
    "flu posts": 0.8,
    "sentences": 0.16,
    "with chatter": 0.06,
    "impersonal tweets": 0.05,
    "passing mentions": 0.08,
    "splices": 0.15,
}
INVERSE_PENALTY = 3.0
RARITY_SCALE, FLAG_SCALE, ENCODING_SCALE = 6.0, 0.18, 1.5
"""The smaller a kind of column, the more its weights are penalised."""
SMALLEST_WEIGHT = 0.03
FOLDS, REPEATS = 6, 3
ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_BATCH = 64
VOCABULARY = 15_000
MEANING_DIMENSIONS = 128


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
        self._tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._model = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"), options)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        texts = [re.sub(r"@\w+|http\S+", "", text) for text in texts]
        order, batches = np.argsort(list(map(len, texts))), []
        for start in range(0, len(texts), ENCODER_BATCH):
            encoded = self._tokenizer.encode_batch([texts[n] for n in order[start : start + ENCODER_BATCH]])
            ids, used = np.array([(item.ids, item.attention_mask) for item in encoded]).swapaxes(0, 1)
            states = self._model.run(None, {"input_ids": ids, "attention_mask": used, "token_type_ids": 0 * ids})[0]
            batches.append(normalize((states * used[..., None]).sum(axis=1)))
        return np.concatenate(batches)[np.argsort(order)]


def meanings(encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """The feature keys of common English words, and the principal components of their embeddings."""
    vocabulary = [word for word in wordfreq.top_n_list("en", VOCABULARY) if word.isascii() and word.isalpha()]
    vectors, words = encoder.encode(vocabulary), split(vocabulary).keys
    left, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    keys, first = np.unique(feature_keys([(words, np.zeros_like(words))])[0], return_index=True)
    return keys, (left * sizes)[first, :MEANING_DIMENSIONS]


class Design:
    """A matrix with columns for the keys, for the sum of the words' embeddings, and for the flags.

    The model is linear in the embeddings, so their part of it folds into one weight for each word. That gives weights
    to words that no example has, and no encoder is needed to use them. The columns come twice: the second
    copy, empty for texts `about_flu`, holds how other texts differ.
    """

    def __init__(self, analysis: Analysis, encoder: Encoder) -> None:
        keys, scales, flags = illness.features(analysis, illness.asserted(analysis))
        word_keys, self._vectors = meanings(encoder)
        self._keys = np.union1d(keys, word_keys)
        self._embedded = np.searchsorted(self._keys, word_keys)
        rows, columns = np.tile(analysis.words.owners(), len(keys)), np.searchsorted(self._keys, keys.ravel())
        counts = sparse.csr_matrix((np.tile(scales, len(keys)), (rows, columns)), shape=(len(flags), len(self._keys)))
        texts = counts.getnnz(axis=0)
        self._rarity = (texts > 1) * np.log(len(flags) / (texts + 1)) / RARITY_SCALE
        shared = counts @ sparse.diags(self._rarity)
        shared = sparse.hstack((shared, counts[:, self._embedded] @ self._vectors, flags * FLAG_SCALE), "csr")
        others = sparse.diags(np.where(illness.about_flu(analysis), 0.0, 1.0)) @ shared
        self.matrix = sparse.hstack((shared, others), "csr")

    def weights(self, fitted: np.ndarray) -> Weights:
        both = fitted.reshape(2, -1).cumsum(axis=0).T
        of_keys, of_meanings, of_flags = np.split(both, np.cumsum([len(self._keys), self._vectors.shape[1]]))
        of_keys *= self._rarity[:, None]
        of_keys[self._embedded] += self._vectors @ of_meanings
        kept = np.abs(of_keys).max(axis=1) >= SMALLEST_WEIGHT
        return Weights(self._keys[kept], of_keys[kept], of_flags * FLAG_SCALE)


def fit(matrix: sparse.csr_matrix, shares: np.ndarray, weights: np.ndarray) -> LogisticRegression:
    """Logistic regression on labels between 0 and 1, from the rows that have a weight."""
    both = np.concatenate((weights * (1 - shares), weights * shares))
    labels, rows = np.divmod(np.flatnonzero(both), len(shares))
    model = LogisticRegression(
        C=INVERSE_PENALTY, fit_intercept=False, solver="liblinear", dual=True, tol=0.02, random_state=0
    )
    return model.fit(matrix[rows], labels, both[both > 0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data, encoder = parser.parse_args().data, Encoder()
    tweets = sources.flu_tweets(data)
    examples = [*tweets, *sources.splices(tweets), *sources.flu_posts(), *sources.sentences()]
    examples += [*sources.with_chatter(data), *sources.impersonal_tweets(data), *sources.passing_mentions(data)]
    analysis = analyse(Lexicon(), crf.trained_weights(), [e.text for e in examples], [e.lang for e in examples])
    texts, _, labels, kinds, groups = map(np.array, zip(*(examples[n] for n in analysis.positions), strict=True))
    design, weights = Design(analysis, encoder), np.array([SOURCE_WEIGHTS[kind] for kind in kinds])

    spliced = kinds == "splices"
    encoded = spliced | (kinds == "flu tweets")
    encodings = np.zeros((len(texts), encoder.encode(["flu"]).shape[1]))
    encodings[encoded] = encoder.encode(texts[encoded].tolist()) * ENCODING_SCALE
    teachers_view = sparse.hstack((design.matrix, encodings), "csr")

    def learn(used: np.ndarray) -> np.ndarray:
        teacher = fit(teachers_view, labels, weights * (used & ~spliced))
        shares = np.where(spliced, teacher.predict_proba(teachers_view)[:, 1], labels)
        return fit(design.matrix, shares, weights * used).coef_[0]

    asserted = illness.asserted(analysis)
    thresholds = illness.thresholds(analysis, asserted)
    possible = np.bincount(analysis.mentions.texts, asserted, len(texts)) > 0
    predicted = np.tile(possible, (REPEATS, 1))
    for repeat in range(REPEATS):
        folds = np.random.default_rng(repeat).permutation(sources.BLOCKS)[groups % sources.BLOCKS] % FOLDS
        for held in (folds == fold for fold in range(FOLDS)):
            predicted[repeat, held] &= design.matrix[held] @ learn(~held) > thresholds[held]
    predicted |= illness.plain_reports(analysis, asserted)
    for kind in ("flu tweets", "sentences", "with chatter"):
        scores = [f1_score(labels[kinds == kind], row[kinds == kind]) for row in predicted]
        print(f"{kind}: F1 {np.mean(scores):.3f}, from {min(scores):.3f} to {max(scores):.3f}")
    print(f"passing mentions taken for reports: {predicted[:, kinds == 'passing mentions'].mean():.1%}")
    design.weights(learn(np.ones_like(spliced))).save(illness.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
