"""Any LM's bigram probabilities as plain arrays, for a compiled decoder's look-ahead."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dragoman.arrays import Floats, Ints
from dragoman.ngram.ids import EOS, UNK
from dragoman.ngram.index import NgramIndex
from dragoman.ngram.query import Query


@dataclass(frozen=True)
class Bigrams:
    """ln P(w | v) is in `log_probs` where `keys` has v·2³² + w, or is backoffs[v] + unigrams[w]."""

    unigrams: Floats  # [vocabulary]
    backoffs: Floats  # [vocabulary]
    keys: Ints  # sorted
    log_probs: Floats

    def has(self, before: int, word: int) -> bool:
        """Tell whether the bigram was seen."""
        at = self.keys.searchsorted(key := before << 32 | word)
        return bool(at < len(self.keys) and self.keys[at] == key)

    @classmethod
    def of(cls, members: Callable[[Query], Floats], size: int, seen: NgramIndex | None) -> Bigrams:
        """Tabulate an LM on the bigrams that were `seen`. `<unk>` shows its back-off weights."""
        words, keys = np.arange(size, dtype=np.int32), np.empty(0, np.int64)
        if seen is not None and len(seen.ends) > 2:
            keys = np.sort(seen.keys[seen.ends[1] : seen.ends[2]] - (1 << 32))
        # Each word is a context of its own, after a `</s>` that cuts off what came before.
        tokens = np.column_stack([np.full_like(words, EOS), words]).ravel()

        def log_probs(at: Ints, asked: Ints) -> Floats:
            found = members(Query(tokens, at, asked.astype(np.int32)))[:, 0]
            return np.log(np.maximum(found, 1e-30))

        unigrams = log_probs(np.zeros(size, int), words)
        backoffs = log_probs(2 * np.arange(size) + 1, np.full(size, UNK)) - unigrams[UNK]
        return cls(unigrams, backoffs, keys, log_probs(2 * (keys >> 32) + 1, keys & 0xFFFFFFFF))
