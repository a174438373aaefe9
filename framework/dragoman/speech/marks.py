"""A small classifier that chooses punctuation from the words around a place."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.stored import Stored

_BATCH, _EPOCHS, _STEPS, _RATE = 1024, 3, 60, 0.3
_WEAK = 0.4  # a feature that moves no log odds by more than this is not stored
_MIX = np.uint32(2654435761)  # odd, so that multiplying by it loses no bits


def codes(words: Sequence[str]) -> np.ndarray:
    """A number for each word, the same in every process."""
    return np.array([zlib.crc32(word.encode(errors="replace")) for word in words], np.uint32)


def features(templates: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """Hashes each template's columns of codes, (places,) each, into (places, templates)."""
    hashed = np.empty((len(templates), len(templates[0][0])), np.uint32)
    for number, columns in enumerate(templates):
        hashed[number] = number + 1
        for column in columns:
            hashed[number] = hashed[number] * _MIX + column
    return hashed.T


@dataclass
class Marks(Stored, tag="writing.marks"):
    """Logistic regression: p(mark | place) ∝ exp Σ weights[feature, mark].

    It is fitted by AdaGrad (Duchi, Hazan and Singer, 2011), on the features seen at least twice.
    """

    marks: list[str]
    keys: np.ndarray  # (features,), sorted
    weights: np.ndarray  # (features, marks)

    @classmethod
    def fit(cls, places: np.ndarray, labels: Sequence[str]) -> Marks:
        marks, truth = np.unique(np.array(labels or [""]), return_inverse=True)
        keys, rows, counts = np.unique(places.ravel(), return_inverse=True, return_counts=True)
        rows, known = rows.reshape(places.shape), counts > 1
        # Rare features share a last row, which stays at zero.
        rows = np.where(known, np.cumsum(known) - 1, known.sum())[rows]
        weights = np.zeros((len(marks), known.sum() + 1), np.float32)
        squares = np.full_like(weights, 0.1)
        order = np.random.default_rng(0).permutation(len(rows))
        batches = np.array_split(order, len(rows) // _BATCH + 1)
        for step in range(max(_EPOCHS * len(batches), _STEPS)):
            batch = batches[step % len(batches)]
            active = rows[batch]
            scores = weights.take(active, axis=1).sum(axis=2)
            errors = np.exp(scores - scores.max(axis=0))
            errors /= errors.sum(axis=0)
            errors[truth[batch], np.arange(len(batch))] -= 1
            for error, weight, square in zip(errors, weights, squares, strict=True):
                slope = np.bincount(active.ravel(), error.repeat(rows.shape[1]), len(weight))
                slope = slope.astype(np.float32)
                square += slope**2
                weight -= _RATE * slope / np.sqrt(square)
            weights[:, -1] = 0
        strong = np.flatnonzero(np.ptp(weights, axis=0) > _WEAK)
        return cls(marks.tolist(), keys[known][strong], weights.T[strong].astype(np.float16))

    def choose(self, places: np.ndarray) -> list[str]:
        if not len(self.keys):
            return self.marks[:1] * len(places)
        rows = np.searchsorted(self.keys, places).clip(max=len(self.keys) - 1)
        found = self.weights[rows] * (self.keys[rows] == places)[..., None]
        return [self.marks[best] for best in found.sum(axis=1, dtype=np.float32).argmax(axis=1)]
