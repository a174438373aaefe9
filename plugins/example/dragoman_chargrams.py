from dataclasses import dataclass

import numpy as np
import scipy

from dragoman import hookimpl, stored


@dataclass
class Encoder(stored.Stored, tag="chargrams.encoder"):
    n: int
    idf: np.ndarray

    def encode(self, texts):
        n, size, texts = self.n, len(self.idf), [f" {text.lower()} " for text in texts]
        grams = [(r, t[i : i + n]) for r, t in enumerate(texts) for i in range(len(t) - n + 1)]
        rows, cols = [r for r, _ in grams], [int.from_bytes(g.encode()) % size for _, g in grams]
        return scipy.sparse.csr_array((self.idf[cols], (rows, cols)), (len(texts), size))


@dataclass
class Chargrams:
    """TF-IDF of character n-grams, which match across misspellings, endings and compounds."""

    gives = "vectors"
    length: int = 4

    def __post_init__(self):
        if self.length < 1:
            raise ValueError(f"length must be at least 1, not {self.length}")

    def fit(self, texts, context):
        df = Encoder(self.length, np.ones(32749)).encode(texts).count_nonzero(axis=0)
        return Encoder(self.length, np.log((len(texts) + 2) / (df + 1)))


@hookimpl
def register_featurizer(register):
    register("chargrams", Chargrams)
