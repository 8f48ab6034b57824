"""Vectors from sentence encoders: of common words, to weigh those that no example has, and of tweets, for a teacher."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import torch
import wordfreq
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoTokenizer

from weekcast.text.cache import cached_arrays
from weekcast.text.medical.words import split

WORD_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TWEET_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
VOCABULARY = {"en": 14000, "es": 6000, "pt": 5000, "fr": 6000, "de": 3500, "it": 3500, "nl": 3000}
BATCH = 256
DIMENSIONS = 96


class Vectors(NamedTuple):
    keys: np.ndarray
    """Of the words, in order."""
    values: np.ndarray
    """The principal components of their embeddings."""


def word_vectors() -> Vectors:
    listed = (word for lang, count in VOCABULARY.items() for word in wordfreq.top_n_list(lang, count))
    vocabulary = list(dict.fromkeys(word for word in listed if word.replace("'", "").isalpha()))
    words = split(vocabulary)
    single = np.diff(words.bounds) == 1
    keys, first = np.unique(words.keys[words.bounds[:-1][single]], return_index=True)
    embeddings = _embeddings(WORD_ENCODER, vocabulary)[single][first]
    embeddings = normalize(embeddings - embeddings.mean(axis=0))
    _, axes = np.linalg.eigh(embeddings.T @ embeddings)
    return Vectors(keys, embeddings @ axes[:, : -DIMENSIONS - 1 : -1])


def tweet_vectors(tweets: list[str]) -> np.ndarray:
    return normalize(_embeddings(TWEET_ENCODER, [re.sub(r"@\w+|http\S+", "", tweet) for tweet in tweets]))


def positions(listed: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is among the sorted ones, or -1."""
    places = np.minimum(np.searchsorted(listed, keys), len(listed) - 1)
    return np.where(listed[places] == keys, places, -1)


def _embeddings(encoder: str, texts: list[str]) -> np.ndarray:
    source = " ".join([encoder, *texts]).encode()
    return cached_arrays("embeddings", [source], lambda: {"words": _encode(encoder, texts)})["words"]


@torch.inference_mode()
def _encode(encoder: str, texts: list[str]) -> np.ndarray:
    model, tokens = AutoModel.from_pretrained(encoder).eval(), AutoTokenizer.from_pretrained(encoder)(texts).input_ids
    by_length = defaultdict(list)
    for number, ids in enumerate(tokens):
        by_length[len(ids)].append(number)
    embeddings = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for numbers in by_length.values():
        for start in range(0, len(numbers), BATCH):
            batch = numbers[start : start + BATCH]
            embeddings[batch] = model(torch.tensor([tokens[n] for n in batch])).last_hidden_state.mean(dim=1)
    return embeddings
