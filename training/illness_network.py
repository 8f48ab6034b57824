"""Fit the network of `weekcast.text.medical.illness_network`."""

import numpy as np
import torch
from illness_vectors import Vectors, positions
from torch import nn
from torch.nn import functional

from weekcast.text.medical.illness_network import WIDTH, WINDOW_WORDS, Network
from weekcast.text.medical.illness_signs import SIGNS, Signed
from weekcast.text.medical.weights import Weights

EPOCHS, BATCH, LEARNING_RATE, DECAY = 8, 128, 0.008, 0.05
HIDDEN = 32
FEWEST_USES = 4
"""A word or concept that the examples use this often has a vector of its own, on top of the encoder's."""
OWN_SCALE, MEANING_SCALE = 0.3, 5.0
DROPPED_WORDS, DROPPED_TERMS, DROPPED_OWN, DROPPED_UNITS = 0.12, 0.4, 0.25, 0.2
"""Words are hidden at random, so that the network also learns from signs, which carry over to unseen wording."""
LABEL_NOISE = 0.02


class Windows:
    """For each mention that is judged, the words that either GRU reads."""

    def __init__(self, words: Signed, judged: tuple[np.ndarray, ...], vectors: Vectors) -> None:
        self.texts, firsts, stops = judged
        begins = np.maximum(words.bounds[self.texts], stops - WINDOW_WORDS)
        ends = np.minimum(words.bounds[self.texts + 1], firsts + WINDOW_WORDS)
        steps = np.arange(WINDOW_WORDS)
        forwards = np.minimum(begins[:, None] + steps, stops[:, None] - 1)
        read = np.stack((forwards, np.maximum(ends[:, None] - 1 - steps, firsts[:, None])))
        self.last_steps = torch.tensor(np.stack((stops - begins, ends - firsts)) - 1)
        keys, uses = np.unique(np.concatenate((words.keys, words.concepts)), return_counts=True)
        self.own_keys, self.vectors = keys[(uses >= FEWEST_USES) & (keys != 0)], vectors
        # Row 0 of each table stands for a word that it lacks.
        self.meanings = torch.tensor(positions(vectors.keys, words.keys[read]) + 1)
        self.own = torch.tensor(positions(self.own_keys, words.keys[read]) + 1)
        self.concepts = torch.tensor(positions(self.own_keys, words.concepts[read]) + 1)
        self.signs = torch.tensor((words.signs[:, None] >> np.arange(SIGNS) & 1).astype(np.uint8)[read])

    def fit(self, labels: np.ndarray, importance: np.ndarray, seed: int = 0) -> Network:
        """Learn from the texts that have some importance. A text's score is the highest of its mentions'."""
        torch.manual_seed(seed)
        draw, model = np.random.default_rng(seed), _Model(self)
        used = np.intersect1d(self.texts, np.flatnonzero(importance))
        batches = [texts for _ in range(EPOCHS) for texts in np.array_split(draw.permutation(used), len(used) // BATCH)]
        optimiser = torch.optim.AdamW(model.parameters(), weight_decay=DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, LEARNING_RATE, len(batches), pct_start=0.15, anneal_strategy="linear", cycle_momentum=False
        )
        targets = torch.tensor(np.clip(labels, LABEL_NOISE, 1 - LABEL_NOISE), dtype=torch.float32)
        for texts in map(np.sort, batches):
            mentions = np.flatnonzero(np.isin(self.texts, texts))
            owners = torch.tensor(np.searchsorted(texts, self.texts[mentions]))
            scores = torch.zeros(len(texts)).scatter_reduce(0, owners, model(mentions), "amax", include_self=False)
            weights = torch.tensor(importance[texts], dtype=torch.float32)
            optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(scores, targets[texts], weights).backward()
            optimiser.step()
            schedule.step()
        return model.export()


class _Model(nn.Module):
    def __init__(self, windows: Windows) -> None:
        super().__init__()
        self.windows = windows
        meanings = np.pad(windows.vectors.values * MEANING_SCALE, ((1, 0), (0, 0)))
        self.meanings = torch.tensor(meanings, dtype=torch.float32)
        self.project = nn.Linear(meanings.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding(len(windows.own_keys) + 1, WIDTH, padding_idx=0)
        self.signs = nn.Linear(SIGNS, WIDTH)
        self.readers = nn.ModuleList(nn.GRU(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.hidden, self.output = nn.Linear(2 * WIDTH, HIDDEN), nn.Linear(HIDDEN, 1)
        nn.init.zeros_(self.own.weight)
        nn.init.normal_(self.signs.weight, std=0.2)

    def forward(self, mentions: np.ndarray) -> torch.Tensor:
        windows = self.windows
        concepts = windows.concepts[:, mentions]
        shown = torch.rand(concepts.shape) > torch.where(concepts > 0, DROPPED_TERMS, DROPPED_WORDS)
        own, named = torch.rand(2, *concepts.shape) > DROPPED_OWN
        vectors = self.project(self.meanings[windows.meanings[:, mentions] * shown])
        vectors += OWN_SCALE * (self.own(windows.own[:, mentions] * shown * own) + self.own(concepts * named))
        vectors = functional.dropout(vectors + self.signs(windows.signs[:, mentions].float()), DROPPED_UNITS)
        rows, last_steps = torch.arange(len(mentions)), windows.last_steps[:, mentions]
        states = [reader(vectors[n])[0][rows, last_steps[n]] for n, reader in enumerate(self.readers)]
        return self.output(self.hidden(functional.dropout(torch.cat(states, 1), DROPPED_UNITS)).relu())[:, 0]

    @torch.no_grad()
    def export(self) -> Network:
        """The two vectors of each word become one."""
        own_keys, listed = self.windows.own_keys, self.windows.vectors.keys
        keys = np.union1d(own_keys, listed)
        vectors = self.project(self.meanings[positions(listed, keys) + 1])
        vectors += OWN_SCALE * self.own.weight[positions(own_keys, keys) + 1]
        # Rounded vectors compress to half the size.
        rounded = np.round(vectors.numpy() * 16) / 16
        gates = [
            [_layer(reader.weight_ih_l0, reader.bias_ih_l0), _layer(reader.weight_hh_l0, reader.bias_hh_l0)]
            for reader in self.readers
        ]
        signs, hidden, output = (_layer(part.weight, part.bias) for part in (self.signs, self.hidden, self.output))
        return Network(Weights(keys, rounded, signs), np.array(gates), hidden, output)


def _layer(weights: torch.Tensor, biases: torch.Tensor) -> np.ndarray:
    return torch.vstack((weights.T, biases)).contiguous().numpy()
