"""A small classifier that chooses punctuation from the words around a position."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dragoman.stored import Stored

_BATCH, _EPOCHS, _MIN_STEPS, _LEARNING_RATE = 1024, 3, 60, 0.3
_MIN_EFFECT = 0.4  # a feature that moves no log odds by more than this is not stored
_MIX = np.uint32(2654435761)  # odd, so that multiplying by it loses no bits


def hash_words(words: Sequence[str]) -> np.ndarray:
    """Hash each word to a number that is the same in every process."""
    return np.array([zlib.crc32(word.encode(errors="replace")) for word in words], np.uint32)


def hash_features(templates: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """Hash each template's columns of word hashes, [n] each, into features [n, templates]."""
    hashed = np.empty((len(templates), len(templates[0][0])), np.uint32)
    for number, columns in enumerate(templates):
        hashed[number] = number + 1
        for column in columns:
            hashed[number] = hashed[number] * _MIX + column
    return hashed.T


@dataclass
class Punctuator(Stored, tag="writing.marks"):
    """Logistic regression: P(mark | features) ∝ exp Σ weights[feature, mark].

    It is fitted by AdaGrad (Duchi, Hazan and Singer, 2011), on the features seen at least twice.
    """

    marks: list[str]
    keys: np.ndarray  # [features], sorted
    weights: np.ndarray  # [features, marks]

    @classmethod
    def fit(cls, features: np.ndarray, labels: Sequence[str]) -> Punctuator:
        marks, truth = np.unique(np.array(labels or [""]), return_inverse=True)
        keys, rows, counts = np.unique(features.ravel(), return_inverse=True, return_counts=True)
        rows, known = rows.reshape(features.shape), counts > 1
        # Rare features share a last row, which stays at zero.
        rows = np.where(known, np.cumsum(known) - 1, known.sum())[rows]
        weights = np.zeros((len(marks), known.sum() + 1), np.float32)
        squares = np.full_like(weights, 0.1)
        order = np.random.default_rng(0).permutation(len(rows))
        batches = np.array_split(order, len(rows) // _BATCH + 1)
        for step in range(max(_EPOCHS * len(batches), _MIN_STEPS)):
            batch = batches[step % len(batches)]
            active = rows[batch]
            scores = weights.take(active, axis=1).sum(axis=2)
            errors = np.exp(scores - scores.max(axis=0))
            errors /= errors.sum(axis=0)
            errors[truth[batch], np.arange(len(batch))] -= 1
            for error, weight, square in zip(errors, weights, squares, strict=True):
                gradient = np.bincount(active.ravel(), error.repeat(rows.shape[1]), len(weight))
                gradient = gradient.astype(np.float32)
                square += gradient**2
                weight -= _LEARNING_RATE * gradient / np.sqrt(square)
            weights[:, -1] = 0
        strong = np.flatnonzero(np.ptp(weights, axis=0) > _MIN_EFFECT)
        return cls(marks.tolist(), keys[known][strong], weights.T[strong].astype(np.float16))

    def predict(self, features: np.ndarray) -> list[str]:
        if not len(self.keys):
            return self.marks[:1] * len(features)
        rows = np.searchsorted(self.keys, features).clip(max=len(self.keys) - 1)
        found = self.weights[rows] * (self.keys[rows] == features)[..., None]
        return [self.marks[best] for best in found.sum(axis=1, dtype=np.float32).argmax(axis=1)]
